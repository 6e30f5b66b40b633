// The frame lines of one sample, and the stack that they make.
#pragma once

#include "core/model/stream.h"
#include "formats/perf_script/syntax.h"

struct pc_script_line {
    uint32_t frame;
    bool inlined;
};

/** Ready for use once `feed` and `arena` are set and the rest is zero. */
struct pc_script_chain {
    struct pc_feed *feed;
    struct pc_arena *arena;
    PC_VEC(struct pc_script_line) lines; // Leaf first.
    pc_u32_vec frames;

    /* Nearly every line has been seen before, and comparing is far cheaper than parsing. */
    struct pc_strings seen;
    PC_VEC(struct pc_script_line) meanings; // Beside `seen`.
};

/** Adds a line if it has been added before, and says so. */
bool pc_script_chain_add_seen(struct pc_script_chain *chain, struct pc_bytes text);
/** Adds a frame, and remembers it as the meaning of `text`, unless that is empty. */
void pc_script_chain_add(struct pc_script_chain *chain, const struct pc_script_frame *frame,
                         struct pc_bytes text);
/** Completes the last line, if there is one. */
void pc_script_chain_add_source(struct pc_script_chain *chain, const struct pc_script_source *source);
/** Returns the stack, and empties the chain. */
uint32_t pc_script_chain_finish(struct pc_script_chain *chain);
