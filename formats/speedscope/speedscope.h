// speedscope's own JSON: a list of frames, and "profiles" that refer to them. docs/formats/speedscope.md has
// the layout.
#pragma once

#include "core/model/format.h"

#define PC_SPEEDSCOPE_SCHEMA "https://www.speedscope.app/file-format-schema.json"

void pc_speedscope_read(struct pc_feed *feed, struct pc_source *source);
void pc_speedscope_write(struct pc_job *job, struct pc_sink *sink);
