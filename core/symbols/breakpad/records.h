// The records of a Breakpad symbol file, parsed line by line into tables. breakpad.h shows the format.
#pragma once

#include "core/base/hash.h"
#include "core/symbols/dwarf/range_map.h"

/** A FUNC or a PUBLIC. */
struct pc_breakpad_function {
    uint64_t start, size; // A PUBLIC has no size of its own.
    const char *name;     // NULL if unknown.
    uint32_t first_span, span_count;
    bool is_public;
    bool damaged;                 // Some of its spans may be missing.
    const struct pc_keyed *index; // Of its spans by level and offset, once it was looked into.
};

/** A line record, or one range of an INLINE record. */
struct pc_breakpad_span {
    uint32_t offset, size; // From the function's start.
    uint32_t level;        // 0 for a line record, else 1 + the depth.
    uint32_t line, file;   // For an inlined call, those of the call.
    uint32_t origin;
};

enum pc_breakpad_list { PC_BREAKPAD_FILES, PC_BREAKPAD_ORIGINS };

struct pc_breakpad_records {
    struct pc_arena *arena;
    bool is_arm;      // So a PUBLIC may have the lowest bit set for Thumb code.
    bool in_function; // Spans belong to the last function.
    bool too_large;
    PC_VEC(struct pc_breakpad_function) functions;
    PC_VEC(struct pc_breakpad_span) spans;
    pc_ranked_ranges
        unwind_ranges; // Of STACK CFI INIT, which the linker's functions have whether named or not.
    PC_VEC(const char *) names;
    struct pc_map names_by_number; // With a pc_breakpad_list, to 1 + the index in `names`.
};

/** False if `first_line` is no MODULE record. */
bool pc_breakpad_records_init(struct pc_breakpad_records *records, struct pc_arena *arena,
                              struct pc_bytes first_line);
/** Adds a line's record. Returns false if it is not sound; `is_whole` is false if it may have been cut short.
 */
bool pc_breakpad_add_record(struct pc_breakpad_records *records, struct pc_bytes line, bool is_whole);
/** The name of a FILE or an INLINE_ORIGIN, or NULL. */
const char *pc_breakpad_name(const struct pc_breakpad_records *records, enum pc_breakpad_list list,
                             uint32_t number);

/** Takes a word, and the spaces after it, off the front of `rest`. */
struct pc_bytes pc_breakpad_word(struct pc_bytes *rest);
