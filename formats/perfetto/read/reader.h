// The reader of Perfetto traces.
#pragma once

#include "core/model/format.h"

enum pc_match pc_perfetto_probe(struct pc_bytes head);
/** Whether it holds only symbol or deobfuscation packets, as the files beside the trace in a bundle do. */
bool pc_perfetto_is_companion(struct pc_bytes head);
void pc_perfetto_read(struct pc_feed *feed, struct pc_source *source);
