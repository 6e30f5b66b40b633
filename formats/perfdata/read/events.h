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
