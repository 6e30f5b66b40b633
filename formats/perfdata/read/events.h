// Turns the kernel's records into the model's events, with the meaning that perf_event_open(2) gives them.
//
// Each dialect calls these first, and then adjusts the event where its own recorder means something else.
#pragma once

#include "formats/perfdata/read/reader.h"

/** Makes an event of MMAP, MMAP2, COMM, FORK, EXIT, SWITCH, LOST or LOST_SAMPLES, as the kernel means
 *  them. Counts any other as passed over, and returns false. */
bool pc_perfdata_event(struct pc_perfdata_reader *reader, const struct pc_record *record,
                       struct pc_event *out);
/** Of an MMAP2; else 0. */
uint32_t pc_perfdata_map_prot(const struct pc_container *container, const struct pc_record *record);
/** Fills in a sample, with its ip as the whole stack. */
void pc_perfdata_sample(struct pc_perfdata_reader *reader, const struct pc_record *record,
                        const struct pc_wire_sample *sample, struct pc_event *out);
/** `words` in little-endian order: themselves, or a copy in `storage`. */
struct pc_bytes pc_perfdata_little_endian(const struct pc_container *container, struct pc_bytes words,
                                          struct pc_buffer *storage);
/** Finds by how much a running total has grown since the last call for it. False if that cannot be known,
 * since values in between may be missing. `gaps_before` is that of the value's record. */
bool pc_perfdata_counter_increase(struct pc_perfdata_reader *reader, struct pc_read_value read, int32_t tid,
                                  uint32_t gaps_before, uint64_t *out);
/** A sample's READ field as `counters`, for recorders that read them along. */
struct pc_bytes pc_perfdata_counters(struct pc_perfdata_reader *reader, const struct pc_wire_sample *sample);

/** Sets `follows_gap` in an event that is about to be handed out, from the `gaps_before` of its record. */
static inline void pc_perfdata_mark_gap(struct pc_perfdata_reader *reader, uint32_t gaps_before,
                                        struct pc_event *event) {
    event->follows_gap = gaps_before != reader->gaps_before;
    reader->gaps_before = gaps_before;
}
