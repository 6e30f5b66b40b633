// What is kept of a Firefox profile's text, in either form and any version.
//
// Tables have moved from the threads into "shared" over the versions, and columns have been replaced. Nothing
// here looks at a version: all known columns are loaded wherever they are, and those that the file lacks are
// empty. Markers and counters are skipped.
#pragma once

#include "formats/firefox/read/table.h"
#include "formats/json_profile/own_track.h"

/** Most strings are of markers, so one goes into the profile only when a frame needs it. */
struct pc_firefox_text {
    struct pc_bytes bytes; // `data` is NULL if it is no string.
    uint32_t string;       // Of the profile.
    uint32_t frame;        // Gecko: what it says as a location.
};

/** Those of one thread, or the shared ones. */
struct pc_firefox_tables {
    PC_VEC(struct pc_firefox_text) strings;
    struct {
        pc_json_integers frame, prefix, prefix_offset;
    } stacks;
    struct {
        pc_json_integers location; // Gecko's.
        pc_json_integers func, address, inline_depth, lib, line, column, category;
    } frames;
    struct {
        pc_json_integers name, resource, file_name, source, line;
    } functions;
    pc_json_integers resource_libs, source_files;
};

struct pc_firefox_lib {
    uint32_t path, build_id;     // Strings of the profile.
    uint32_t breakpad_build_id;  // Likewise: the 16 bytes of the build id that the Breakpad id holds.
    uint64_t start, end, offset; // Gecko's.
};

struct pc_firefox_thread {
    uint64_t offset;
    struct pc_thread ids;
    bool repeats_tid; // It is written as "11.1".
    bool is_whole;    // Its object was closed.
    bool has_samples; // Their table was there, and closed.
    struct pc_firefox_tables tables;
    pc_json_integers stacks, times_ns, deltas_ns;
    struct pc_firefox_weights weights;
    struct pc_own_track own;
};

/** The whole profile, or in Gecko's form one of the child processes within it. */
struct pc_firefox_process {
    PC_VEC(struct pc_firefox_lib) libs;
    PC_VEC(struct pc_firefox_thread) threads;
    struct pc_firefox_tables shared;
    int64_t interval_ns, start_ns; // Or PC_JSON_NONE. `start_ns` counts from 1970.
};

struct pc_firefox_content {
    PC_VEC(struct pc_firefox_process) processes; // The outermost is the last.
    bool has_meta, has_threads;
    bool is_own;
    bool is_presymbolicated;
    uint32_t main_event;  // String of the profile, in a file of our own.
    uint64_t allocations; // How many tables of them were skipped.
};
