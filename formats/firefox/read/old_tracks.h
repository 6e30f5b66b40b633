// Finds the event of each thread in a file that perfconv 1.0.0 wrote, which has it only in names.
//
// The tracks of the main event come first, under their threads' names. Those of other events follow, named
// "comm (event)". But a thread may be called "Worker (1)" too. So an ending counts as an event only where
// some track shows it to be one.
#pragma once

#include "formats/firefox/read/content.h"

/** Fills in `own` for the threads that lack it. `main_event` is a string of the profile. */
void pc_firefox_name_old_tracks(struct pc_json_document *document, struct pc_firefox_process *process,
                                uint32_t main_event);
