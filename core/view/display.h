// Frames as a viewer shows them: by name, with inlined calls spelled out, and a made-up name where
// there is no symbol ("[libfoo.so]", or "[unknown]" without a module or under `raw`).
#pragma once

#include "core/model/names.h"
#include "core/model/stream.h"

enum pc_display_mode {
    PC_DISPLAY_FUNCTIONS, // For tables and viewers.
    PC_DISPLAY_NAMES,     // For a format that holds nothing but names.
    PC_DISPLAY_SYMBOLS,   // For a format that hands symbols on.
};

/** One (module, name), however many addresses it has. */
struct pc_shown {
    uint32_t name; // String of the profile.
    uint32_t module;
    uint32_t function; // The first seen; 0 if the name is made up.
    enum pc_category category;
};

/** Adds strings to the profile. */
struct pc_display {
    struct pc_job *job;
    struct pc_arena *arena;
    enum pc_display_mode mode;
    PC_VEC(struct pc_shown) rows; // In order of first use; row 0 is "none".
    struct pc_map by_name;
    struct pc_map made_up_names; // By path.
    pc_u32_vec by_frame;
};

void pc_display_init(struct pc_display *display, struct pc_job *job, struct pc_arena *arena,
                     enum pc_display_mode mode);
/** The row of the frame's real function. */
uint32_t pc_display_frame(struct pc_display *display, uint32_t frame);
/** The row of a function that is inlined into the frame. */
uint32_t pc_display_inlined(struct pc_display *display, uint32_t frame, uint32_t function);
/** Appends the rows of a frame: its real function, then those inlined into it, the innermost last. */
void pc_display_add_frame(struct pc_display *display, uint32_t frame, pc_u32_vec *out);
/** Replaces the content of `out`, which is in the display's arena, with the stack's rows, root first. */
void pc_display_stack(struct pc_display *display, uint32_t stack, pc_u32_vec *out);
