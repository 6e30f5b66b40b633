#include "core/resolve/naming.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"

enum { MANNERS = 1 << PC_SITE_MANNER_BITS };

struct naming {
    struct pc_arena arena;
    struct pc_segment *segment;
    struct pc_profile *profile;

    PC_VEC(struct pc_keyed) sources; // The distinct ones, by mapping and pid.
    uint32_t **rank_of_source;       // For each worker: the index of each of its own among those.

    /** The sites of all workers, in a pile for each source and manner. The key is the offset, and the value
     * the worker's index above the site's. */
    struct pc_keyed *sites;
    size_t *pile_ends;

    atomic_size_t distinct_sites;
    struct pc_frame *frames; // One for each of those, in the profile's room for them.
    size_t frame_count;
    uint32_t *ids; // These two are beside the frames, once those are interned.
    struct pc_leaf *leaves;
    PC_VEC(struct pc_frame_run) runs;
};

static struct pc_worker_counts *counts_of(const struct naming *n, size_t worker) {
    return &n->segment->workers[worker]->counts;
}

/* ---- Sorting ---- */

/** For each origin, the lowest mapping that any worker has met. */
static struct pc_map choose_mappings(struct naming *n) {
    struct pc_map chosen = {0};
    for (size_t worker = 0; worker < n->segment->worker_count; worker++) {
        const struct pc_sites *sites = &counts_of(n, worker)->sites;
        for (size_t i = 0; i < sites->sources.count; i++) {
            const struct pc_site_source *source = &sites->sources.at[i];
            const uint32_t known = source->origin ? pc_map_get(&chosen, source->origin, 0) : 0;
            if (source->origin && (!known || source->mapping < known))
                pc_map_put(&n->arena, &chosen, source->origin, 0, source->mapping);
        }
    }
    return chosen;
}

static bool rank_sources(struct naming *n) {
    const struct pc_map chosen = choose_mappings(n);
    n->rank_of_source = pc_arena_array(&n->arena, n->segment->worker_count, sizeof *n->rank_of_source);
    for (size_t worker = 0; n->rank_of_source && worker < n->segment->worker_count; worker++) {
        const struct pc_sites *sites = &counts_of(n, worker)->sites;
        n->rank_of_source[worker] =
            pc_arena_array(&n->arena, sites->sources.count, sizeof **n->rank_of_source);
        for (size_t i = 0; i < sites->sources.count; i++) {
            const struct pc_site_source source = sites->sources.at[i];
            const uint64_t mapping = source.origin ? pc_map_get(&chosen, source.origin, 0) : source.mapping;
            PC_VEC_PUSH(&n->arena, &n->sources,
                        (struct pc_keyed){.key = mapping << 32 | (uint32_t)source.pid,
                                          .value = (uint64_t)worker << 32 | i});
        }
    }
    if (!pc_ok(n->arena.ctx) || !pc_sort_keyed(&n->arena, n->sources.at, n->sources.count))
        return false;
    size_t distinct = 0;
    for (size_t i = 0; i < n->sources.count; i++) {
        const struct pc_keyed source = n->sources.at[i];
        if (distinct == 0 || source.key != n->sources.at[distinct - 1].key)
            n->sources.at[distinct++] = source;
        n->rank_of_source[source.value >> 32][(uint32_t)source.value] = (uint32_t)distinct - 1;
    }
    n->sources.count = distinct;
    return true;
}

static size_t pile_of(const struct naming *n, size_t worker, struct pc_site site) {
    return (size_t)n->rank_of_source[worker][site.manner >> PC_SITE_MANNER_BITS] * MANNERS +
           site.manner % MANNERS;
}

