// perf's samples as events. One record may be several samples (a group read), or wait for the user part of
// its chain (a deferred unwind).
#pragma once

#include "formats/perfdata/read/reader.h"

struct pc_perf_held;

/** All zero but for `reader` at first. */
struct pc_perf_samples {
    struct pc_perfdata_reader *reader;
    struct pc_wire_sample wire; // The record that is being handed out.
    struct pc_event event;
    size_t next_value, value_count;

    PC_VEC(struct pc_perf_queue) queues; // Of held samples, for each thread.
    struct pc_map queue_rows;
    size_t queues_released;
    struct pc_perf_held *released, *current;
    uint64_t cookie;
    struct pc_buffer user_chain, joined;
};

/** Each of these three gives pc_perf_samples_next() more to hand out, and is only for when it has no more.
 *  The record has to stay valid until then. */
void pc_perf_samples_add(struct pc_perf_samples *samples, const struct pc_record *record);
void pc_perf_samples_add_user_chain(struct pc_perf_samples *samples, const struct pc_record *record);
/** At the end: releases some samples that are still held, or returns false. */
bool pc_perf_samples_release_rest(struct pc_perf_samples *samples);

bool pc_perf_samples_next(struct pc_perf_samples *samples, struct pc_event *out);
