// Parses single lines of `perf script` text, without regard to their neighbours. Results point into the line.
//
// `perf script -F` switches fields on and off, but never reorders them. perf_sample__fprintf_start and
// process_event in perf's builtin-script.c print the header, and sample__fprintf_callchain in
// util/evsel_fprintf.c the frames.
#pragma once

#include "core/model/recording.h"

struct pc_script_header {
    struct pc_bytes comm;
    struct pc_bytes event; // Empty if it was not printed.
    struct pc_bytes
        rest; // What follows the event, with the blanks before it. In side band, from "PERF_RECORD_" on.
    int32_t pid, tid, cpu; // PC_NO_ID if unknown.
    uint64_t time_ns, period;
    bool has_time, has_period;
    bool is_side_band; // A PERF_RECORD_ line, and no sample.
};

struct pc_script_frame {
    uint64_t address;
    struct pc_bytes function, module; // Empty if unknown.
    uint32_t symbol_offset;
    bool has_symbol;        // Even if that is "[unknown]".
    bool has_symbol_offset; // Even if that is 0, or garbage.
    bool ends_in_module;    // Even if that is "[unknown]" or "inlined".
    bool inlined;
};

/** What `-F +srcline` prints under a frame. */
struct pc_script_source {
    struct pc_bytes file; // Empty if unknown.
    uint32_t line;
    bool inlined;
};

/** Whether the line is one of those that perf prints on purpose, but that say nothing of a sample. */
bool pc_script_is_ignored(struct pc_bytes line);
/** Whether a header with this token, and a colon after it, would be a sample of that event. */
bool pc_script_is_event_name(struct pc_bytes name);
bool pc_script_parse_header(struct pc_bytes line, struct pc_script_header *out);
/** A line of a call chain. */
bool pc_script_parse_frame(struct pc_bytes line, struct pc_script_frame *out);
bool pc_script_parse_source(struct pc_bytes line, struct pc_script_source *out);
/** Finds the frame of a sample without a call chain in a header's `rest`, and leaves in `rest` what
 *  stands before it. */
bool pc_script_take_frame(struct pc_bytes *rest, struct pc_script_frame *out);
/** The tracepoint's fields in what is left of `rest`; empty if it holds something else. */
struct pc_bytes pc_script_payload(struct pc_bytes rest);
