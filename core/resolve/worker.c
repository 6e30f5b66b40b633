#include "core/resolve/worker.h"

static void init_counts(struct pc_worker *worker) {
    struct pc_context *ctx = worker->arena.ctx;
    struct pc_worker_counts *counts = &worker->counts;
    *counts = (struct pc_worker_counts){.site_arena.ctx = ctx,
                                        .chain_arena.ctx = ctx,
                                        .log_arena.ctx = ctx,
                                        .chain_sites.ctx = ctx,
                                        .log.ctx = ctx};
    pc_sites_init(&counts->sites, &counts->site_arena, &worker->spaces, worker->quirks, &worker->job->plan);
    counts->chain_numbers.arena = &counts->sites.tables;
}

static void release_counts(struct pc_worker_counts *counts) {
    pc_sites_close(&counts->sites);
    pc_arena_release(&counts->site_arena);
    pc_arena_release(&counts->chain_arena);
    pc_arena_release(&counts->log_arena);
    pc_arena_release(&counts->chain_sites);
    pc_arena_release(&counts->log);
}

struct pc_worker *pc_worker_create(const struct pc_job *job, const struct pc_quirks *quirks,
                                   struct pc_block_store *blocks, struct pc_unwinder *unwinder,
                                   struct pc_symbolizer_lock symbolizer_lock) {
    struct pc_worker *worker = unwinder ? pc_arena_create(job->ctx, sizeof *worker) : NULL;
    if (!worker) {
        pc_unwinder_destroy(unwinder);
        return NULL;
    }
    worker->job = job;
    worker->quirks = quirks;
    pc_fingerprint_secret_init(&worker->secret, job->ctx->seed);
    pc_batch_init(&worker->batch, &worker->arena, blocks);
    const bool has_spaces = pc_spaces_init(&worker->spaces, &worker->arena);
    pc_dumps_init(&worker->dumps, &worker->spaces, unwinder, symbolizer_lock);
    init_counts(worker);
    if (has_spaces)
        return worker;
    pc_worker_destroy(worker);
    return NULL;
}

void pc_worker_destroy(struct pc_worker *worker) {
    pc_batch_deinit(&worker->batch);
    release_counts(&worker->counts);
    pc_unwinder_destroy(worker->dumps.unwinder);
    pc_arena_destroy(worker);
}

void pc_worker_stop(struct pc_worker *worker) {
    pc_sites_close(&worker->counts.sites);
}

void pc_worker_restart(struct pc_worker *worker) {
    release_counts(&worker->counts);
    init_counts(worker);
    pc_unwinder_forget(worker->dumps.unwinder);
}

void pc_worker_catch_up(struct pc_worker *worker, const struct pc_space_change *changes,
                        size_t change_count) {
    for (size_t i = worker->changes_seen; i < change_count; i++)
        pc_spaces_apply(&worker->spaces, &changes[i]);
    worker->changes_seen = 0;
}

void pc_worker_close_batch(struct pc_worker *worker, struct pc_segment *segment,
                           const struct pc_space_change *changes, size_t change_count) {
    struct pc_batch *batch = &worker->batch;
    const size_t count = batch->samples.count, new_changes = change_count - worker->changes_seen;
    if (count == 0 || !PC_VEC_RESIZE(batch->arena, &batch->changes, new_changes))
        return;
    if (new_changes)
        memcpy(batch->changes.at, changes + worker->changes_seen, new_changes * sizeof *changes);
    struct pc_log_part *part = PC_NEW(&segment->arena, struct pc_log_part);
    if (part && PC_VEC_PUSH(&segment->arena, &segment->parts, part)) {
        part->worker = worker;
        batch->part = part;
        batch->keeps_details = !segment->sums;
    }
}

/* ---- Payloads ---- */

/** Returns whether the dump is to be kept. */
static bool unwind(struct pc_worker *worker, const struct pc_stack_dump *dump,
                   struct pc_process_space *process, struct pc_raw_stack *raw) {
    const bool has_stack = dump->stack.size != 0;
    if (worker->job->options->unwind == PC_UNWIND_NEVER || !(has_stack || worker->job->plan.adds_frames))
        return has_stack;
    const uint8_t *recorded = raw->callers.data;
    const bool keeps_dump = pc_dumps_apply(&worker->dumps, &process->space, dump, raw);
    if (raw->callers.data != recorded)
        raw->callers = pc_batch_keep(&worker->batch, NULL, raw->callers);
    return keeps_dump;
}

