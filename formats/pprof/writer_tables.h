// The tables of a pprof file: locations, mappings, functions and strings.
//
// The profile's own tables may hold rows that no sample uses. So a row gets its number in the file when it is
// first referred to, and each table is written after all that refers to it.
#pragma once

#include "core/model/format.h"

/** A dense numbering, from 1, of some of a table's rows. */
struct pc_pprof_numbering {
    pc_u32_vec number_of; // By row; 0 if it has none yet.
    pc_u32_vec rows;      // By number, less 1.
};

struct pc_pprof_output {
    struct pc_job *job;
    struct pc_profile *profile;
    struct pc_arena *arena;
    struct pc_sink *sink;
    struct pc_pprof_numbering strings, locations, functions, mappings;
};

void pc_pprof_output_init(struct pc_pprof_output *output, struct pc_job *job, struct pc_arena *arena,
                          struct pc_sink *sink);

uint32_t pc_pprof_numbering_add(struct pc_arena *arena, struct pc_pprof_numbering *numbering, uint32_t row);

/** Row 0 has number 0. */
static inline uint32_t pc_number_of(struct pc_arena *arena, struct pc_pprof_numbering *numbering,
                                    uint32_t row) {
    uint32_t number = row < numbering->number_of.count ? numbering->number_of.at[row] : 0;
    return number ? number : pc_pprof_numbering_add(arena, numbering, row);
}

static inline int64_t pc_pprof_string_index(struct pc_pprof_output *tables, uint32_t string) {
    return pc_number_of(tables->arena, &tables->strings, string);
}

static inline int64_t pc_pprof_text_index(struct pc_pprof_output *tables, struct pc_bytes text) {
    return pc_pprof_string_index(tables, pc_profile_own_string(tables->profile, text));
}

/** The locations that have been numbered, all that they refer to, and last the strings. */
void pc_pprof_write_tables(struct pc_pprof_output *tables);
