// Encodes the kernel's records for a translation: samples, thread names, mappings, forks, exits, context
// switches and losses. perf_event_open(2) describes each layout.
#pragma once

#include "formats/perfdata/write/translation.h"

/** Writes the names and mappings that the synthesizer has asked for. */
void pc_write_setup(struct pc_perfdata_writer *writer);
/** The kernel's mapping as it is now. Its size is always the same, so it can be patched. */
void pc_write_kernel_mapping(const struct pc_perfdata_writer *writer, struct pc_buffer *out);
struct pc_kernel_mapping pc_written_kernel(const struct pc_perfdata_writer *writer);

/** Whether samples have room for this dump. */
bool pc_write_can_hold_dump(const struct pc_perfdata_writer *writer, const struct pc_stack_dump *dump);
/** `sample` is a single one, with a time. */
void pc_write_sample(struct pc_perfdata_writer *writer, const struct pc_sample *sample,
                     const struct pc_placed_sample *placed, const struct pc_sample_payload *payload);
void pc_write_switch(struct pc_perfdata_writer *writer, const struct pc_change *change,
                     struct pc_placed_thread thread);
void pc_write_lost(struct pc_perfdata_writer *writer, const struct pc_change *change);
