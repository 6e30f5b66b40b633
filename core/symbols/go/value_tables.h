// Go's "pc-value" tables, each of which gives a number for every address of a function: its line, its file,
// or the inlined call that it is in.
//
// A table is pairs of varints: a change of the value, which begins at -1, and how far the new value holds. It
// can only be read from its start, so each is decoded once, on first use. Functions with equal tables share
// one.
#pragma once

#include "core/base/hash.h"
#include "core/symbols/go/module_data.h"

struct pc_go_value_table {
    uint32_t first_run, run_count;
};

struct pc_go_run {
    uint32_t end; // From the function's start.
    int32_t value;
};

struct pc_go_value_tables {
    struct pc_arena *arena;
    struct pc_bytes pctab;
    uint8_t instruction_bytes;
    uint64_t bytes_allowed; // Tables that overlap must not make the work quadratic.
    PC_VEC(struct pc_go_run) runs;
    PC_VEC(struct pc_go_value_table) tables;
    struct pc_map by_offset; // To 1 + the index of a table.
};

void pc_go_value_tables_init(struct pc_go_value_tables *all, struct pc_arena *arena,
                             const struct pc_go_module *module);

/** The table at an offset in pctab. It has no runs if the offset is 0, or if it is damaged or too large. */
struct pc_go_value_table pc_go_value_table(struct pc_go_value_tables *all, uint32_t offset);
/** How many bytes of code the table covers. */
uint32_t pc_go_covered_bytes(const struct pc_go_value_tables *all, struct pc_go_value_table table);
/** The value at an offset from the function's start, or -1. */
int32_t pc_go_value(const struct pc_go_value_tables *all, struct pc_go_value_table table, uint64_t offset);
