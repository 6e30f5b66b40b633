// Stacks as a prefix tree, for the viewers that want one. Each distinct chain is walked once.
#pragma once

#include "core/model/profile.h"

struct pc_call_node {
    uint32_t parent; // Always an earlier node.
    uint32_t key;
};

struct pc_call_keys {
    uint32_t first, end;
};

/** Where a chain or stack led when it was last followed. */
struct pc_call_path {
    uint32_t from, to;
};

/** Embedded in a writer's own struct. Ready for use once the first three are set and the rest is zero. */
struct pc_call_tree {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    /** Appends to `keys`, in `arena`, what a frame is shown as, the outermost first. Called once a frame. */
    void (*expand)(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys);

    PC_VEC(struct pc_call_node) nodes; // Node 0 is the root, which is also what a failure gives.
    struct pc_map branches;            // Has the nodes that do not directly follow their parent.
    pc_u32_vec keys;
    PC_VEC(struct pc_call_keys) by_frame;
    PC_VEC(struct pc_call_path) by_chain, by_stack;
};

/* Each of these finds or adds a path below a node, and returns its end. */
uint32_t pc_call_tree_child(struct pc_call_tree *tree, uint32_t parent, uint32_t key);
uint32_t pc_call_tree_frame(struct pc_call_tree *tree, uint32_t parent, uint32_t frame);
uint32_t pc_call_tree_stack(struct pc_call_tree *tree, uint32_t parent, uint32_t stack);