/** Returns its index in the worker's payloads plus 1, or 0 if there is nothing to keep. */
static uint32_t keep_payload(struct pc_worker_counts *counts, struct pc_sample_payload payload) {
    if (!payload.raw.size && !payload.counters.size && !payload.dump.abi)
        return 0;
    struct pc_bytes *parts[PC_PAYLOAD_PARTS];
    pc_payload_parts(&payload, parts);
    for (size_t i = 0; i < PC_PAYLOAD_PARTS; i++)
        parts[i]->data = parts[i]->size
                             ? pc_arena_copy_array(&counts->log_arena, parts[i]->data, parts[i]->size, 1)
                             : (const void *)"";
    return PC_VEC_PUSH(&counts->log_arena, &counts->payloads, payload) ? (uint32_t)counts->payloads.count : 0;
}

/** A dump has waited for its round to be sorted, and has left the CPU's cache. Each step of a walk would wait
 * for it. */
static void prefetch_dump(struct pc_bytes stack) {
    enum { CACHE_LINE_BYTES = 64, MOST_BYTES = 4 << 10 };
    for (size_t at = 0; at < PC_MIN(stack.size, MOST_BYTES); at += CACHE_LINE_BYTES)
        __builtin_prefetch(stack.data + at);
}

static void use_payload(struct pc_worker *worker, struct pc_process_space *process,
                        struct pc_batched_sample *sample) {
    struct pc_sample_payload *payload = &worker->batch.payloads.at[sample->payload - 1];
    if (sample->payload < worker->batch.payloads.count)
        prefetch_dump(payload[1].dump.stack);
    const bool keeps_dump = payload->dump.abi && sample->raw.leaf_context &&
                            unwind(worker, &payload->dump, process, &sample->raw);
    if (!keeps_dump || !worker->job->plan.translates)
        payload->dump = (struct pc_stack_dump){0};
    sample->payload = worker->batch.keeps_details ? keep_payload(&worker->counts, *payload) : 0;
}

/* ---- Stacks ----
 *
 * A stack passes through tables that are far larger than the CPU's cache, and one stack alone would wait for
 * memory at each. So each step is done for a group, and starts to load what the next one needs. */

/** Samples between which no address space changes. */
struct group {
    struct pc_batched_sample *samples;
    size_t count;
    struct pc_process_space *processes[PC_GROUP_ROWS];
    struct pc_fingerprint keys[PC_GROUP_ROWS];
    size_t entries; // Of all their chains.
};

/** Of all that decides what the callers come to. */
static struct pc_fingerprint key_of(const struct pc_worker *worker, const struct pc_process_space *process,
                                    const struct pc_raw_stack *raw) {
    const uint64_t generations = (uint64_t)process->space.generation << 32 | worker->spaces.kernel.generation;
    const uint64_t manner = (uint64_t)(uint32_t)raw->leaf_server << 32 | (uint32_t)raw->unwound << 16 |
                            (uint16_t)raw->leaf_context;
    const struct pc_fingerprint callers =
        pc_fingerprint_of(&worker->secret, raw->callers.data, raw->callers.size);
    return pc_fingerprint_with(pc_fingerprint_with(callers, generations), manner);
}

static bool find_leaves(struct pc_worker *worker, struct group *g) {
    struct pc_process_space *process = NULL;
    g->entries = 0;
    for (size_t i = 0; i < g->count; i++) {
        struct pc_batched_sample *sample = &g->samples[i];
        if ((!process || process->pid != sample->pid) &&
            !(process = pc_spaces_process(&worker->spaces, sample->pid)))
            return false;
        if (sample->payload)
            use_payload(worker, process, sample);
        sample->logged.flags |= sample->raw.cut_short ? PC_SAMPLE_INCOMPLETE : 0;
        if (!sample->raw.leaf_context)
            continue;
        g->processes[i] = process;
        g->keys[i] = key_of(worker, process, &sample->raw);
        g->entries += sample->raw.callers.size / 8;
        pc_fingerprint_map_prefetch(&worker->counts.chain_numbers, g->keys[i]);
        pc_sites_leaf(&worker->counts.sites, process, &sample->raw, &sample->logged.counted.leaf_site);
    }
    return true;
}