/** Returns the number of sites, or 0 on failure. */
static size_t pile_sites(struct naming *n) {
    const size_t piles = n->sources.count * MANNERS;
    size_t *ends = n->pile_ends = pc_arena_array(&n->arena, piles + 1, sizeof *ends);
    if (!ends)
        return 0;
    for (size_t worker = 0; worker < n->segment->worker_count; worker++)
        for (size_t id = 1; id < counts_of(n, worker)->sites.rows.count; id++)
            ends[pile_of(n, worker, counts_of(n, worker)->sites.rows.at[id]) + 1]++;
    for (size_t pile = 0; pile < piles; pile++)
        ends[pile + 1] += ends[pile];
    if (!(n->sites = pc_arena_resize(&n->arena, NULL, ends[piles], sizeof *n->sites)))
        return 0;
    for (size_t worker = 0; worker < n->segment->worker_count; worker++) {
        struct pc_worker_counts *counts = counts_of(n, worker);
        for (size_t id = 1; id < counts->sites.rows.count; id++) {
            const struct pc_site site = counts->sites.rows.at[id];
            n->sites[ends[pile_of(n, worker, site)]++] =
                (struct pc_keyed){.key = site.offset, .value = (uint64_t)worker << 32 | id};
        }
        pc_arena_release(&counts->site_arena);
        counts->frames =
            pc_arena_array(&counts->chain_arena, counts->sites.rows.count, sizeof *counts->frames);
    }
    return pc_ok(n->arena.ctx) ? ends[piles] : 0;
}

static size_t pile_start(const struct naming *n, size_t pile) {
    return pile ? n->pile_ends[pile - 1] : 0;
}

static void sort_piles_of_source(void *user, size_t source) {
    struct naming *n = user;
    struct pc_arena scratch = {.ctx = n->arena.ctx};
    size_t distinct = 0;
    for (size_t pile = source * MANNERS; pile < (source + 1) * MANNERS; pile++) {
        struct pc_keyed *sites = n->sites + pile_start(n, pile);
        const size_t count = n->pile_ends[pile] - pile_start(n, pile);
        pc_radix_sort_keyed(&scratch, sites, count);
        for (size_t i = 0; i < count; i++)
            distinct += i == 0 || sites[i].key != sites[i - 1].key;
    }
    atomic_fetch_add(&n->distinct_sites, distinct);
    pc_arena_release(&scratch);
}

/* ---- Frames ---- */

static uint32_t frame_flags_of(size_t manner) {
    static const uint32_t of_kind[] = {[PC_SITE_RETURN_ADDRESS] = PC_FRAME_RETURN_ADDRESS,
                                       [PC_SITE_IN_CALL] = PC_FRAME_CALLER,
                                       [PC_SITE_IN_CALL_OR_RETURN_ADDRESS] = PC_FRAME_CALLER};
    return of_kind[manner & PC_SITE_KINDS] | (manner & PC_SITE_IN_KERNEL ? PC_FRAME_KERNEL : 0);
}

/** Makes a run of a pile's distinct sites. For now, the workers' `frames` get indexes among the new ones. */
static void add_run(struct naming *n, size_t pile) {
    const uint64_t source = n->sources.at[pile / MANNERS].key;
    struct pc_frame_run run = {.mapping = (uint32_t)(source >> 32),
                               .pid = (int32_t)(uint32_t)source,
                               .frames = n->frames + n->frame_count};
    struct pc_frame frame = {.mapping = run.mapping, .flags = frame_flags_of(pile % MANNERS)};
    const uint64_t start = n->profile->mappings.at[run.mapping].start;
    for (const struct pc_keyed *site = n->sites + pile_start(n, pile); site < n->sites + n->pile_ends[pile];
         site++) {
        if (run.count == 0 || start + site->key != frame.address) {
            frame.address = start + site->key;
            run.frames[run.count++] = frame;
        }
        counts_of(n, (size_t)(site->value >> 32))->frames[(uint32_t)site->value] =
            (uint32_t)(n->frame_count + run.count - 1);
    }
    n->frame_count += run.count;
    PC_VEC_PUSH(&n->arena, &n->runs, run);
}

