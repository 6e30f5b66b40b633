// Names, lines and inlined calls from a Breakpad symbol file (.sym), as dump_syms writes it and crash
// services keep it.
//
// It is text, with a record on each line. Addresses are in hex, and count from where the module was loaded:
//
//     MODULE Linux arm64 6EDC6ACDB282125843FD59DA9C81BD830 libapp.so
//     INFO CODE_ID CD6ADC6E82B2581243FD59DA9C81BD83A1B2C3D4
//     FILE 0 /src/app.cpp
//     INLINE_ORIGIN 0 helper(int)
//     FUNC 1130 28 0 work()           address, size, bytes of parameters, name
//     INLINE 0 12 0 0 1138 c          depth, the call's line and file, origin, then addresses and sizes
//     1130 8 11 0                     address, size, line, file
//     PUBLIC 1160 0 exported          a symbol without debug information
//
// A pc_breakpad is for one thread at a time. A line that is no sound record is noted, and costs its function
// its lines.
#pragma once

#include "core/symbols/binary/byte_range.h"
#include "core/symbols/dwarf/source_frame.h"

/** The build id of the binary that a file describes, from the file's first lines, in lower-case hex. NULL if
 * it is no symbol file. Without INFO CODE_ID it is only the id's first 16 bytes, and `is_whole_out` is false.
 */
const char *pc_breakpad_build_id(struct pc_arena *arena, struct pc_bytes head, bool *is_whole_out);

struct pc_breakpad;

/** Reads the whole file. NULL if it is no symbol file, or too large for the budget. */
struct pc_breakpad *pc_breakpad_create(struct pc_context *ctx, struct pc_byte_range file);
void pc_breakpad_destroy(struct pc_breakpad *breakpad);

/** The number of the first line that was no sound record, or 0. */
uint64_t pc_breakpad_damaged_line(const struct pc_breakpad *breakpad);
/** The range around all code that the file knows of, if there is any. */
bool pc_breakpad_code_range(const struct pc_breakpad *breakpad, uint64_t *start_out, uint64_t *end_out);

/** The function that holds an address, if there is one. Its name lasts as long as the pc_breakpad. */
bool pc_breakpad_function(struct pc_breakpad *breakpad, uint64_t address, const char **name_out,
                          uint64_t *start_out, uint64_t *size_out);
/** Gives the frames at an address, and returns how many. The format has no start lines. */
size_t pc_breakpad_frames(struct pc_breakpad *breakpad, uint64_t address,
                          struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]);
