// Turns what a lookup found into rows of the profile: functions, with their files, lines and inlined calls.
//
// Many addresses lie in one function, and many processes map one binary. So each name is demangled once, and
// the lines of each address in a binary are interned once. A name is known by its address in memory, which
// never changes.
#pragma once

#include "core/model/stream.h"
#include "core/symbols/binary/table.h"
#include "core/symbols/dwarf/source_frame.h"

struct pc_functions {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_quirks *quirks;

    struct pc_buffer text;
    struct pc_map by_name; // By its address and form: the function, or for a script the index of a row.
    PC_VEC(struct pc_named) scripts;
    struct pc_map files;    // By the addresses of the name and folder.
    struct pc_map by_place; // By address and binary; the index of a row.
    PC_VEC(struct pc_located) located;
};

void pc_functions_init(struct pc_functions *functions, struct pc_job *job, struct pc_arena *arena,
                       const struct pc_quirks *quirks);

/** Starts to load into the CPU's cache what it takes to find this symbol's function. */
static inline void pc_functions_prefetch(const struct pc_functions *functions, const char *name) {
    __builtin_prefetch(name);
    pc_map_prefetch(&functions->by_name, (uintptr_t)name, PC_NAME_LINKAGE);
}

/** Sets the frame's function, its range and, for a script, its line. */
void pc_functions_name(struct pc_functions *functions, const struct pc_symbol_match *match, bool is_script,
                       struct pc_frame *frame);

/** An address in a binary. `binary` is any number that stands for that. */
struct pc_code_place {
    uint32_t binary;
    uint64_t vaddr;
};

/** If the lines of the place are known, adds them to the frame and returns true. */
bool pc_functions_recall_lines(struct pc_functions *functions, struct pc_code_place place,
                               struct pc_frame *frame);
/** Adds file, line and inlined calls to the frame, and a function if it has none. `place` may be NULL. */
void pc_functions_add_lines(struct pc_functions *functions, const struct pc_code_place *place,
                            const struct pc_source_frame *sources, size_t count, struct pc_frame *frame);
