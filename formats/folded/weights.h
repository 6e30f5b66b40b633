// Turns the counts of folded lines, which may have fractions, into the whole weights that a profile holds.
//
// Rounding each line would make nothing of ten lines of 0.4. So each stack carries what rounding left over to
// its next line, and its weights add up to its rounded sum. Where even that would move more than 1% of the
// total, as when counts are seconds, all are multiplied by a power of ten. The event's unit, such as
// "1/1000", then says so.
//
// The factor has to be known before the first sample is handed on, so the first lines are held back.
#pragma once

#include "core/model/stream.h"
#include "formats/folded/count.h"

struct pc_folded_line {
    struct pc_folded_count count;
    uint32_t stack;
};

struct pc_folded_weights {
    struct pc_feed *feed;
    struct pc_arena *arena;
    bool rounds_each_line; // As --raw promises.
    PC_VEC(struct pc_folded_line) held;
    uint32_t factor; // 0 while lines are held.
    struct pc_sample sample;
    pc_u32_vec carried; // By stack: the fraction of its sum so far.
    uint64_t rounded_lines;
};

void pc_folded_weights_init(struct pc_folded_weights *weights, struct pc_feed *feed, struct pc_arena *arena,
                            bool rounds_each_line);
void pc_folded_weights_add(struct pc_folded_weights *weights, struct pc_folded_line line);
/** Hands on what was held back, and reports what rounding has lost. */
void pc_folded_weights_finish(struct pc_folded_weights *weights);
