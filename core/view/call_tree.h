// Stacks as a prefix tree, for the viewers that want one.
//
// A node is a path from the root, and is known by its parent and a key. The writer says which keys a frame
// has: one for its function, say, and one for each inlined call. The stacks [main f] and [main g] give the
// nodes main, main/f and main/g. The end of each chain and stack is cached, so each is walked only once.
//
// A large tree does not fit the CPU's cache, and each step down waits for the one before. So paths are best
// followed in groups, which go down side by side.
#pragma once

#include "core/model/profile.h"

struct pc_call_node {
    uint32_t parent; // Always an earlier node.
    uint32_t key;
};

/** Where a chain or stack led when it was last followed. */
struct pc_call_path {
    uint32_t from, to;
};

struct pc_call_tree;

/** Appends the frame's keys to `keys`, in the tree's arena, the outermost first. Called once a frame. */
typedef void pc_call_tree_expander(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys);

/** Embedded in a writer's own struct; see PC_OUTER. */
struct pc_call_tree {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    pc_call_tree_expander *expand;

    PC_VEC(struct pc_call_node) nodes; // Node 0 is the root, which is also what a failure gives.
    struct pc_index branches;          // Has the nodes that do not directly follow their parent.
    pc_u32_vec by_frame, key_lists;    // See keys_of().
    pc_u32_vec keys_of_walks;
    PC_VEC(struct pc_call_path) by_chain, by_stack;
};

void pc_call_tree_init(struct pc_call_tree *tree, const struct pc_profile *profile, struct pc_arena *arena,
                       pc_call_tree_expander *expand);

/** Expands every frame of the profile, used or not. In the order of their rows that is far quicker. */
void pc_call_tree_expand_all(struct pc_call_tree *tree);

/* Each of these finds or adds a path below a node, and returns its end. */
uint32_t pc_call_tree_child(struct pc_call_tree *tree, uint32_t parent, uint32_t key);
uint32_t pc_call_tree_frame(struct pc_call_tree *tree, uint32_t parent, uint32_t frame);
uint32_t pc_call_tree_stack(struct pc_call_tree *tree, uint32_t parent, uint32_t stack);

/** The same for up to PC_GROUP_ROWS stacks. Each of `nodes` is a parent, and is replaced by the end. */
void pc_call_tree_stacks(struct pc_call_tree *tree, uint32_t *nodes, const uint32_t *stacks, size_t count);
