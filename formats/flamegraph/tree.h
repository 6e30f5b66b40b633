// The call tree as the page holds it, with its functions and modules.
//
// A node is a site on a path, and a site is a line of a function, so the page can tell hot lines. Nodes are
// written in preorder, each as two numbers: how many levels it lies above a child of the node before it, and
// which callee of its parent's site it is. That is n for the nth that has been seen there, or 0 for a new
// one, whose site is then the next of a third column. A function calls few others, so a node takes a few
// bits.
#pragma once

#include "core/aggregate/compared.h"
#include "core/io/sink.h"
#include "core/view/call_tree.h"

struct pc_page_function {
    struct pc_identity identity;
    uint32_t row; // Of the identities.
};

struct pc_page_site {
    uint32_t function, line;
};

struct pc_page_tree {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_comparison *comparison;
    struct pc_identities own_identities; // Unless there is a comparison, which has them.
    struct pc_call_tree calls;           // Keys are sites.
    /* Row 0 of each is the root's. */
    PC_VEC(struct pc_page_function) functions;
    PC_VEC(struct pc_page_site) sites;
    struct pc_map function_ids, site_ids;
    uint32_t no_stack_frame;
};

/** With a comparison, the functions are those of its table. */
void pc_page_tree_init(struct pc_page_tree *tree, struct pc_job *job, struct pc_arena *arena,
                       const struct pc_comparison *comparison);
/** Finds or adds the node at which the stack ends. */
uint32_t pc_page_tree_node(struct pc_page_tree *tree, uint32_t stack);
/** Once all stacks have been added: writes the members "tree", "sites", "functions", "modules" and "files".
 *  Returns the number that each node has in the page, or NULL after a failure. */
const uint32_t *pc_page_tree_write(struct pc_page_tree *tree, struct pc_json *json, struct pc_sink *sink);
