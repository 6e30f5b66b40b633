#include "core/resolve/stacks.h"

enum { MOST_CACHE_BYTES = 512 << 20, FEW_CACHE_BYTES = 24 << 20 };

void pc_stacks_init(struct pc_stacks *stacks, struct pc_threads *threads, struct pc_symbolizer *symbolizer,
                    struct pc_address_space *kernel) {
    const struct pc_job *job = threads->feed->job;
    const uint64_t cache_bytes = PC_MIN(job->plan.keeps_stacks ? MOST_CACHE_BYTES : FEW_CACHE_BYTES,
                                        job->ctx->limits.memory_bytes / 16);
    *stacks = (struct pc_stacks){.feed = threads->feed, .arena = threads->arena};
    pc_frames_init(&stacks->frames, threads, symbolizer, kernel, cache_bytes);
    pc_chain_cache_init(&stacks->chains, threads->arena, &threads->spaces, cache_bytes);
}

/** What the steps have found out so far, for each request. */
struct group {
    const struct pc_stack_request *requests;
    size_t count;
    uint32_t leaf_frames[PC_GROUP_ROWS];
    struct pc_leaf leaves[PC_GROUP_ROWS];
    struct pc_fingerprint keys[PC_GROUP_ROWS];
    struct pc_shown_chain shown[PC_GROUP_ROWS];

    uint32_t missing[PC_GROUP_ROWS]; // The requests whose chains are not in the cache.
    size_t missing_count, missing_entries;
};

/** Of all that decides what the callers come to. */
static struct pc_fingerprint key_of(const struct pc_stack_request *request, uint32_t leaf_kind) {
    const struct pc_raw_stack *raw = &request->raw;
    const uint64_t place = (uint64_t)request->process->space.generation << 32 | (uint32_t)raw->leaf_server;
    const uint64_t manner = (uint64_t)leaf_kind << 32 | (uint32_t)raw->sample_flags << 17 |
                            (uint32_t)raw->unwound << 16 | (uint16_t)raw->leaf_context;
    return pc_fingerprint_with(pc_fingerprint_with(raw->fingerprint, place), manner);
}

static void find_leaves(struct pc_stacks *stacks, struct group *g) {
    for (size_t i = 0; i < g->count; i++)
        pc_frames_leaf(&stacks->frames, g->requests[i].process, &g->requests[i].raw, &g->leaf_frames[i]);
    pc_frames_finish(&stacks->frames);
    pc_feed_leaves(stacks->feed, g->leaf_frames, g->count, g->leaves);
}

static void find_known_chains(struct pc_stacks *stacks, struct group *g) {
    for (size_t i = 0; i < g->count; i++) {
        g->keys[i] = key_of(&g->requests[i], g->leaves[i].kind);
        pc_chain_cache_prefetch(&stacks->chains, g->keys[i]);
    }
    g->missing_count = g->missing_entries = 0;
    for (uint32_t i = 0; i < g->count; i++) {
        const struct pc_chain_slot *slot = pc_chain_cache_slot(&stacks->chains, g->keys[i]);
        g->shown[i] = (struct pc_shown_chain){.id = slot->id, .is_stack = slot->is_stack};
        if (!slot->generation) {
            g->missing[g->missing_count++] = i;
            g->missing_entries += 1 + g->requests[i].raw.callers.size / 8;
        }
    }
}

static void add_missing_chains(struct pc_stacks *stacks, struct group *g) {
    if (g->missing_count == 0 || !PC_VEC_RESERVE(stacks->arena, &stacks->new_frames, g->missing_entries))
        return;
    uint32_t *starts[PC_GROUP_ROWS + 1]; // Of each stack's frames.
    starts[0] = stacks->new_frames.at;
    for (size_t k = 0; k < g->missing_count; k++) {
        const struct pc_stack_request *request = &g->requests[g->missing[k]];
        uint32_t *callers = starts[k] + 1;
        starts[k][0] = g->leaf_frames[g->missing[k]];
        starts[k + 1] =
            callers + pc_frames_callers(&stacks->frames, request->process, &request->raw, callers);
    }
    pc_frames_finish(&stacks->frames);

    struct pc_edited_stack edited[PC_GROUP_ROWS];
    struct pc_chain chains[PC_GROUP_ROWS];
    for (size_t k = 0; k < g->missing_count; k++) {
        edited[k] = pc_feed_edit(stacks->feed, starts[k], (size_t)(starts[k + 1] - starts[k]),
                                 g->requests[g->missing[k]].raw.sample_flags);
        chains[k] = (struct pc_chain){.frames = starts[k] + 1, .depth = PC_MAX(edited[k].depth, 1) - 1};
    }

    struct pc_profile *profile = stacks->feed->job->profile;
    uint32_t ids[PC_GROUP_ROWS];
    pc_profile_chains(profile, chains, g->missing_count, ids);
    for (size_t k = 0; k < g->missing_count; k++) {
        const uint32_t i = g->missing[k];
        struct pc_shown_chain shown = {.id = ids[k], .is_stack = !edited[k].shows_leaf};
        if (shown.is_stack)
            shown.id = edited[k].depth ? pc_profile_stack(profile, starts[k][0], ids[k]) : edited[k].stack;
        g->shown[i] = shown;
        pc_chain_cache_put(&stacks->chains, g->keys[i], g->requests[i].process->space.generation, shown);
    }
}

static void join_leaves_and_chains(struct pc_stacks *stacks, const struct group *g, uint32_t *out) {
    struct pc_stack rows[PC_GROUP_ROWS];
    for (size_t i = 0; i < g->count; i++)
        rows[i] = (struct pc_stack){.leaf = g->shown[i].is_stack ? 0 : g->leaves[i].shown,
                                    .callers = g->shown[i].id};
    pc_profile_stacks(stacks->feed->job->profile, rows, g->count, out);
    for (size_t i = 0; i < g->count; i++)
        out[i] = g->shown[i].is_stack ? g->shown[i].id : out[i];
}

void pc_stacks_resolve(struct pc_stacks *stacks, const struct pc_stack_request *requests, size_t count,
                       uint32_t *out) {
    if (stacks->kernel_generation != stacks->frames.kernel->generation) { // Any chain may run through it.
        stacks->kernel_generation = stacks->frames.kernel->generation;
        pc_frames_note_kernel_change(&stacks->frames);
        pc_chain_cache_clear(&stacks->chains);
    }
    if (count == 0 || !pc_frames_prepare(&stacks->frames) || !pc_chain_cache_reserve(&stacks->chains, count))
        return;
    struct group group; // Each step fills its own part; zeroing it all would be dear for a group of one.
    group.requests = requests;
    group.count = count;
    find_leaves(stacks, &group);
    find_known_chains(stacks, &group);
    add_missing_chains(stacks, &group);
    join_leaves_and_chains(stacks, &group, out);
}
