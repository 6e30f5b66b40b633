// Turns perf's sample records into events.
//
// A sample's stack may be put together from its call chain and a deferred user chain, or from the CPU's
// record of calls (LBR). One record is several samples if it holds the values of a group (`-e '{a,b}:S'`), so
// the events are pulled one at a time.
#pragma once

#include "formats/perfdata/read/reader.h"

struct pc_perf_samples {
    struct pc_perfdata_reader *reader;
    struct pc_wire_sample wire; // The record that is being handed out.
    uint32_t gaps_before;       // As in pc_record.
    struct pc_event event;
    size_t next_value, value_count;
    struct pc_buffer joined; // A chain that was put together.
};

void pc_perf_samples_init(struct pc_perf_samples *samples, struct pc_perfdata_reader *reader);

/* The next two are only for when pc_perf_samples_next() has nothing more to give. */

/** Parses a sample record into `wire`. False if it belongs to no event, which is counted. */
bool pc_perf_samples_parse(struct pc_perf_samples *samples, const struct pc_record *record);
/** Prepares the events of the record that was just parsed, which has to stay valid until they are pulled. Its
 *  `payload` is its deferred user chain, if it has one. */
void pc_perf_samples_begin(struct pc_perf_samples *samples, const struct pc_record *record);

bool pc_perf_samples_next(struct pc_perf_samples *samples, struct pc_event *out);
