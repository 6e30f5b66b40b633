// The frame lines of one sample, and the stack that they make.
#pragma once

#include "core/model/stream.h"
#include "formats/perf_script/seen.h"
#include "formats/perf_script/syntax.h"

/** Ready for use once `feed` and `arena` are set and the rest is zero. */
struct pc_script_chain {
    struct pc_feed *feed;
    struct pc_arena *arena;
    PC_VEC(struct pc_script_line) lines; // Leaf first.
    pc_u32_vec frames;
};

/** Returns what it added, which may be added again for an equal line. */
struct pc_script_line pc_script_chain_add(struct pc_script_chain *chain, const struct pc_script_frame *frame);
/** Completes the last line, if there is one. */
void pc_script_chain_add_source(struct pc_script_chain *chain, const struct pc_script_source *source);
/** Returns the stack, and empties the chain. */
uint32_t pc_script_chain_finish(struct pc_script_chain *chain);
