// The last stage before a profile writer: it sums the samples into the profile's totals, or for a writer that
// wants single samples keeps them as its timeline.
//
// It is also the one guard against sums that wrap. It fails the job if the values of a written event, without
// their signs, add up to more than 63 bits. So writers may sum any part of them in an int64_t.
#pragma once

#include "core/model/stream.h"

struct pc_collector;

struct pc_collector *pc_collector_create(struct pc_job *job);
void pc_collector_destroy(struct pc_collector *collector);
struct pc_stage *pc_collector_stage(struct pc_collector *collector);

/** Ends the base of a comparison, whose main event becomes the profile's. Samples from now on are summed into
 *  rows of their own. Returns how many rows there are so far. */
size_t pc_collector_divide(struct pc_collector *collector);
/** Orders the timeline, settles the main event, and counts the samples as written. With `one_event` those
 *  of other events are taken out and reported, and `*boundary`, a row from pc_collector_divide, follows. */
void pc_collector_finish(struct pc_collector *collector, bool one_event, size_t *boundary);
