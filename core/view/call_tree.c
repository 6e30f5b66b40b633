#include "core/view/call_tree.h"

void pc_call_tree_init(struct pc_call_tree *tree, const struct pc_profile *profile, struct pc_arena *arena,
                       pc_call_tree_expander *expand) {
    *tree = (struct pc_call_tree){.profile = profile, .arena = arena, .expand = expand};
}

static uint32_t add_node(struct pc_call_tree *tree, struct pc_call_node node) {
    if (tree->nodes.count == UINT32_MAX) {
        pc_fail(tree->arena->ctx, PC_E_LIMIT, "the call tree has too many nodes");
        return 0;
    }
    if (!PC_VEC_COVER(tree->arena, &tree->nodes, 0) || !PC_VEC_PUSH(tree->arena, &tree->nodes, node))
        return 0;
    uint32_t id = (uint32_t)tree->nodes.count - 1;
    if (id != node.parent + 1)
        pc_map_put(tree->arena, &tree->branches, node.parent, node.key, id);
    return id;
}

// Where a stack leaves the known paths, the rest of it becomes consecutive nodes. So most steps go to
// the next node, and only a fork costs a look-up.
uint32_t pc_call_tree_child(struct pc_call_tree *tree, uint32_t parent, uint32_t key) {
    uint32_t next = parent + 1;
    if (next < tree->nodes.count) {
        if (tree->nodes.at[next].parent == parent && tree->nodes.at[next].key == key)
            return next;
        uint32_t known = pc_map_get(&tree->branches, parent, key);
        if (known)
            return known;
    }
    return add_node(tree, (struct pc_call_node){.parent = parent, .key = key});
}

static struct pc_call_keys keys_of(struct pc_call_tree *tree, uint32_t frame) {
    if (!PC_VEC_COVER(tree->arena, &tree->by_frame, frame))
        return (struct pc_call_keys){0};
    struct pc_call_keys *keys = &tree->by_frame.at[frame];
    if (!keys->end) {
        keys->first = (uint32_t)tree->keys.count;
        tree->expand(tree, frame, &tree->keys);
        keys->end = (uint32_t)tree->keys.count;
    }
    return *keys;
}

uint32_t pc_call_tree_frame(struct pc_call_tree *tree, uint32_t parent, uint32_t frame) {
    struct pc_call_keys keys = keys_of(tree, frame);
    for (uint32_t i = keys.first; i < keys.end; i++)
        parent = pc_call_tree_child(tree, parent, tree->keys.at[i]);
    return parent;
}

static uint32_t follow_chain(struct pc_call_tree *tree, uint32_t parent, uint32_t chain) {
    if (!PC_VEC_COVER(tree->arena, &tree->by_chain, chain))
        return 0;
    struct pc_call_path *path = &tree->by_chain.at[chain];
    if (!path->to || path->from != parent) {
        struct pc_chain callers = tree->profile->chains.at[chain];
        uint32_t node = parent;
        for (uint32_t i = callers.depth; i-- > 0;)
            node = pc_call_tree_frame(tree, node, callers.frames[i]);
        *path = (struct pc_call_path){.from = parent, .to = node};
    }
    return path->to;
}

uint32_t pc_call_tree_stack(struct pc_call_tree *tree, uint32_t parent, uint32_t stack) {
    if (!stack || !PC_VEC_COVER(tree->arena, &tree->by_stack, stack))
        return parent;
    struct pc_call_path *path = &tree->by_stack.at[stack];
    if (!path->to || path->from != parent) {
        struct pc_stack row = tree->profile->stacks.at[stack];
        uint32_t caller = follow_chain(tree, parent, row.callers);
        *path = (struct pc_call_path){.from = parent, .to = pc_call_tree_frame(tree, caller, row.leaf)};
    }
    return path->to;
}
