#include "core/aggregate/call_path.h"

#include <math.h>

/** Bounds the work on each stack, which may share a very deep chain with a million others. */
enum { MOST_STEPS = 256 };

enum direction { OUTWARDS, INWARDS };

/** One of a stack's functions. */
struct place {
    uint32_t frame;   // 0 for the leaf, and 1 for its caller.
    uint32_t inlined; // 0 for the frame's real function.
};

/** A stack that is still on the path. */
struct walker {
    double change;
    uint32_t stack;
    uint32_t next; // The function that its last step led to, from 1; 0 if the stack ended.
    uint32_t steps;
    struct place ends[2]; // Of the path, in each direction.
};

struct finder {
    struct pc_arena arena;
    const struct pc_profile *profile;
    const struct pc_comparison *comparison;
    uint32_t cause; // Functions are numbered from 1 here.
    PC_VEC(struct walker) walkers;
    double *by_next; // The change under each function that a step leads to.
};

static struct pc_frame_functions functions_at(const struct finder *f, struct pc_stack stack, uint32_t frame) {
    return pc_functions_of_frame(f->comparison->identities,
                                 frame ? f->profile->chains.at[stack.callers].frames[frame - 1] : stack.leaf);
}

static uint32_t number_of(const struct finder *f, struct pc_frame_functions functions, size_t index) {
    return index < functions.count ? pc_map_get(&f->comparison->function_of_identity, functions.at[index], 0)
                                   : 0;
}

/* ---- Where the path starts ---- */

/** Finds the cause's outermost call in one frame. */
static bool find_in_frame(const struct finder *f, struct pc_stack stack, uint32_t frame, struct place *out) {
    const struct pc_frame_functions functions = functions_at(f, stack, frame);
    for (uint32_t i = 0; i < functions.count; i++) {
        if (number_of(f, functions, i) == f->cause) {
            *out = (struct place){.frame = frame, .inlined = i};
            return true;
        }
    }
    return false;
}

/** `by_chain` caches the frame of the outermost call among the callers, plus 1. */
static bool find_with_callees(const struct finder *f, struct pc_stack stack, uint32_t *by_chain,
                              struct place *out) {
    if (!by_chain[stack.callers]) {
        uint32_t frame = f->profile->chains.at[stack.callers].depth;
        while (frame > 0 && !find_in_frame(f, stack, frame, out))
            frame--;
        by_chain[stack.callers] = frame + 1;
    }
    return find_in_frame(f, stack, by_chain[stack.callers] - 1, out);
}

static bool find_running(const struct finder *f, struct pc_stack stack, struct place *out) {
    const struct pc_frame_functions functions = functions_at(f, stack, 0);
    *out = (struct place){.inlined = (uint32_t)functions.count - 1};
    return number_of(f, functions, out->inlined) == f->cause;
}

static void weigh_stacks(const struct finder *f, double *changes) {
    for (int side = 0; side < PC_SIDES; side++) {
        const struct pc_comparison_side *it = &f->comparison->sides[side];
        const double scale =
            (side == PC_BASE ? -pc_scaled_base(f->comparison, 1) : 1) / (double)it->runs.count;
        for (size_t run = 0; run < it->runs.count; run++) {
            for (size_t i = 0; i < it->runs.at[run].total_count; i++) {
                const struct pc_total *total = &f->profile->totals.at[it->runs.at[run].totals[i]];
                changes[total->stack] += scale * (double)total->period;
            }
        }
    }
}

/** Returns the change of all the stacks that it starts with. */
static double start_walkers(struct finder *f, bool with_callees) {
    double *changes = pc_arena_array(&f->arena, f->profile->stacks.count, sizeof *changes), sum = 0;
    uint32_t *by_chain = pc_arena_array(&f->arena, f->profile->chains.count, sizeof *by_chain);
    if (!changes || !by_chain)
        return 0;
    weigh_stacks(f, changes);
    for (uint32_t id = 0; id < f->profile->stacks.count && (id % 4096 || pc_poll(f->arena.ctx)); id++) {
        const struct pc_stack stack = f->profile->stacks.at[id];
        struct place place = {0};
        if (changes[id] == 0 ||
            !(with_callees ? find_with_callees(f, stack, by_chain, &place) : find_running(f, stack, &place)))
            continue;
        PC_VEC_PUSH(&f->arena, &f->walkers,
                    (struct walker){.change = changes[id], .stack = id, .ends = {place, place}});
        sum += changes[id];
    }
    return sum;
}

/* ---- Walking ---- */

