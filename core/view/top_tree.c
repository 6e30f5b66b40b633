#include "core/view/top_tree.h"

#include "core/base/sort.h"
#include "core/view/call_tree.h"

#include <inttypes.h>

/** A node that is heavy enough to be shown. */
struct kept {
    uint32_t node;
    uint32_t first_child, next_sibling; // Other kept ones.
};

struct builder {
    struct pc_arena arena;
    struct pc_call_tree tree;
    struct pc_top *top;
    struct pc_grouping *functions;
    uint32_t *ends;           // For each of the profile's totals, the node of its stack.
    int64_t *weights;         // By node, for the event at hand.
    PC_VEC(struct kept) kept; // Row 0 is the root.
};

static void expand(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys) {
    const struct pc_frame_functions groups =
        pc_groups_of_frame(PC_OUTER(tree, struct builder, tree)->functions, frame);
    for (size_t i = 0; i < groups.count; i++)
        PC_VEC_PUSH(tree->arena, keys, groups.at[i]);
}

static void grow(struct builder *b) {
    struct pc_top *top = b->top;
    const struct pc_profile *profile = top->job->profile;
    b->ends = pc_arena_array(&b->arena, profile->totals.count, sizeof *b->ends);
    for (size_t i = 0; b->ends && i < profile->totals.count && (i % 4096 || pc_poll(top->job->ctx)); i++) {
        const struct pc_total *total = &profile->totals.at[i];
        uint32_t root = 0;
        if (top->grouping != b->functions) { // A stack may then be followed again, below each root.
            root = pc_call_tree_child(&b->tree, 0, pc_group_of_thread(top->grouping, total->thread));
            pc_expand_if_large(top->job->ctx,
                               profile->chains.at[profile->stacks.at[total->stack].callers].depth);
        }
        b->ends[i] = total->stack ? pc_call_tree_stack(&b->tree, root, total->stack)
                                  : pc_call_tree_frame(&b->tree, root, top->no_stack_frame);
    }
}

static void weigh_self(struct builder *b, size_t event, bool has_signs) {
    const struct pc_profile *profile = b->top->job->profile;
    memset(b->weights, 0, b->tree.nodes.count * sizeof *b->weights);
    for (size_t i = 0; i < profile->totals.count; i++) {
        const struct pc_total *total = &profile->totals.at[i];
        if (total->event == b->top->events[event].event)
            b->weights[b->ends[i]] += has_signs ? total->period : imaxabs(total->period);
    }
}

static void add_to_parents(struct builder *b) {
    for (size_t node = b->tree.nodes.count - 1; node > 0; node--)
        b->weights[b->tree.nodes.at[node].parent] += b->weights[node];
}

/** A node is judged by its greatest share in any event. Signs are left out, so that even in a difference it
 *  has no more than its parent, and whatever is kept hangs together. */
static void prune(struct builder *b) {
    struct pc_top *top = b->top;
    struct pc_map numbers = {0}; // By node: its place in `heavy` plus 1, and later in `kept`.
    PC_VEC(struct pc_keyed) heavy = {0};
    for (size_t event = 0; event < top->event_count; event++) {
        weigh_self(b, event, false);
        add_to_parents(b);
        for (uint32_t node = 1; node < b->tree.nodes.count; node++) {
            const double share = pc_top_share(&top->events[event], b->weights[node]);
            if (share == 0 || share < top->query.min_percent) {
                top->left_out += share > 0;
                continue;
            }
            const uint64_t lightness = (uint64_t)((100 - PC_MIN(share, 100)) * 1e16);
            const uint32_t known = pc_map_get(&numbers, node, 0);
            if (known)
                heavy.at[known - 1].key = PC_MIN(heavy.at[known - 1].key, lightness);
            else if (PC_VEC_PUSH(&b->arena, &heavy, (struct pc_keyed){.key = lightness, .value = node}))
                pc_map_put(&b->arena, &numbers, node, 0, (uint32_t)heavy.count);
        }
    }
    pc_map_clear(&b->arena, &numbers);
    pc_sort_keyed(&b->arena, heavy.at, heavy.count); // Stable, so a parent stays before its children.
    PC_VEC_RESIZE(&b->arena, &b->kept, 1);
    for (size_t i = 0; i < PC_MIN(heavy.count, top->query.most_rows) && pc_ok(top->job->ctx); i++) {
        const uint32_t node = (uint32_t)heavy.at[i].value;
        const uint32_t parent = pc_map_get(&numbers, b->tree.nodes.at[node].parent, 0);
        const struct kept kept = {.node = node, .next_sibling = b->kept.at[parent].first_child};
        if (PC_VEC_PUSH(&b->arena, &b->kept, kept))
            pc_map_put(&b->arena, &numbers, node, 0, b->kept.at[parent].first_child = (uint32_t)i + 1);
    }
    top->left_out += heavy.count - PC_MIN(heavy.count, top->query.most_rows);
}

/** By row of `kept`. */
static pc_tallies *weigh_kept(struct builder *b) {
    pc_tallies *tallies = pc_arena_array(&b->arena, b->top->event_count, sizeof *tallies);
    for (size_t event = 0; tallies && event < b->top->event_count; event++) {
        if (!PC_VEC_RESIZE(&b->arena, &tallies[event], b->kept.count))
            return NULL;
        weigh_self(b, event, true);
        for (size_t id = 1; id < b->kept.count; id++)
            tallies[event].at[id].cost.self = b->weights[b->kept.at[id].node];
        add_to_parents(b);
        for (size_t id = 1; id < b->kept.count; id++)
            tallies[event].at[id].cost.total = b->weights[b->kept.at[id].node];
    }
    return tallies;
}

static void add_rows(struct builder *b, const pc_tallies *tallies) {
    struct pending {
        uint32_t id, level; // The root is on level 0, and has no row.
    };
    struct pc_top sorter = *b->top;
    sorter.query = (struct pc_top_query){.by_total = sorter.query.by_total, .most_rows = SIZE_MAX};
    PC_VEC(struct pending) pending = {0};
    pc_u32_vec children = {0};
    PC_VEC_RESIZE(&b->arena, &pending, 1);
    while (pending.count && pc_ok(b->arena.ctx)) {
        const struct pending at = pending.at[--pending.count];
        if (at.level)
            pc_top_add_row(b->top,
                           (struct pc_top_row){.group = b->tree.nodes.at[b->kept.at[at.id].node].key,
                                               .depth = at.level - 1},
                           tallies, at.id);
        children.count = 0;
        for (uint32_t id = b->kept.at[at.id].first_child; id; id = b->kept.at[id].next_sibling)
            PC_VEC_PUSH(&b->arena, &children, id);
        pc_top_choose(&sorter, tallies, &children);
        for (size_t i = children.count; i-- > 0;)
            PC_VEC_PUSH(&b->arena, &pending, (struct pending){.id = children.at[i], .level = at.level + 1});
    }
}

void pc_top_tree(struct pc_top *top, struct pc_grouping *functions) {
    struct builder b = {.arena = {.ctx = top->job->ctx}, .top = top, .functions = functions};
    pc_call_tree_init(&b.tree, top->job->profile, &b.arena, expand);
    grow(&b);
    b.weights = pc_arena_array(&b.arena, b.tree.nodes.count, sizeof *b.weights);
    if (b.tree.nodes.count && pc_ok(top->job->ctx)) {
        prune(&b);
        const pc_tallies *tallies = weigh_kept(&b);
        if (pc_ok(top->job->ctx))
            add_rows(&b, tallies);
    }
    pc_arena_release(&b.arena);
}
