// The Firefox Profiler's processed format, version 60: the first in which all threads share their tables,
// and one that Perfetto reads too. The threads are written first, and then the tables that they used.
#pragma once

#include "core/io/json.h"
#include "core/model/display.h"
#include "core/view/call_tree.h"
#include "core/view/tracks.h"
#include "core/view/viewer.h"

enum { PC_FIREFOX_OFF_CPU = PC_CATEGORY_COUNT }; // A category, after those of the display.

/** A row of the frame table: a frame of the profile, or one of the calls inlined into it. */
struct pc_firefox_frame {
    uint32_t frame;
    uint32_t shown; // Row n of the display is func n - 1.
    uint32_t line;
    uint32_t inline_depth;
    uint32_t category;
    uint32_t waiting_twin; // The row plus one of its copy in the off-CPU category, once there is one.
};

struct pc_firefox_marker {
    size_t row;      // Of the timeline, or for a switch of the switches.
    uint64_t end_ns; // 0 for a tracepoint.
    size_t next;     // In its lane; 0 at the end.
};

struct pc_firefox_lane {
    size_t first_marker, last_marker;
    size_t open_switch; // The row plus one of the switch that began an interval.
    uint32_t tracks_written;
};

struct pc_firefox {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_profile *profile;
    struct pc_sink *sink;
    struct pc_json json;
    struct pc_buffer text;

    struct pc_tracks tracks;
    uint64_t interval_ns;
    struct pc_firefox_lane *lanes;
    PC_VEC(struct pc_firefox_marker) markers; // Row 0 is "none".

    struct pc_display display;
    struct pc_call_tree tree; // Node n is row n - 1 of the stack table; keys are rows of `frames`.
    PC_VEC(struct pc_firefox_frame) frames;
    pc_u32_vec thread_nodes; // With a track for each CPU, the root that names a thread.
    struct pc_used strings, libs, symbols;
};

/** A table is an object of equally long arrays. The statement after this writes value `i` of one. */
#define PC_FIREFOX_COLUMN(w, key, i, count) \
    for (size_t i = (pc_json_open(&(w)->json, key, '['), 0); \
         ((i) < (count) && pc_sink_step((w)->sink)) || (pc_json_close(&(w)->json, ']'), false); (i)++)

/* tables.c */
void pc_firefox_begin_table(struct pc_firefox *w, const char *key, size_t length);
/** A column in which each value is the same JSON text. */
void pc_firefox_constant_column(struct pc_firefox *w, const char *key, size_t count, const char *value);
/** Writes a string of the profile as its index. */
void pc_firefox_string(struct pc_firefox *w, uint32_t string);
void pc_firefox_write_tables(struct pc_firefox *w);

/* stacks.c */
void pc_firefox_expand_frame(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys);
/** The sample's row of the stack table. */
uint32_t pc_firefox_stack(struct pc_firefox *w, const struct pc_sample *sample);

/* markers.c */
void pc_firefox_find_markers(struct pc_firefox *w);
void pc_firefox_write_marker_schema(struct pc_firefox *w);
/** Lane 0 gives an empty table. */
void pc_firefox_write_markers(struct pc_firefox *w, uint32_t lane);

/* threads.c */
void pc_firefox_milliseconds(struct pc_firefox *w, const char *key, double nanoseconds);
void pc_firefox_write_threads(struct pc_firefox *w);
