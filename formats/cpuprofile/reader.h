// Reads a .cpuprofile: a call tree, and the node and time of each sample.
//
// The file gives no weights. A sample lasts until the next one, and the last until the profile's end. V8's
// samples can be out of order, so they are sorted first, as DevTools does (sortSamples in its
// CPUProfileDataModel.ts).
#pragma once

#include "core/model/format.h"

void pc_cpuprofile_read(struct pc_feed *feed, struct pc_source *source);
