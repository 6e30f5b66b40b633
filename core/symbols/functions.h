// From a symbol's name to a function of the profile. Each name is demangled once.
#pragma once

#include "core/model/stream.h"
#include "core/symbols/binary/binary.h"

/** Ready for use once the first three fields are set, and the arena of `text`, and the rest is zero. */
struct pc_functions {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_quirks *quirks;

    struct pc_buffer text;
    struct pc_map by_name; // By its address; the index of a row.
    PC_VEC(struct pc_named) named;
    struct pc_map files;    // By the addresses of the name and folder.
    struct pc_map by_place; // By address and binary; the index of a row.
    PC_VEC(struct pc_located) located;
};

/** Sets the frame's function, its range and, for a script, its line. */
void pc_functions_name(struct pc_functions *functions, const struct pc_symbol_match *match, bool is_script,
                       struct pc_frame *frame);
/** Adds file, line and inlined calls to the frame, and a function if it has none. `binary_id` is any number
 *  that stands for `dwarf`. */
void pc_functions_locate(struct pc_functions *functions, struct pc_dwarf *dwarf, uint32_t binary_id,
                         uint64_t vaddr, struct pc_frame *frame);
