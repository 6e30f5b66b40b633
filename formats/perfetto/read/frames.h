// Turns the trace's frames into the profile's, once all their names are known.
//
// A frame's name is the deobfuscated one, else that of a symbol packet, else its own. With none of those, its
// address is looked up in the user's binaries. Each mapping and frame is worked out once.
#pragma once

#include "formats/perfetto/read/stacks.h"
#include "formats/perfetto/read/symbols.h"
#include "formats/perfetto/read/threads.h"

struct pc_perfetto_frames_input {
    const struct pc_perfetto_stacks *stacks;
    const struct pc_perfetto_symbols *symbols;
    const struct pc_perfetto_threads *threads;
};

/** What the frame rules made of these callers under the last leaf. It holds for any leaf of that kind. */
struct pc_perfetto_known_chain {
    uint32_t kind;
    uint32_t result; // The profile's chain if the leaf is shown, else the whole stack.
    bool is_known, shows_leaf;
};

struct pc_perfetto_known_stack {
    uint32_t stack; // Of the profile.
    bool ends_in_error;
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
uint32_t pc_perfetto_make_frame(struct pc_perfetto_framer *f, uint32_t id, bool is_caller);

enum pc_perfetto_root { PC_PERFETTO_ROOT_CODE = 1, PC_PERFETTO_ROOT_ERROR, PC_PERFETTO_ROOT_NO_STACK };

/** What the frame says as the root of a stack. */
enum pc_perfetto_root pc_perfetto_root_of(struct pc_perfetto_framer *f, uint32_t id);