/** All callers of a recording are of one kind, so those whose code is unknown go by the others. */
static void check_call_sites(struct naming *n, const pc_u32_vec *doubtful_runs,
                             struct pc_symbolizer *symbolizer, enum pc_call_site *latest) {
    for (int pass = *latest == PC_CALL_SITE_UNKNOWN ? 0 : 1; pass < 2;
         pass++) { // The first finds one to go by.
        for (size_t i = 0; i < doubtful_runs->count; i++) {
            const struct pc_frame_run *run = &n->runs.at[doubtful_runs->at[i]];
            const struct pc_mapped_binary mapped = pc_symbolizer_binary(symbolizer, run->mapping);
            for (size_t k = 0; k < run->count && (pass || *latest == PC_CALL_SITE_UNKNOWN); k++) {
                const enum pc_call_site found =
                    mapped.binary ? pc_call_site_of(&mapped, run->frames[k].address) : PC_CALL_SITE_UNKNOWN;
                *latest = found == PC_CALL_SITE_UNKNOWN ? *latest : found;
                if (pass && *latest == PC_CALL_SITE_AFTER_CALL)
                    run->frames[k].flags ^= PC_FRAME_CALLER | PC_FRAME_RETURN_ADDRESS;
            }
        }
    }
}

static void make_frames(struct naming *n, struct pc_symbolizer *symbolizer, enum pc_call_site *call_sites) {
    pc_u32_vec doubtful_runs = {0};
    for (size_t pile = 0; pile < n->sources.count * MANNERS && pc_ok(n->arena.ctx); pile++) {
        if (pile_start(n, pile) == n->pile_ends[pile])
            continue;
        if ((pile & PC_SITE_KINDS) == PC_SITE_IN_CALL_OR_RETURN_ADDRESS)
            PC_VEC_PUSH(&n->arena, &doubtful_runs, (uint32_t)n->runs.count);
        add_run(n, pile);
    }
    pc_arena_free(&n->arena, n->sites);
    if (n->segment->feed->job->plan.keeps_stacks && pc_ok(n->arena.ctx))
        check_call_sites(n, &doubtful_runs, symbolizer, call_sites);
    if (pc_ok(n->arena.ctx))
        pc_symbolizer_name_runs(symbolizer, n->runs.at, n->runs.count);
}

static void tell_worker(void *user, size_t worker) {
    const struct naming *n = user;
    struct pc_worker_counts *counts = counts_of(n, worker);
    counts->leaves =
        pc_arena_resize(&counts->chain_arena, NULL, counts->sites.rows.count, sizeof *counts->leaves);
    for (size_t site = 1; counts->leaves && site < counts->sites.rows.count; site++) {
        counts->leaves[site] = n->leaves[counts->frames[site]];
        counts->frames[site] = n->ids[counts->frames[site]];
    }
}

static void intern_frames(struct naming *n) {
    const size_t count = n->frame_count;
    n->ids = pc_arena_resize(&n->arena, NULL, count, sizeof *n->ids);
    n->leaves = pc_arena_resize(&n->arena, NULL, count, sizeof *n->leaves);
    if (pc_ok(n->arena.ctx))
        pc_profile_frames_in_room(n->profile, count, n->ids);
    for (size_t i = 0; i < count && pc_ok(n->arena.ctx); i += PC_GROUP_ROWS)
        pc_feed_leaves(n->segment->feed, n->ids + i, PC_MIN(count - i, PC_GROUP_ROWS), n->leaves + i);
    if (pc_ok(n->arena.ctx))
        pc_for_each(n->segment->pool, n->segment->worker_count, tell_worker, n);
}

void pc_name_sites(struct pc_segment *segment, struct pc_symbolizer *symbolizer,
                   enum pc_call_site *call_sites) {
    const struct pc_job *job = segment->feed->job;
    struct naming n = {.arena.ctx = job->ctx, .segment = segment, .profile = job->profile};
    const size_t site_count = rank_sources(&n) ? pile_sites(&n) : 0;
    if (site_count)
        pc_for_each(segment->pool, n.sources.count, sort_piles_of_source, &n);
    if (site_count && (n.frames = pc_profile_room_for_frames(n.profile, atomic_load(&n.distinct_sites)))) {
        make_frames(&n, symbolizer, call_sites);
        intern_frames(&n);
    }
    pc_arena_release(&n.arena);
}