/** Returns the function that it comes to, or 0 at the stack's end. */
static uint32_t step(const struct finder *f, struct pc_stack stack, enum direction direction,
                     struct place *at) {
    if (direction == OUTWARDS && at->inlined > 0)
        at->inlined--;
    else if (direction == OUTWARDS && at->frame < f->profile->chains.at[stack.callers].depth)
        at->inlined = (uint32_t)functions_at(f, stack, ++at->frame).count - 1;
    else if (direction == INWARDS && at->inlined + 1 < functions_at(f, stack, at->frame).count)
        at->inlined++;
    else if (direction == INWARDS && at->frame > 0)
        *at = (struct place){.frame = at->frame - 1};
    else
        return 0;
    return number_of(f, functions_at(f, stack, at->frame), at->inlined);
}

/** Moves every walker past `last`. Returns the function under which they grew most, or 0 if that is where
 *  stacks end. */
static uint32_t advance(struct finder *f, enum direction direction, uint32_t last, double *change) {
    for (size_t i = 0; i < f->walkers.count; i++) {
        struct walker *it = &f->walkers.at[i];
        for (it->next = last; it->next == last; it->steps++)
            it->next = it->steps < MOST_STEPS
                           ? step(f, f->profile->stacks.at[it->stack], direction, &it->ends[direction])
                           : 0;
        f->by_next[it->next] += it->change;
    }
    uint32_t best = 0;
    for (size_t i = 0; i < f->walkers.count; i++)
        if (f->by_next[f->walkers.at[i].next] > f->by_next[best])
            best = f->walkers.at[i].next;
    *change = f->by_next[best];
    for (size_t i = 0; i < f->walkers.count; i++)
        f->by_next[f->walkers.at[i].next] = 0;
    return best;
}

static void keep_walkers(struct finder *f, uint32_t next) {
    size_t kept = 0;
    for (size_t i = 0; i < f->walkers.count; i++)
        if (f->walkers.at[i].next == next)
            f->walkers.at[kept++] = f->walkers.at[i];
    f->walkers.count = kept;
}

static bool ran_out_of_steps(const struct finder *f) {
    for (size_t i = 0; i < f->walkers.count; i++)
        if (f->walkers.at[i].steps > MOST_STEPS)
            return true;
    return false;
}

/** Appends the steps to `path`. `*held` is the growth on it. Returns whether it came to the stacks' end. */
static bool walk(struct finder *f, enum direction direction, double *held, double *least,
                 struct pc_arena *arena, pc_u32_vec *path) {
    for (uint32_t last = f->cause; pc_poll(f->arena.ctx);) {
        double change = 0;
        const uint32_t next = advance(f, direction, last, &change);
        // Where no caller has half of the growth, the one that has most is still worth knowing.
        if (direction == OUTWARDS && path->count == 1 && next && change < *least)
            *least = change / 2;
        if (!next || change < *least)
            return !next && change >= *least && !ran_out_of_steps(f);
        keep_walkers(f, next);
        PC_VEC_PUSH(arena, path, next - 1);
        *held = change;
        last = next;
    }
    return false;
}

struct pc_growth_path pc_find_growth_path(struct pc_job *job, const struct pc_comparison *comparison,
                                          struct pc_cause cause, struct pc_arena *arena) {
    struct finder f = {.arena = {.ctx = job->ctx},
                       .profile = job->profile,
                       .comparison = comparison,
                       .cause = (uint32_t)(cause.function - comparison->functions.at) + 1};
    struct pc_growth_path path = {0};
    f.by_next = pc_arena_array(&f.arena, comparison->functions.count + 1, sizeof *f.by_next);
    const double growth = f.by_next ? start_walkers(&f, cause.with_callees) : 0;
    double held = growth, least = growth / 2;
    if (f.by_next && growth > 0 && PC_VEC_PUSH(arena, &path.functions, f.cause - 1)) {
        path.has_more_callers = !walk(&f, OUTWARDS, &held, &least, arena, &path.functions);
        for (size_t a = 0, b = path.functions.count - 1; a < b; a++, b--) {
            const uint32_t outer = path.functions.at[b];
            path.functions.at[b] = path.functions.at[a];
            path.functions.at[a] = outer;
        }
        least = fmax(least, held * 2 / 3); // One of two callees that grew alike is no explanation.
        if (cause.with_callees)
            walk(&f, INWARDS, &held, &least, arena, &path.functions);
        path.percent = fmin(100 * held / growth, 100);
    }
    pc_arena_release(&f.arena);
    return path;
}
