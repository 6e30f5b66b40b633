// Puts perf's records in time order, stably, in bounded memory.
//
// perf drains one buffer a CPU in turn, then marks a round. Nothing read later is older than what was read
// before the previous mark, so two rounds are held at most. A round that grows too large, as in a file
// without marks, turns this into a merge sort through a temporary file, which ends with the input.
#pragma once

#include "core/base/bytes.h"
#include "core/base/context.h"

struct pc_order;

struct pc_order *pc_order_create(struct pc_context *ctx);
void pc_order_destroy(struct pc_order *order);

/** These three are only for when pc_order_next() has nothing more to give. A time is never 0. */
void pc_order_add(struct pc_order *order, uint64_t time, uint64_t offset, struct pc_bytes record);
void pc_order_end_round(struct pc_order *order);
void pc_order_end_input(struct pc_order *order);

/** The next record that is due, which is valid until the next call of any function here. */
bool pc_order_next(struct pc_order *order, uint64_t *offset_out, struct pc_bytes *record_out);
