// Turns the trace's stacks into the profile's, once all their names are known.
//
// A frame's name is the deobfuscated one, else that of a symbol packet, else its own. With none of those, its
// address is looked up in the user's binaries. Each mapping, frame and stack is worked out once.
#pragma once

#include "formats/perfetto/read/stacks.h"
#include "formats/perfetto/read/symbols.h"
#include "formats/perfetto/read/threads.h"

struct pc_perfetto_frames_input {
    const struct pc_perfetto_stacks *stacks;
    const struct pc_perfetto_symbols *symbols;
    const struct pc_perfetto_threads *threads;
};

struct pc_perfetto_known_stack {
    uint32_t stack; // Of the profile.
    bool ends_in_error, is_incomplete;
};

struct pc_perfetto_framer {
    struct pc_feed *feed;
    struct pc_arena *arena;
    struct pc_perfetto_frames_input from;
    struct pc_buffer text;
    pc_u32_vec scratch;

    /* What is known so far, by the trace's ids. */
    struct pc_perfetto_known_module *modules; // By mapping; twice, for native code and for Java.
    uint32_t *functions;                      // By name.
    uint32_t *leaves, *callers;               // By frame.
    uint8_t *roots;                           // By frame: what it says as the root of a stack.
    struct pc_perfetto_known_chain *chains;
    struct pc_perfetto_known_stack *stacks;
};

bool pc_perfetto_framer_init(struct pc_perfetto_framer *framer, struct pc_feed *feed, struct pc_arena *arena,
                             struct pc_perfetto_frames_input from);
/** Makes them all, which is quicker than each at its first sample. */
void pc_perfetto_make_stacks(struct pc_perfetto_framer *framer);
/** After that, sets a sample's stack from the trace's. It may add PC_SAMPLE_INCOMPLETE to its flags. */
void pc_perfetto_set_stack(struct pc_perfetto_framer *framer, uint32_t stack, struct pc_sample *sample);