/** New chains are left in `new_sites`. */
static void find_chains(struct pc_worker *worker, const struct group *g) {
    struct pc_worker_counts *counts = &worker->counts;
    uint8_t new_ones[PC_GROUP_ROWS];
    size_t new_count = 0;
    for (size_t i = 0; i < g->count; i++) {
        struct pc_batched_sample *sample = &g->samples[i];
        if (!sample->raw.leaf_context)
            continue;
        const uint32_t next = (uint32_t)(counts->chains.count + new_count);
        sample->logged.counted.raw_chain = pc_fingerprint_map_add(&counts->chain_numbers, g->keys[i], next);
        if (sample->logged.counted.raw_chain == next) {
            pc_sites_expect(&counts->sites, g->processes[i], &sample->raw);
            new_ones[new_count++] = (uint8_t)i;
        }
    }
    uint32_t *to = worker->new_sites.at;
    for (const uint8_t *i = new_ones; i < new_ones + new_count; i++) {
        const size_t depth = pc_sites_callers(&counts->sites, g->processes[*i], &g->samples[*i].raw, to);
        counts->chains.at[counts->chains.count++] = (struct pc_raw_chain){.depth = (uint32_t)depth};
        to += depth;
    }
    worker->new_sites.count = (size_t)(to - worker->new_sites.at);
}

static void store_new_chains(struct pc_worker_counts *counts, size_t first_new, const pc_u32_vec *sites) {
    const uint8_t site_bytes = pc_site_bytes(counts->sites.rows.count);
    uint8_t *packed = pc_arena_take(&counts->chain_sites, pc_packed_sites_size(sites->count, site_bytes), 1);
    if (!packed)
        return;
    pc_pack_sites(packed, sites->at, sites->count, site_bytes);
    for (size_t id = first_new; id < counts->chains.count; id++) {
        counts->chains.at[id].sites = packed;
        counts->chains.at[id].site_bytes = site_bytes;
        packed += (size_t)counts->chains.at[id].depth * site_bytes;
    }
}

static void count_group(struct pc_worker *worker, struct group *g) {
    struct pc_worker_counts *counts = &worker->counts;
    if (!pc_sites_prepare(&counts->sites) || !pc_fingerprint_map_reserve(&counts->chain_numbers, g->count) ||
        !PC_VEC_COVER(&counts->chain_arena, &counts->chains, 0) ||
        !PC_VEC_RESERVE(&counts->chain_arena, &counts->chains, counts->chains.count + g->count))
        return;
    const size_t first_new = counts->chains.count;
    if (find_leaves(worker, g) && PC_VEC_RESERVE(&worker->arena, &worker->new_sites, g->entries + 1))
        find_chains(worker, g);
    pc_sites_finish(&counts->sites);
    if (first_new < counts->chains.count)
        store_new_chains(counts, first_new, &worker->new_sites);
}

/* ---- Batches ---- */

static void log_batch(struct pc_worker *worker) {
    const struct pc_batch *batch = &worker->batch;
    struct pc_log_part *part = batch->part;
    const size_t count = batch->samples.count;
    struct pc_arena *log = &worker->counts.log;
    part->samples = pc_arena_take(log, count, sizeof *part->samples);
    if (batch->keeps_details) {
        part->times_ns = pc_arena_take(log, count, sizeof *part->times_ns);
        part->payloads = batch->payloads.count ? pc_arena_take(log, count, sizeof *part->payloads) : NULL;
    }
    part->log_mark = pc_arena_mark(log);
    part->sites_mark = pc_arena_mark(&worker->counts.chain_sites);
    part->count = part->samples ? count : 0;
    for (size_t i = 0; i < part->count; i++)
        part->samples[i] = batch->samples.at[i].logged;
    for (size_t i = 0; part->times_ns && i < count; i++)
        part->times_ns[i] = batch->samples.at[i].time_ns;
    for (size_t i = 0; part->payloads && i < count; i++)
        part->payloads[i] = batch->samples.at[i].payload;
}

void pc_worker_count(struct pc_worker *worker) {
    struct pc_batch *batch = &worker->batch;
    const size_t first_change = worker->changes_seen;
    struct group group;
    for (size_t next = 0; batch->part && next < batch->samples.count && pc_ok(worker->arena.ctx);
         next += group.count) {
        group.samples = &batch->samples.at[next];
        const uint32_t changes_before = group.samples->changes_before;
        while (worker->changes_seen < changes_before)
            pc_spaces_apply(&worker->spaces, &batch->changes.at[worker->changes_seen++ - first_change]);
        const size_t most = PC_MIN(batch->samples.count - next, PC_GROUP_ROWS);
        for (group.count = 1;
             group.count < most && group.samples[group.count].changes_before == changes_before;)
            group.count++;
        count_group(worker, &group);
    }
    if (batch->part)
        log_batch(worker);
    pc_batch_clear(batch);
}
