// Folded lines as a prefix tree, which merges equal ones, and sorts them without comparing whole lines.
#pragma once

#include "core/base/strings.h"
#include "core/io/sink.h"

/** A piece of a line: "name;" or, at its end, "name count". Node 0 is the start of every line. */
struct pc_fold_node {
    uint32_t parent, sibling;
    uint32_t key; // Twice the name, plus 1 at the end of a line.
    union {
        struct {
            uint32_t first, others; // The others are a list, by `sibling`.
        } children;
        uint64_t count; // At the end of a line.
    };
};

/** Ready for use once `arena` is set and the rest is zero. */
struct pc_fold_tree {
    struct pc_arena *arena;
    struct pc_strings names; // None holds a semicolon.
    PC_VEC(struct pc_fold_node) nodes;
    struct pc_index index; // Of all but first children.
};

/** The node that goes on from `parent` with "name;". */
uint32_t pc_fold_tree_descend(struct pc_fold_tree *tree, uint32_t parent, uint32_t name);
/** Adds to the line that goes on from `parent` with "name count". */
void pc_fold_tree_add(struct pc_fold_tree *tree, uint32_t parent, uint32_t name, uint64_t count);
/** Writes the lines in the order of their bytes. */
void pc_fold_tree_write(struct pc_fold_tree *tree, struct pc_sink *sink);
