// Reads what perf says about its events and the machine, and names the events.
//
// A file has this in features. In pipe mode it comes in records of perf's own, in any order and at any time,
// so the events are named again whenever something has changed.
#pragma once

#include "formats/perfdata/read/reader.h"

/** All zero is an empty one. */
struct pc_perf_metadata {
    PC_VEC(struct pc_perf_event_names) names; // By attr.
    PC_VEC(const char *) type_names;          // Of tracepoints, from before there was tracing data.
    struct pc_map type_name_rows;
    bool changed; // Since the attrs were published.
};

void pc_perf_read_features(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata);
/** Takes in a record that is metadata; returns false for any other. */
bool pc_perf_read_metadata(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata,
                           const struct pc_record *record);
/** Names the attrs as perf 6.1 does, and publishes them. */
void pc_perf_name_events(struct pc_perfdata_reader *reader, struct pc_perf_metadata *metadata);
