// The last stage of a translation: writes the resolved stream as a PERFILE2 recording.
//
// The three dialects share nearly all of this. The synthesizer (core/synthesize) turns each sample back into
// ids and addresses, records.c encodes them, and file.c writes what surrounds the records. A dialect is a
// table of how its tools differ, with a few functions that add its own features.
#pragma once

#include "formats/perfdata/write/translation.h"

/** NULL if the context failed. */
struct pc_recording_writer *pc_perfdata_open_writer(struct pc_job *job, struct pc_sink *sink,
                                                    const struct pc_written_dialect *dialect);
