// What the readers of the three dialects share: the standard features, and the kernel's records as events.
#pragma once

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
    PC_VEC(const char *) described_names; // From EVENT_DESC, by attr; NULL where there is none.
    uint64_t wall_clock_offset_ns;        // From the samples' clock, if `has_wall_clock`.
    bool has_wall_clock;

    struct pc_buffer chain, regs, counters; // What the latest event's views point to, if not the record.
    pc_u64_vec last_values;                 // Of counters; see pc_perfdata_counter_increase().
    struct pc_map last_value_rows;
    uint64_t samples_of_no_event;
    uint64_t lost, lost_samples; // The sums of LOST and of LOST_SAMPLES records.
    uint64_t passed_over[128];   // Records that no event stands for, by type; at 0 those of higher types.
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

/* ---- Features (features.c) ---- */

/** A u32 length and that many bytes; the text ends at the first NUL. */
struct pc_bytes pc_take_string(struct pc_cursor *c);
/** One entry of BUILD_ID. The id is binary. */
struct pc_build_id_entry {
    struct pc_bytes id, path;
    bool kernel;
};
struct pc_build_id_entry pc_take_build_id(struct pc_cursor *c);
struct pc_event_description {
    struct pc_bytes name, ids;
};
struct pc_event_description pc_take_event_description(struct pc_cursor *c, uint32_t attr_bytes);

/** Reads a feature that means the same in all dialects; passes over any other. */
void pc_perfdata_read_feature(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature);
void pc_perfdata_feature_is_broken(struct pc_perfdata_reader *reader,
                                   const struct pc_feature_section *feature);
/** Gives the recording the container's attrs, which the dialect has named. */
void pc_perfdata_publish_attrs(struct pc_perfdata_reader *reader);

/* ---- Events (events.c) ---- */

/** Makes an event of MMAP, MMAP2, COMM, FORK, EXIT, SWITCH, LOST or LOST_SAMPLES, as the kernel means
 *  them. Counts any other as passed over, and returns false. */
bool pc_perfdata_event(struct pc_perfdata_reader *reader, const struct pc_record *record,
                       struct pc_event *out);
/** Of an MMAP2; else 0. */
uint32_t pc_perfdata_map_prot(const struct pc_container *container, const struct pc_record *record);
/** Fills in a sample, with its ip as the whole stack. */
void pc_perfdata_sample(struct pc_perfdata_reader *reader, uint16_t misc, const struct pc_wire_sample *sample,
                        struct pc_event *out);
/** `words` in little-endian order: themselves, or a copy in `storage`. */
struct pc_bytes pc_perfdata_little_endian(const struct pc_container *container, struct pc_bytes words,
                                          struct pc_buffer *storage);
/** By how much a running total has grown since it was last asked about. */
uint64_t pc_perfdata_counter_increase(struct pc_perfdata_reader *reader, struct pc_read_value read,
                                      int32_t tid);
/** A sample's READ field as `counters`, for recorders that read them along. */
struct pc_bytes pc_perfdata_counters(struct pc_perfdata_reader *reader, const struct pc_wire_sample *sample);
/** Keeps the report's books for a record that is copied or shown as it is. */
void pc_perfdata_count_verbatim(struct pc_perfdata_reader *reader, const struct pc_record *record);
