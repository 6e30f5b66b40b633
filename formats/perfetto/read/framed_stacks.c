#include "formats/perfetto/read/framed_stacks.h"

static inline uint32_t frame_of(struct pc_perfetto_framer *f, uint32_t *known, uint32_t id) {
    if (!known[id])
        known[id] = pc_perfetto_make_frame(f, id, known != f->leaves);
    return known[id];
}

static uint32_t chain_frame(struct pc_bytes chain, size_t index) {
    return pc_load32(chain.data + index * sizeof(uint32_t), PC_HOST_BIG_ENDIAN);
}

static struct pc_leaf classify(struct pc_perfetto_framer *f, uint32_t frame) {
    struct pc_leaf leaf = {0};
    pc_feed_leaves(f->feed, &frame, 1, &leaf);
    return leaf;
}

/** Stacks that are yet to be interned. Many at a time, their waits for memory overlap. */
struct group {
    uint32_t ids[PC_GROUP_ROWS]; // Of the trace.
    struct pc_stack stacks[PC_GROUP_ROWS];
    size_t count;

    struct new_chain {
        size_t stack, first; // In the group, and in the framer's `scratch`.
        uint32_t depth;
        struct pc_perfetto_known_chain known;
    } chains[PC_GROUP_ROWS];
    size_t chain_count;
    struct pc_buffer scratch;
};

static void add_to_group(struct group *g, uint32_t id, struct pc_stack stack) {
    g->ids[g->count] = id;
    g->stacks[g->count++] = stack;
}

/** Only the `depth` frames nearest to the leaf are used. The result is stored now, or with the group. */
static void apply_rules(struct pc_perfetto_framer *f, struct group *g, uint32_t id, size_t depth) {
    const struct pc_perfetto_stack from = f->from.stacks->rows.at[id];
    const struct pc_perfetto_known_chain *known = &f->chains[from.callers];
    const uint32_t leaf = frame_of(f, f->leaves, from.leaf);
    if (known->is_known && pc_ok(f->arena->ctx)) {
        const struct pc_leaf as_leaf = classify(f, leaf);
        if (as_leaf.kind == known->kind) {
            if (known->shows_leaf)
                add_to_group(g, id, (struct pc_stack){.leaf = as_leaf.shown, .callers = known->result});
            else
                f->stacks[id].stack = known->result;
            return;
        }
    }
    // A long chain of callers can be gone through again for each of many leaves.
    const struct pc_bytes chain = pc_strings_get(&f->from.stacks->chains, from.callers);
    const size_t first = f->scratch.count;
    if (!pc_expand_if_large(f->arena->ctx, chain.size) ||
        !PC_VEC_RESERVE(f->arena, &f->scratch, first + depth))
        return;
    uint32_t *frames = f->scratch.at + first;
    frames[0] = leaf;
    for (size_t i = 1; i < depth; i++)
        frames[i] = frame_of(f, f->callers, chain_frame(chain, chain.size / sizeof(uint32_t) - i));
    if (!pc_ok(f->arena->ctx))
        return;
    const struct pc_edited_stack edited = pc_feed_edit(f->feed, frames, depth, &g->scratch);
    const struct pc_perfetto_known_chain learnt = {.kind = classify(f, leaf).kind,
                                                   .result = edited.stack,
                                                   .is_known = true,
                                                   .shows_leaf = edited.shows_leaf};
    if (edited.depth == 0) {
        f->chains[from.callers] = learnt;
        f->stacks[id].stack = edited.stack;
        return;
    }
    f->scratch.count += edited.depth;
    g->chains[g->chain_count++] =
        (struct new_chain){.stack = g->count, .first = first + 1, .depth = edited.depth - 1, .known = learnt};
    add_to_group(g, id, (struct pc_stack){.leaf = frames[0]});
}

