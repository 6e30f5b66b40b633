// Copies a recording within its dialect, record for record. That loses nothing, yet repairs a file that was
// cut short or never finished, and can compress or unpack it.
//
// Only the features change. A dialect adds those that a damaged file has lost, and the function names that
// the recording owes to other files (core/synthesize/outside_names.h).
#pragma once

#include "formats/perfdata/copy/records.h"

/** The `copy` of a format, on its reader, which may be NULL and which this closes. `prepare` is called before
 *  anything is written. */
void pc_perfdata_copy(struct pc_recording_reader *reader, struct pc_sink *sink,
                      void (*prepare)(struct pc_copy *copy));
/** Gives the copy this content for a feature. It is borrowed, as from the copy's arena. */
void pc_copy_replace_feature(struct pc_copy *copy, unsigned bit, struct pc_bytes content);
