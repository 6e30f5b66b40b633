// Gathers the frame lines of one sample, and makes its frames from them.
//
// A line is usually a frame. But with DWARF call chains perf prints one line for each inlined function,
// innermost first and all with the same address (append_inlines in its util/machine.c). These three lines are
// one frame, `outer`, with two calls inlined into it:
//
//     132e inner (inlined)
//     132e middle (inlined)
//     132e outer (/opt/app)
#pragma once

#include "core/model/stream.h"
#include "formats/perf_script/frame_cache.h"
#include "formats/perf_script/syntax.h"
#include "formats/text/names.h"

struct pc_script_chain {
    struct pc_feed *feed;
    struct pc_arena *arena;
    PC_VEC(struct pc_script_line) lines; // Leaf first.
    pc_u32_vec frames;
    struct pc_map mappings; // By path, and whether the address is the kernel's.
    struct pc_text_functions functions;
};

void pc_script_chain_init(struct pc_script_chain *chain, struct pc_feed *feed, struct pc_arena *arena);
/** Returns what it added, which may be added again for an equal line. */
struct pc_script_line pc_script_chain_add(struct pc_script_chain *chain, const struct pc_script_frame *frame);
/** Gives the last line, if there is one, its file and line number. */
void pc_script_chain_add_source(struct pc_script_chain *chain, const struct pc_script_source *source);
/** Turns the `lines` into `frames`. */
void pc_script_chain_finish(struct pc_script_chain *chain);
