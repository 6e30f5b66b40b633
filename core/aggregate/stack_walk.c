#include "core/aggregate/stack_walk.h"

void pc_stack_walk_init(struct pc_stack_walk *walk, struct pc_job *job, uint32_t event,
                        struct pc_frame_rows *rows) {
    const struct pc_profile *profile = job->profile;
    *walk = (struct pc_stack_walk){.arena = {.ctx = job->ctx}, .profile = profile, .rows = rows};
    walk->frames = pc_arena_array(&walk->arena, profile->frames.count, sizeof *walk->frames);
    walk->first = pc_arena_array(&walk->arena, profile->chains.count, sizeof *walk->first);
    walk->stacks = pc_arena_array(&walk->arena, profile->stacks.count, sizeof *walk->stacks);
    if (!pc_ok(job->ctx))
        return;
    for (size_t i = 0; i < profile->totals.count; i++) {
        const struct pc_total *total = &profile->totals.at[i];
        if (total->event == event)
            walk->stacks[total->stack].weight += total->period;
    }
    for (uint32_t id = (uint32_t)profile->stacks.count; id-- > 0;) {
        const struct pc_stack stack = profile->stacks.at[id];
        if (!walk->stacks[id].weight)
            continue;
        walk->stacks[id].leaf = id ? stack.leaf : rows->no_stack_frame;
        walk->stacks[id].next = walk->first[stack.callers];
        walk->first[stack.callers] = id + 1;
    }
}

void pc_stack_walk_deinit(struct pc_stack_walk *walk) {
    pc_arena_release(&walk->arena);
}

static bool learn_frame(struct pc_stack_walk *walk, uint32_t frame) {
    const struct pc_frame_functions rows = walk->rows->of(walk->rows, frame);
    pc_u32_vec *more = &walk->more_rows;
    if (rows.count == 0 || !PC_VEC_RESERVE(&walk->arena, more, more->count + rows.count))
        return false;
    walk->frames[frame] = (struct pc_walked_frame){
        .count = (uint32_t)rows.count, .first = rows.count == 1 ? rows.at[0] : (uint32_t)more->count};
    for (size_t i = 0; i < rows.count; i++) {
        if (rows.count > 1)
            more->at[more->count++] = rows.at[i];
        walk->row_count = PC_MAX(walk->row_count, rows.at[i] + 1);
    }
    return true;
}

static inline bool add_frame(struct pc_stack_walk *walk, uint32_t frame, pc_u32_vec *out) {
    if (!walk->frames[frame].count && !learn_frame(walk, frame))
        return false;
    const struct pc_walked_frame rows = walk->frames[frame];
    if (!PC_VEC_RESERVE(&walk->arena, out, out->count + rows.count))
        return false;
    if (rows.count == 1)
        out->at[out->count++] = rows.first;
    else
        for (uint32_t i = 0; i < rows.count; i++)
            out->at[out->count++] = walk->more_rows.at[rows.first + i];
    return true;
}

bool pc_next_chain(struct pc_stack_walk *walk) {
    if (!pc_ok(walk->arena.ctx))
        return false;
    do {
        if (walk->chain_mark == walk->profile->chains.count ||
            (walk->chain_mark % 4096 == 0 && !pc_poll(walk->arena.ctx)))
            return false;
        walk->next_stack = walk->first[walk->chain_mark++];
    } while (!walk->next_stack);

    walk->chain_weight = 0;
    for (uint32_t at = walk->next_stack; at; at = walk->stacks[at - 1].next)
        walk->chain_weight += walk->stacks[at - 1].weight;
    const struct pc_chain chain = walk->profile->chains.at[walk->chain_mark - 1];
    walk->callers.count = 0;
    for (uint32_t i = chain.depth; i-- > 0;)
        if (!add_frame(walk, chain.frames[i], &walk->callers))
            return false;
    return true;
}

bool pc_next_leaf(struct pc_stack_walk *walk) {
    if (!walk->next_stack)
        return false;
    const struct pc_walked_stack stack = walk->stacks[walk->next_stack - 1];
    walk->leaf_mark = walk->next_stack;
    walk->next_stack = stack.next;
    walk->weight = stack.weight;
    walk->leaf.count = 0;
    return add_frame(walk, stack.leaf, &walk->leaf);
}
