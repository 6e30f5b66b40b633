// The attrs of a recording that is being written, and what describes them.
#pragma once

#include "formats/perfdata/write/writer.h"

// perf refuses an attr that is larger than its own; this is the size of 2019's.
enum { PC_WRITTEN_ATTR_BYTES = 120 };

/** Lists the events that are known before the first record, and settles what samples hold. `sample` and
 *  `payload` are the first; either may be NULL. */
void pc_write_first_events(struct pc_perfdata_writer *writer, const struct pc_sample *sample,
                           const struct pc_sample_payload *payload);
/** Lists an event type, unless it is listed. NULL if the context failed. */
struct pc_written_event *pc_write_event(struct pc_perfdata_writer *writer, uint32_t event);
/** Gives an event a type and config that no other has, and that mean nothing to any tool. */
void pc_write_disguise(const struct pc_perfdata_writer *writer, struct pc_written_event *event);

/** Whether the event was only read along with the samples of another. */
bool pc_written_is_counter(const struct pc_perfdata_writer *writer, const struct pc_written_event *event);
void pc_write_attr(const struct pc_perfdata_writer *writer, const struct pc_written_event *event,
                   struct pc_buffer *out);
/** In pipe mode: the records that give an event's attr and name. */
void pc_write_attr_records(struct pc_perfdata_writer *writer, uint32_t event);
void pc_write_event_desc(struct pc_perfdata_writer *writer);

bool pc_write_has_tracepoints(const struct pc_perfdata_writer *writer);
/** The formats of the events that have fields, in the version that both perf and simpleperf read. */
void pc_write_tracing_data(const struct pc_perfdata_writer *writer, struct pc_buffer *out);
/** Whether the recording is one of time off the CPU, whose periods are still to be worked out. */
bool pc_write_is_off_cpu(const struct pc_perfdata_writer *writer);
