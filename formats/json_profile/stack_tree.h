// Turns the nodes of a file's call tree into stacks of the profile.
//
// All three formats come down to nodes that have a frame and a caller. The file says which, so a node may
// refer to what is not there, or be its own ancestor. A stack is made when a sample first needs it, by
// walking to the root. A walk that fails marks every node on its way, so no bad path is walked twice.
#pragma once

#include "formats/json_profile/document.h"

/** What a reader knows of a node. */
struct pc_tree_node {
    int64_t caller;  // A node; PC_JSON_NONE at a root.
    uint32_t frame;  // Of the profile; 0 for a node that only holds others.
    bool is_inlined; // Into the caller's frame.
};

/** Embedded in a reader's own struct; see PC_OUTER. */
struct pc_stack_tree {
    struct pc_json_document *document;
    /** False if the node refers to what is not there. `is_leaf` is false if it is asked about as a caller. */
    bool (*describe)(struct pc_stack_tree *tree, size_t node, bool is_leaf, struct pc_tree_node *out);
    PC_VEC(struct pc_tree_state) nodes;
    pc_u32_vec path, frames;
};

void pc_stack_tree_init(struct pc_stack_tree *tree, struct pc_json_document *document,
                        bool (*describe)(struct pc_stack_tree *, size_t, bool, struct pc_tree_node *));
/** Forgets all nodes, and has `count` new ones. */
void pc_stack_tree_reset(struct pc_stack_tree *tree, size_t count);
/** False if there is no such node, or its path to a root is broken. */
bool pc_stack_tree_stack(struct pc_stack_tree *tree, int64_t node, uint32_t *stack_out);
