// Puts perf's records in time order, stably, in bounded memory.
//
// perf empties the buffer of each CPU in turn, and then writes FINISHED_ROUND. No later record is older than
// those before the previous such mark (perf_event__process_finished_round in perf's util/session.c), so at
// most two rounds are held. If a round grows too large, as in a file without marks, the rest of the input is
// sorted in runs through a temporary file, and merged at the end.
#pragma once

#include "formats/perfdata/read/record.h"

struct pc_order;

/** It retains the block of each record that it is given, and copies any other into `blocks`. */
struct pc_order *pc_order_create(struct pc_context *ctx, struct pc_block_store *blocks);
void pc_order_destroy(struct pc_order *order);

/** These four are only for when pc_order_next() has nothing more to give. A time is never 0. */
void pc_order_add(struct pc_order *order, uint64_t time, const struct pc_record *record);
void pc_order_end_round(struct pc_order *order);
/** Nothing that is added later will be older than what has been added so far. */
void pc_order_flush(struct pc_order *order);
void pc_order_end_input(struct pc_order *order);

/** The next record that is due, which is valid until the next call of any function here. */
bool pc_order_next(struct pc_order *order, const struct pc_container *container, struct pc_record *out);
