// Makes a symbol table from the offsets of a file that samples have touched.
//
// Each offset knows its name, and how far its symbol reached in the source. Neighbours with one name are
// joined, and a symbol is cut short where it would cover an offset that has another name, or none.
#pragma once

#include "core/model/job.h"

/** An offset that some frame has, and the symbol around it. */
struct pc_sampled_offset {
    uint64_t offset;
    uint32_t name;          // String; 0 if the frame has none, and must get none.
    uint32_t before, after; // How far the symbol reaches.
};

struct pc_placed_symbol {
    uint64_t offset;
    uint32_t size;
    struct pc_bytes name; // Has no NUL, and is not empty.
};

typedef PC_VEC(struct pc_sampled_offset) pc_sampled_offset_vec;
typedef PC_VEC(struct pc_placed_symbol) pc_placed_symbol_vec;

/** Sorts `all`, of which no two are equal, and replaces the content of `out` with the symbols in order.
 *  With `each_offset`, every offset that has a name is a symbol of its own. */
void pc_symbols_of_offsets(const struct pc_job *job, struct pc_arena *arena, pc_sampled_offset_vec *all,
                           bool each_offset, pc_placed_symbol_vec *out);
