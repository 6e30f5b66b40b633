// What a profiling service wants of a pprof: --label and --standard-types.
//
// Pyroscope and Parca file a profile under its sample type and period type, with their units. Go's runtime
// set the names that their CPU views open on: samples/count and cpu/nanoseconds, with a period in
// cpu/nanoseconds.
#pragma once

#include "core/model/job.h"

/** Adds the options' labels to every total. A label that the input has under the same key is replaced. */
void pc_pprof_add_labels(struct pc_job *job, struct pc_arena *arena);

/** Leaves only the totals of one CPU event, counted and in nanoseconds, which becomes the profile's main
 * event and that of its period. Fails the context if there is none whose weights can be turned into time. */
void pc_pprof_keep_cpu_time(struct pc_job *job, struct pc_arena *arena);
