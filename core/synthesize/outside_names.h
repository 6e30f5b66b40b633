// The function names that a copy of a recording has to take along.
//
// A recording may owe its names to files outside it: binaries, kallsyms, JIT maps. A copy is made to be kept
// or passed on, so the recording is read once before it is copied, which leaves all its frames in the
// profile. Here the frames are grouped by where their names belong, and each group becomes a symbol table.
// Unlike in a translation, no path or address can change, since the records stay as they are.
#pragma once

#include "core/synthesize/symbols.h"

enum pc_outside_kind {
    PC_OUTSIDE_FILE,      // One module.
    PC_OUTSIDE_KERNEL,    // The kernel, under all its names.
    PC_OUTSIDE_GENERATED, // All the generated code of one process.
};

struct pc_outside_group {
    enum pc_outside_kind kind;
    struct pc_bytes path;
    int32_t pid;      // For generated code.
    uint32_t mapping; // That of one of its named frames.
    uint64_t named;   // How many frames have a name from outside, and are still to be stored.
    pc_u32_vec frames;
};

struct pc_outside_names {
    struct pc_job *job;
    struct pc_arena *arena;
    bool demangled;                         // Else names are as in the symbol tables that they came from.
    PC_VEC(struct pc_outside_group) groups; // Each has a named frame.
    struct pc_map by_path;
    uint64_t ambiguous; // Addresses that had several names in turn.
};

void pc_outside_names_init(struct pc_outside_names *names, struct pc_job *job, struct pc_arena *arena,
                           bool demangled);
/** The group of the file or kernel at this path, if its names are still to be stored; else NULL. */
struct pc_outside_group *pc_outside_names_find(struct pc_outside_names *names, struct pc_bytes path);
/** Replaces the content of `out` with the group's symbols, at the addresses that `rule` and `bias` give, and
 *  counts the group as stored. */
void pc_outside_names_take(struct pc_outside_names *names, struct pc_outside_group *group,
                           enum pc_symbol_rule rule, uint64_t bias, pc_placed_symbol_vec *out);
/** Merges in the symbols that the recording stores for the same file. */
void pc_outside_names_merge(struct pc_arena *arena, const struct pc_symbol *stored, size_t count,
                            pc_placed_symbol_vec *symbols);
/** Tells the report of the names that were not stored. */
void pc_outside_names_report(const struct pc_outside_names *names);
