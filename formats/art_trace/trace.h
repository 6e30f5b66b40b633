// A method trace that is being read: what its header says, and where its content goes.
#pragma once

#include "formats/art_trace/replay.h"

enum { PC_ART_HEADER_BYTES = 32 };

struct pc_art_trace {
    struct pc_source *source;
    unsigned version;
    bool is_streaming; // Names come between the records, and the text after them.
    bool has_two_clocks;
    uint64_t records_offset;
    uint64_t start_ns;
    size_t record_bytes;       // Up to version 3.
    uint64_t ticks_per_second; // From version 4 on; 0 if the file has nanoseconds.

    struct pc_art_tables tables;
    struct pc_art_replay replay;
};

/** The first pass takes the names and reports damage to the layout, and the second steps over both. */
static inline bool pc_art_is_first_pass(const struct pc_art_trace *trace) {
    return !trace->replay.makes_samples;
}

/** At the source's offset. Returns false. */
static inline bool pc_art_damaged(const struct pc_art_trace *trace, const char *what) {
    if (pc_art_is_first_pass(trace))
        pc_report_damage(trace->tables.job->report, trace->source->ctx, trace->source->offset, "%s", what);
    return false;
}

/** Looks for the text that ends the trace, from the source's offset on, and reads it in the first pass. */
static inline void pc_art_read_closing_text(struct pc_art_trace *trace) {
    if (pc_art_is_first_pass(trace) &&
        !(pc_source_find(trace->source, "*version\n") && pc_art_read_text(&trace->tables, trace->source)))
        pc_art_damaged(trace, "the trace lacks its closing text; the app may have died, or the file was cut");
}
