// Copies a recording within its dialect, record for record. That loses nothing, yet repairs a file that
// was cut short or never finished, and can compress or unpack it.
#pragma once

#include "formats/perfdata/read/reader.h"

/** Adds to a damaged recording's container the features without which its own tools would not open it. */
typedef void pc_feature_repairer(struct pc_container *container);

/** The `copy` of a format, on its reader, which may be NULL and which this closes. `repair` may be NULL. */
void pc_perfdata_copy(struct pc_recording_reader *reader, struct pc_sink *sink, pc_feature_repairer *repair);
