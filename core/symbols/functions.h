// Turns what a lookup found into rows of the profile: functions, with their files, lines and inlined calls.
//
// Many addresses lie in one function, so each name is demangled once. A name is known by its address in
// memory, which never changes.
#pragma once

#include "core/model/stream.h"
#include "core/symbols/binary/table.h"
#include "core/symbols/dwarf/source_frame.h"

struct pc_named {
    uint32_t function, line, column;
};

struct pc_functions {
    const struct pc_job *job;
    struct pc_profile *profile; // That gets the rows. It need not be the job's.
    struct pc_arena *arena;
    const struct pc_quirks *quirks;

    struct pc_buffer text;
    struct pc_map by_name; // By its address and form: the function, or for a script the index of a row.
    PC_VEC(struct pc_named) scripts;
    struct pc_map files; // By the addresses of the name and folder.
};

void pc_functions_init(struct pc_functions *functions, const struct pc_job *job, struct pc_profile *profile,
                       struct pc_arena *arena, const struct pc_quirks *quirks);

/** Sets the frame's function, its range and, for a script, its line. */
void pc_functions_name(struct pc_functions *functions, const struct pc_symbol_match *match, bool is_script,
                       struct pc_frame *frame);
/** Adds file, line and inlined calls to the frame, and a function if it has none. */
void pc_functions_add_lines(struct pc_functions *functions, const struct pc_source_frame *sources,
                            size_t count, struct pc_frame *frame);
