// The tables of a pprof file. Only what samples use is written, numbered in order of first use.
#pragma once

#include "core/model/format.h"

/** A dense numbering, from 1, of some of a table's rows. */
struct pc_numbering {
    pc_u32_vec number_of; // By row; 0 if it has none yet.
    pc_u32_vec rows;      // By number, less 1.
};

/** Ready once `profile`, `arena` and `sink` are set. */
struct pc_pprof_tables {
    struct pc_profile *profile;
    struct pc_arena *arena;
    struct pc_sink *sink;
    struct pc_numbering strings, locations, functions, mappings;
};

uint32_t pc_numbering_add(struct pc_arena *arena, struct pc_numbering *numbering, uint32_t row);

/** Row 0 has number 0. */
static inline uint32_t pc_number_of(struct pc_arena *arena, struct pc_numbering *numbering, uint32_t row) {
    uint32_t number = row < numbering->number_of.count ? numbering->number_of.at[row] : 0;
    return number ? number : pc_numbering_add(arena, numbering, row);
}

static inline int64_t pc_pprof_string(struct pc_pprof_tables *tables, uint32_t string) {
    return pc_number_of(tables->arena, &tables->strings, string);
}

static inline int64_t pc_pprof_text(struct pc_pprof_tables *tables, struct pc_bytes text) {
    return pc_pprof_string(tables, pc_profile_own_string(tables->profile, text));
}

/** The locations that have been numbered, all that they refer to, and last the strings. */
void pc_pprof_write_tables(struct pc_pprof_tables *tables);
