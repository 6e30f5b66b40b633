#include "core/resolve/stacks.h"

#include "core/base/parallel.h"
#include "core/resolve/chains.h"

enum { SAMPLES_IN_A_SHARD = 16 << 10, SAMPLES_IN_A_STRETCH = 64 << 10, PREFETCH_DISTANCE = 16 };

/** Consecutive parts of the log, whose samples are listed by shard, and in their order within each. */
struct stretch {
    size_t first_part, end_part;
    struct pc_logged_sample **samples;
    uint32_t ends[PC_MOST_SHARDS + 1]; // Of each shard's part of that list, after a first of 0.
};

struct merging {
    struct pc_arena arena;
    struct pc_segment *segment;
    struct pc_distinct_stacks *out;
    size_t shard_count; // A power of two.
    PC_VEC(struct stretch) stretches;
};

static uint64_t key_of(struct pc_stack stack) {
    return (uint64_t)stack.leaf << 32 | stack.callers;
}

/* ---- Dealing ---- */

/** It needs no seed: stacks that are chosen to collide only make one shard large. */
static size_t shard_of(const struct merging *m, struct pc_stack stack) {
    return (size_t)(key_of(stack) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PC_SHARD_BITS)) &
           (m->shard_count - 1);
}

static void deal(void *user, size_t index) {
    const struct merging *m = user;
    struct stretch *stretch = &m->stretches.at[index];
    struct pc_log_part *const *parts = m->segment->parts.at;
    uint32_t next[PC_MOST_SHARDS] = {0};
    for (size_t i = stretch->first_part; i < stretch->end_part; i++) {
        for (struct pc_logged_sample *sample = parts[i]->samples, *end = sample + parts[i]->count;
             sample < end; sample++) {
            sample->shown = pc_shown_stack(parts[i]->worker, sample);
            next[shard_of(m, sample->shown)]++;
        }
    }
    for (size_t shard = 0; shard < m->shard_count; shard++) {
        stretch->ends[shard + 1] = stretch->ends[shard] + next[shard];
        next[shard] = stretch->ends[shard];
    }
    for (size_t i = stretch->first_part; i < stretch->end_part; i++)
        for (struct pc_logged_sample *sample = parts[i]->samples, *end = sample + parts[i]->count;
             sample < end; sample++)
            stretch->samples[next[shard_of(m, sample->shown)]++] = sample;
}

static void cut_into_stretches(struct merging *m) {
    const struct pc_segment *segment = m->segment;
    struct pc_logged_sample **samples = pc_arena_resize(&m->arena, NULL, segment->samples, sizeof *samples);
    for (size_t first = 0, end = 0; samples && first < segment->parts.count; first = end) {
        size_t count = 0;
        while (end < segment->parts.count && count < SAMPLES_IN_A_STRETCH)
            count += segment->parts.at[end++]->count;
        PC_VEC_PUSH(&m->arena, &m->stretches,
                    (struct stretch){.first_part = first, .end_part = end, .samples = samples});
        samples += count;
    }
}

/* ---- One shard ---- */

struct shard_tables {
    struct pc_arena arena;
    struct pc_stack_shard *shard;
    struct pc_index stacks;
    PC_VEC(struct pc_logged_sample *) first_samples; // Of each stack.
    /* Most stacks are seen in one thread only. These have the first sample in any other, or of another event.
     */
    PC_VEC(struct pc_logged_sample *) other_samples;
    struct pc_map others;
};

/** The index of the sample's stack, plus 1; or 0 on failure. */
static inline uint32_t number_stack(struct shard_tables *t, struct pc_logged_sample *sample) {
    struct pc_stack_shard *shard = t->shard;
    const uint64_t key = key_of(sample->shown), hash = pc_hash_word(t->arena.ctx->seed, key);
    struct pc_probe probe = pc_index_probe(&t->stacks, hash);
    for (uint32_t number; (number = pc_probe_next(&probe));)
        if (key_of(shard->stacks.at[number - 1].shown) == key)
            return number;
    return PC_VEC_PUSH(&t->arena, &t->first_samples, sample) &&
                   PC_VEC_PUSH(&shard->arena, &shard->stacks,
                               (struct pc_distinct_stack){.shown = sample->shown}) &&
                   pc_index_add(&t->arena, &t->stacks, hash, (uint32_t)shard->stacks.count)
               ? (uint32_t)shard->stacks.count
               : 0;
}

