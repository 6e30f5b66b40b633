// What the parts of the Firefox writer share. writer.c describes the format.
#pragma once

#include "core/io/json.h"
#include "core/view/call_tree.h"
#include "core/view/display.h"
#include "core/view/tracks.h"
#include "core/view/viewer.h"
#include "formats/firefox/firefox.h"

/** A row of the frame table: a frame of the profile, or one of the calls inlined into it. */
struct pc_firefox_frame {
    uint32_t frame;
    uint32_t shown; // Row n of the display is func n - 1.
    uint32_t real;  // The display's row of the function that it is inlined into, or else `shown`.
    uint32_t line;
    uint32_t inline_depth;
    uint32_t category;
    uint32_t off_cpu_copy; // The row plus one of its copy in the off-CPU category, once there is one.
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
    pc_u32_vec shown;         // The rows of the current frame.
    struct pc_call_tree tree; // Node n is row n - 1 of the stack table; keys are rows of `frames`.
    PC_VEC(struct pc_firefox_frame) frames;
    uint32_t *stack_rows;    // Beside the timeline.
    pc_u32_vec thread_nodes; // With a track for each CPU, the root that names a thread.
    struct pc_used strings, libs, symbols;
};
