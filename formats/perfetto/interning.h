// Perfetto's interned data: call stacks, and the frames, mappings and strings that they refer to.
//
// A sample names its stack by an id, and the packet that first uses an id has to define it. Definitions hold
// only within one packet sequence. So this remembers which sequence was last given each id, and collects the
// missing definitions for the next packet.
#pragma once

#include "core/base/buffer.h"
#include "core/view/display.h"

/** The ids of one frame and of the calls inlined into it. */
struct pc_perfetto_frames {
    uint32_t first, end;
};

struct pc_perfetto_interning {
    struct pc_display *display;
    struct pc_buffer pending; // The InternedData for the next packet.
    struct pc_buffer text;
    uint32_t sequence; // Not 0. Ids are shared by all sequences, but each must be given them anew.

    // For each id, the last sequence that was given it.
    pc_u32_vec stacks, frames, modules, names, paths, build_ids;
    PC_VEC(struct pc_perfetto_frames) frame_ids;
    uint32_t last_frame_id;
    pc_u32_vec rows, callstack;
};

void pc_perfetto_interning_init(struct pc_perfetto_interning *in, struct pc_display *display);
/** Returns the stack's callstack_iid. */
uint32_t pc_perfetto_intern_stack(struct pc_perfetto_interning *in, uint32_t stack);
