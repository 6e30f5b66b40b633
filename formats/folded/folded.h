// Folded stacks: "root;caller;leaf count", one to a line.
#pragma once

#include "core/model/format.h"

enum pc_match pc_folded_probe(struct pc_bytes head);
void pc_folded_read(struct pc_feed *feed, struct pc_source *source);
void pc_folded_write(struct pc_job *job, struct pc_sink *sink);

/** Whether the line ends in blanks and a count; if so, `line` is cut to what stands before them. */
bool pc_folded_take_count(struct pc_bytes *line, int64_t *out);
