// Collects folded lines, merges equal ones, and writes them in the order of their bytes.
//
// Lines are long and share long prefixes, so sorting them as strings would be slow and take much memory.
// They are kept as paths in a call tree instead, and only the children of each node are sorted:
//
//     main; ─┬─ draw 5
//            ├─ parse 7
//            └─ parse; ── lex 2
//
// A name that ends a line is another node than the same name with callees, since " " sorts before ";".
#pragma once

#include "core/base/strings.h"
#include "core/io/sink.h"
#include "core/view/call_tree.h"

struct pc_sorted_lines {
    struct pc_arena *arena;
    struct pc_strings names;  // The caller interns them here. None may hold a semicolon.
    struct pc_call_tree tree; // A key is twice a name, plus 1 at the end of a line.
    pc_u64_vec counts;        // By node, for those that end a line.
};

void pc_sorted_lines_init(struct pc_sorted_lines *lines, struct pc_arena *arena);

/** The node that continues `parent` with "name;". Node 0 is the start of every line. */
static inline uint32_t pc_sorted_lines_descend(struct pc_sorted_lines *lines, uint32_t parent,
                                               uint32_t name) {
    return pc_call_tree_child(&lines->tree, parent, name << 1);
}

/** Adds to the count of the line that continues `parent` with "name count". */
void pc_sorted_lines_add(struct pc_sorted_lines *lines, uint32_t parent, uint32_t name, uint64_t count);
void pc_sorted_lines_write(struct pc_sorted_lines *lines, struct pc_sink *sink);
