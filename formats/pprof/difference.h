// Writes a difference so that pprof subtracts the same functions as our own table does.
//
// pprof tells functions apart by their names alone. It would take "hash" and "hash.constprop.0" for one that
// vanished and one that is new. So each function first gets the label of its identity for a name, and keeps
// its symbol as the system name.
#pragma once

#include "formats/pprof/writer.h"

/** As pc_pprof_write_difference(). Renames the profile's functions in place. */
void pc_pprof_write_matched_difference(struct pc_job *job, size_t base_totals, struct pc_sink *sink);
