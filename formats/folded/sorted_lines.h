// Collects folded lines, merges equal ones, and writes them in the order of their bytes.
//
// Lines are long and share long prefixes, so sorting them as strings would be slow and take much memory.
// They are kept as paths in a call tree instead, and only the children of each node are sorted:
//
//     main; ─┬─ draw 5
//            ├─ parse 7
//            └─ parse; ── lex 2
//
// A node that ends a line and also has callees is sorted twice, since " " comes before ";".
#pragma once

#include "core/base/strings.h"
#include "core/io/sink.h"
#include "core/view/call_tree.h"

struct pc_sorted_lines {
    struct pc_arena *arena;
    struct pc_strings names;  // The caller interns them here. None may hold a semicolon.
    struct pc_call_tree tree; // The caller adds the paths. Its keys are names.
    pc_u64_vec counts;        // By node: 1 more than the count of the line that ends there, or 0.
};

void pc_sorted_lines_init(struct pc_sorted_lines *lines, const struct pc_profile *profile,
                          struct pc_arena *arena, pc_call_tree_expander *expand);
/** Adds to the count of the line that ends at this node. */
void pc_sorted_lines_add(struct pc_sorted_lines *lines, uint32_t node, uint64_t count);
/** A line that would pass for a comment begins with "_" in place of its mark. */
void pc_sorted_lines_write(struct pc_sorted_lines *lines, struct pc_sink *sink);