static void intern_group(struct pc_perfetto_framer *f, struct group *g) {
    struct pc_profile *profile = f->feed->job->profile;
    struct pc_chain chains[PC_GROUP_ROWS];
    uint32_t chain_ids[PC_GROUP_ROWS], stack_ids[PC_GROUP_ROWS];
    for (size_t i = 0; i < g->chain_count; i++)
        chains[i] =
            (struct pc_chain){.frames = f->scratch.at + g->chains[i].first, .depth = g->chains[i].depth};
    if (g->chain_count)
        pc_profile_chains(profile, chains, g->chain_count, chain_ids);
    for (size_t i = 0; i < g->chain_count; i++)
        g->stacks[g->chains[i].stack].callers = chain_ids[i];
    pc_profile_stacks(profile, g->stacks, g->count, stack_ids);
    for (size_t i = 0; i < g->count; i++)
        f->stacks[g->ids[i]].stack = stack_ids[i];
    for (size_t i = 0; i < g->chain_count; i++) {
        struct new_chain *chain = &g->chains[i];
        chain->known.result = chain->known.shows_leaf ? chain_ids[i] : stack_ids[chain->stack];
        f->chains[f->from.stacks->rows.at[g->ids[chain->stack]].callers] = chain->known;
    }
    g->count = g->chain_count = f->scratch.count = 0;
}

static void make_stack(struct pc_perfetto_framer *f, struct group *g, uint32_t id) {
    const struct pc_perfetto_stack from = f->from.stacks->rows.at[id];
    const struct pc_bytes chain = pc_strings_get(&f->from.stacks->chains, from.callers);
    const size_t callers = chain.size / sizeof(uint32_t);
    const enum pc_perfetto_root root =
        id ? pc_perfetto_root_of(f, callers ? chain_frame(chain, 0) : from.leaf) : PC_PERFETTO_ROOT_NO_STACK;
    const bool hides_root = callers ? root == PC_PERFETTO_ROOT_ERROR && f->feed->job->plan.viewer_defaults
                                    : root == PC_PERFETTO_ROOT_NO_STACK;
    const size_t depth = callers + 1 - hides_root;
    struct pc_perfetto_known_stack *known = &f->stacks[id];
    known->ends_in_error = root == PC_PERFETTO_ROOT_ERROR;
    uint32_t no_frames = 0;
    if (depth)
        apply_rules(f, g, id, depth);
    else
        known->stack = pc_feed_stack(f->feed, &no_frames, 0);
}

void pc_perfetto_make_stacks(struct pc_perfetto_framer *framer) {
    enum { AHEAD = 8, POLL_STACKS = 4096 };
    const struct pc_perfetto_stacks *stacks = framer->from.stacks;
    const struct pc_perfetto_stack *rows = stacks->rows.at;
    struct pc_context *ctx = framer->arena->ctx;
    struct group group = {.scratch.arena = framer->arena};
    for (size_t id = 0; id < stacks->rows.count && (id % POLL_STACKS ? pc_ok(ctx) : pc_poll(ctx)); id++) {
        // The chains are all over memory, so first the row of one is asked for, and then its root.
        if (id + AHEAD + AHEAD < stacks->rows.count && stacks->chains.rows.count) {
            __builtin_prefetch(&stacks->chains.rows.at[rows[id + AHEAD + AHEAD].callers]);
            __builtin_prefetch(&framer->chains[rows[id + AHEAD + AHEAD].callers]);
            __builtin_prefetch(stacks->chains.rows.at[rows[id + AHEAD].callers].data);
        }
        make_stack(framer, &group, (uint32_t)id);
        if (group.count == PC_GROUP_ROWS)
            intern_group(framer, &group);
    }
    intern_group(framer, &group);
}

void pc_perfetto_set_stack(struct pc_perfetto_framer *framer, uint32_t stack, struct pc_sample *sample) {
    const struct pc_perfetto_known_stack *known = &framer->stacks[stack];
    sample->stack = known->stack;
    sample->flags = sample->flags & PC_SAMPLE_INCOMPLETE || known->ends_in_error ? PC_SAMPLE_INCOMPLETE : 0;
}
