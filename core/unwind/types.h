// What an unwind is given and how it can end, which the unwinder shares with its parts.
#pragma once

#include <stdint.h>

/** The sampled process's mappings, as they are now. */
struct pc_unwind_space {
    uint32_t (*find_mapping)(void *user, uint64_t address); // 0 if there is none.
    void *user;
    /** While this is the same, so is every answer of find_mapping: a key for caches. Never 0. */
    uint32_t generation;
    /** Called before and after each use of the symbolizer and the profile, if other threads have them too.
     * That is once for each mapping. Both may be NULL. */
    void (*lock)(void *user), (*unlock)(void *user);
};

enum pc_unwind_end {
    PC_UNWIND_COMPLETE,
    PC_UNWIND_DUMP_TOO_SHORT,
    PC_UNWIND_BINARY_MISSING,
    PC_UNWIND_NO_TABLES,
    PC_UNWIND_BAD_FRAME, // Garbage in the registers, the stack or the tables.
    PC_UNWIND_UNKNOWN_ARCH,
    PC_UNWIND_ENDS
};
