// The Firefox Profiler's JSON. Both its forms are read, by the files in read/, and the processed form is
// written. docs/formats/firefox.md has the layout.
#pragma once

#include "core/model/format.h"
#include "core/model/names.h"

enum { PC_FIREFOX_OFF_CPU = PC_CATEGORY_COUNT }; // A category of our own files, after those of the display.

void pc_firefox_read(struct pc_feed *feed, struct pc_source *source);
void pc_firefox_write(struct pc_job *job, struct pc_sink *sink);
