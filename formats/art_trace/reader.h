// Reads a method trace: for each thread, a log of the Java methods that it entered and left.
//
// The file is gone through twice. Names may come after the records that use them, and a method that was
// running before the trace began shows only when it is left, though it belongs under all stacks before that.
// So the first pass collects both, and the second makes the samples. docs/formats/art-trace.md has the
// layouts.
//
//     tables     the methods, threads and settings
//     records    the records of versions 1 to 3
//     blocks     those of versions 4 and 5
//     replay     from records to stacks and their times
#pragma once

#include "core/model/format.h"

enum pc_match pc_art_probe(struct pc_bytes head);
void pc_art_read(struct pc_feed *feed, struct pc_source *source);
