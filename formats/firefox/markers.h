// Markers, which the viewer draws on a thread's time axis: an instant for each tracepoint, and an interval
// between two context switches. A thread's intervals are those in which it did not run; a CPU's are those in
// which a thread did.
#pragma once

#include "formats/firefox/state.h"

/** Gives each lane its list of markers. */
void pc_firefox_find_markers(struct pc_firefox *w);
void pc_firefox_write_marker_schema(struct pc_firefox *w);
/** Lane 0 gives an empty table. */
void pc_firefox_write_markers(struct pc_firefox *w, uint32_t lane);
