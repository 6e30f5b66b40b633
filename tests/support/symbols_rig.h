// A symbolizer on its own, over a recording that the test fills in. The input is "perf.data" in the test's
// scratch folder, and --symfs is "symfs" there unless the test clears it.
#pragma once

#include "core/symbols/symbolizer.h"
#include "tests/support/binary_builder.h"

#define RIG_START UINT64_C(0x7f0000001000)
enum { RIG_PID = 77 };

struct symbols_rig {
    struct pc_context ctx; // Its options may be changed before the first name is asked for.
    struct pc_job job;
    struct pc_recording recording;
    struct pc_binaries *binaries;
    struct pc_symbolizer *symbolizer;
    struct pc_frame frame; // The last that was named.
};

struct symbols_rig *symbols_rig_create(void);
/** Goes on to another input with the same recording, and keeps the binaries. */
void symbols_rig_next_input(struct symbols_rig *rig);
/** Also checks that all memory was given back. */
void symbols_rig_destroy(struct symbols_rig *rig);

/** Writes a file in the scratch folder, and returns its path. */
const char *symbols_rig_write(const char *relative, struct pc_bytes content);
/** Maps the .text of a test_elf() at RIG_START. `build_id` is the bytes themselves, or NULL. */
uint32_t symbols_rig_map(struct symbols_rig *rig, const char *path, const char *build_id);
/** The function at an address, or "?". */
const char *symbols_rig_name(struct symbols_rig *rig, uint32_t mapping, uint64_t address);
/** A line for each module without names, "path: reason: advice", and for each note. */
const char *symbols_rig_report(struct symbols_rig *rig);
