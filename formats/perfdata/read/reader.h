// What the readers of perf, simpleperf and hiperf share.
//
// A dialect's reader embeds this struct. It opens the container, reads the features (features.h), names the
// events, and then turns each record into an event (events.h), with whatever its recorder means differently.
#pragma once

#include "formats/perfdata/read/doubts.h"
#include "formats/perfdata/read/fields.h"
#include "formats/perfdata/read/omissions.h"
#include "formats/perfdata/read/records.h"
#include "formats/perfdata/tracing.h"

/** The first member of a dialect's reader. */
struct pc_perfdata_reader {
    struct pc_arena arena;
    struct pc_recording_reader api;
    struct pc_job *job;
    struct pc_container *container;
    struct pc_records records;
    struct pc_recording recording;

    struct pc_tracing tracing;
    struct pc_buffer sound_parts[PC_FEATURE_BITS]; // See pc_perfdata_keep().
    PC_VEC(const char *) described_names;          // From EVENT_DESC, by attr; NULL where there is none.

    struct pc_buffer chain, regs, counters;   // What the latest event's views point to, if not the record.
    PC_VEC(struct pc_last_value) last_values; // Of counters; see pc_perfdata_counter_increase().
    struct pc_map last_value_rows;
    uint32_t gaps_before; // Of the record that gave the latest event.
    uint64_t samples_of_no_event;
    uint64_t samples_in_doubt;   // Their period or stack depends on records that are missing.
    struct pc_doubts *doubts;    // If not NULL, it learns which those are.
    uint64_t lost, lost_samples; // The sums of LOST and of LOST_SAMPLES records.
    struct pc_omissions omissions;
};

/** Makes a zeroed reader of `size` bytes, opens the container, and sets `api` but for `next`. */
struct pc_perfdata_reader *pc_perfdata_open(struct pc_job *job, struct pc_source *source,
                                            enum pc_dialect dialect, size_t size);
/** Returns the reader's `api`, or closes it and returns NULL if the context has failed. */
struct pc_recording_reader *pc_perfdata_opened(struct pc_perfdata_reader *reader);
/** Tells the report what was passed over, and frees the reader. */
void pc_perfdata_close(struct pc_recording_reader *api);

static inline void *pc_perfdata_reader_of(struct pc_recording_reader *api) {
    return PC_OUTER(api, struct pc_perfdata_reader, api);
}

/** Gives the recording the container's attrs, which the dialect has named. */
void pc_perfdata_publish_attrs(struct pc_perfdata_reader *reader);

/** Adds up the samples that a LOST or LOST_SAMPLES record reports, and returns their number. Those that a
 *  filter left out on purpose are not lost. */
uint64_t pc_perfdata_count_lost(struct pc_perfdata_reader *reader, const struct pc_record *record);
/** Updates the report's sample counts for a record that is copied or shown as it is. */
void pc_perfdata_count_verbatim(struct pc_perfdata_reader *reader, const struct pc_record *record);

/** simpleperf gives a sample with an unknown id to the first event (RecordFileReader::ReadRecord in its
 *  record_file_reader.cpp). But after damage, the id or its event may be what is wrong. This counts such a
 * sample as dropped, and returns true. */
static inline bool pc_perfdata_drop_if_id_is_damaged(struct pc_perfdata_reader *reader,
                                                     const struct pc_record *record,
                                                     const struct pc_wire_sample *sample) {
    const bool is_damaged = sample->unknown_id && (record->gaps_before || reader->container->has_lost_ids);
    reader->samples_of_no_event += is_damaged;
    return is_damaged;
}
