// A symbolizer on its own, over a recording that the test fills in. The input is "perf.data" in the test's
// scratch folder, and --symfs is "symfs" there unless the test clears it.
#pragma once

#include "core/symbols/symbolizer.h"
#include "tests/support/binary_builder.h"

#define FIXTURE_START UINT64_C(0x7f0000001000)
enum { FIXTURE_PID = 77 };

struct symbols_fixture {
    struct pc_options options; // May be changed before the first mapping is added.
    struct pc_surroundings surroundings;
    struct pc_context ctx;
    struct pc_job job;
    struct pc_recording recording;
    struct pc_binary_cache *binaries;
    struct pc_symbolizer *symbolizer;
    uint32_t frame_flags;  // Of the frames that are named.
    struct pc_frame frame; // The last that was named.
};

struct symbols_fixture *symbols_fixture_create(void);
/** Goes on to another input with the same recording, and keeps the binaries. */
void symbols_fixture_next_input(struct symbols_fixture *fixture);
/** Also checks that all memory was given back. */
void symbols_fixture_destroy(struct symbols_fixture *fixture);

/** Writes a file in the scratch folder, and returns its path. */
const char *symbols_fixture_write(const char *relative, struct pc_bytes content);
/** Gives one --symdir, in the scratch folder. */
void symbols_fixture_add_symdir(struct symbols_fixture *fixture, const char *relative);
/** Waits until the files that were just written are old enough for the cache to keep them. */
void symbols_fixture_let_files_settle(void);
/** A test_elf() with one function of 16 bytes at its start, or with no symbols if that is NULL. */
struct pc_bytes symbols_fixture_library(enum test_elf_kind kind, const char *build_id, const char *function);

/** Adds a mapping to the process FIXTURE_PID. */
uint32_t symbols_fixture_add(struct symbols_fixture *fixture, struct pc_map_event map);
/** The event that symbols_fixture_map() adds. */
struct pc_map_event symbols_fixture_text(const char *path, const char *build_id);
/** Maps the .text of a test_elf() at FIXTURE_START. `build_id` is the bytes themselves, or NULL. */
uint32_t symbols_fixture_map(struct symbols_fixture *fixture, const char *path, const char *build_id);
/** The function at an address, or "?". */
const char *symbols_fixture_name(struct symbols_fixture *fixture, uint32_t mapping, uint64_t address);
/** Maps a file, and gives the function at its start. */
const char *symbols_fixture_first_name(struct symbols_fixture *fixture, const char *path,
                                       const char *build_id);
/** A line for each module without names, "path: reason: advice", and for each note. */
const char *symbols_fixture_report(struct symbols_fixture *fixture);