static uint32_t series_and_flags(const struct pc_logged_sample *sample) {
    return (uint32_t)sample->series << 4 | sample->flags;
}

/** The first sample that is equal to this one, which may be itself. */
static inline struct pc_logged_sample *first_equal(struct shard_tables *t, uint32_t number,
                                                   struct pc_logged_sample *sample) {
    struct pc_logged_sample *first = t->first_samples.at[number - 1];
    if (series_and_flags(first) == series_and_flags(sample))
        return first;
    const uint32_t other = pc_map_get(&t->others, number, series_and_flags(sample));
    if (other)
        return t->other_samples.at[other - 1];
    if (PC_VEC_PUSH(&t->arena, &t->other_samples, sample))
        pc_map_put(&t->arena, &t->others, number, series_and_flags(sample), (uint32_t)t->other_samples.count);
    return sample;
}

static inline void merge_sample(const struct merging *m, struct shard_tables *t, size_t shard,
                                struct pc_logged_sample *sample) {
    const uint32_t number = number_stack(t, sample);
    struct pc_logged_sample *first = number && m->segment->sums ? first_equal(t, number, sample) : sample;
    int64_t sum = 0;
    const bool is_added = first != sample && !__builtin_add_overflow(first->period, sample->period, &sum);
    sample->merged.stack = (number - 1) << PC_SHARD_BITS | (uint32_t)shard;
    sample->merged.count = !is_added;
    if (is_added) {
        first->period = sum;
        first->merged.count++;
    }
}

static void merge_shard(void *user, size_t shard) {
    const struct merging *m = user;
    struct shard_tables tables = {.arena.ctx = m->arena.ctx, .shard = &m->out->shards[shard]};
    pc_index_reserve(&tables.arena, &tables.stacks, m->segment->samples / m->shard_count);
    for (size_t i = 0; i < m->stretches.count && pc_ok(m->arena.ctx); i++) {
        const struct stretch *stretch = &m->stretches.at[i];
        for (size_t at = stretch->ends[shard], end = stretch->ends[shard + 1]; at < end; at++) {
            if (at + PREFETCH_DISTANCE < end) {
                __builtin_prefetch(stretch->samples[at + PREFETCH_DISTANCE]);
                __builtin_prefetch(&stretch->samples[at + PREFETCH_DISTANCE]->merged);
            }
            merge_sample(m, &tables, shard, stretch->samples[at]);
        }
    }
    pc_arena_release(&tables.arena);
}

void pc_distinct_stacks_init(struct pc_distinct_stacks *stacks, struct pc_segment *segment) {
    struct pc_context *ctx = segment->arena.ctx;
    for (size_t i = 0; i < PC_MOST_SHARDS; i++)
        stacks->shards[i] = (struct pc_stack_shard){.arena.ctx = ctx};
    struct merging m = {.arena.ctx = ctx, .segment = segment, .out = stacks, .shard_count = 1};
    while (m.shard_count < PC_MOST_SHARDS && m.shard_count * SAMPLES_IN_A_SHARD < segment->samples)
        m.shard_count *= 2;
    cut_into_stretches(&m);
    if (pc_ok(ctx)) {
        pc_for_each(segment->pool, m.stretches.count, deal, &m);
        pc_for_each(segment->pool, m.shard_count, merge_shard, &m);
    }
    pc_arena_release(&m.arena);
}

void pc_distinct_stacks_deinit(struct pc_distinct_stacks *stacks) {
    for (size_t i = 0; i < PC_MOST_SHARDS; i++)
        pc_arena_release(&stacks->shards[i].arena);
}
