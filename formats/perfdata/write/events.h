// Turns the profile's event types into attrs, and writes the features that describe them.
//
// Every attr gets one id, and all get the same sample fields apart from RAW, because hiperf parses each
// sample with the first attr. Those fields are settled at the first sample.
#pragma once

#include "formats/perfdata/write/translation.h"

// perf refuses a file whose attr is larger than its own (read_attr in header.c). This is the size in
// Linux 5.5.
enum { PC_WRITTEN_ATTR_BYTES = 120 };

/** Lists the events that are known before the first record, and settles what samples hold. `sample` and
 *  `payload` are the first; either may be NULL. */
void pc_write_first_events(struct pc_perfdata_writer *writer, const struct pc_sample *sample,
                           const struct pc_sample_payload *payload);
/** Lists an event type, unless it is listed. NULL if the context failed. */
struct pc_written_event *pc_write_event(struct pc_perfdata_writer *writer, uint32_t event);
/** Makes it a software event with a config of its own, which means nothing to any tool. Its name stays. */
void pc_write_as_software_event(const struct pc_perfdata_writer *writer, struct pc_written_event *event);

/** Whether the event was only read along with the samples of another. */
bool pc_written_is_counter(const struct pc_perfdata_writer *writer, const struct pc_written_event *event);
void pc_write_attr(const struct pc_perfdata_writer *writer, const struct pc_written_event *event,
                   struct pc_buffer *out);
/** Hands the attrs to the file, once nothing will change them any more. */
void pc_write_attr_table(struct pc_perfdata_writer *writer);
/** In pipe mode: the records that give an event's attr and name. */
void pc_write_attr_records(struct pc_perfdata_writer *writer, uint32_t event);
void pc_write_event_desc(struct pc_perfdata_writer *writer);

bool pc_write_has_tracepoints(const struct pc_perfdata_writer *writer);
/** The formats of the events that have fields, in the version that both perf and simpleperf read. */
void pc_write_tracing_data(const struct pc_perfdata_writer *writer, struct pc_buffer *out);
/** Whether the recording is one of time off the CPU, whose periods are still to be worked out. */
bool pc_write_is_off_cpu(const struct pc_perfdata_writer *writer);
