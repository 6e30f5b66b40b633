// The last stage before a profile writer: sums the samples into the profile, or keeps its timeline.
#pragma once

#include "core/model/stream.h"

struct pc_collector;

struct pc_collector *pc_collector_create(struct pc_job *job);
void pc_collector_destroy(struct pc_collector *collector);
struct pc_stage *pc_collector_stage(struct pc_collector *collector);

/** Samples from now on are summed into rows of their own. Returns how many rows there are so far. */
size_t pc_collector_divide(struct pc_collector *collector);
/** Orders the timeline, settles the main event, and counts the samples as written. With `one_event` those
 *  of other events are taken out and reported, and `*boundary`, a row from pc_collector_divide, follows. */
void pc_collector_finish(struct pc_collector *collector, bool one_event, size_t *boundary);
