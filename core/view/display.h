// Stacks as tables and viewers show them: lists of functions, with inlined calls as entries of their own.
//
// core/model/identity.h says which function a frame is. This numbers the functions in the order in which a
// writer first uses them, so that its table holds only what it needs.
#pragma once

#include "core/model/identity.h"
#include "core/model/stream.h"

enum pc_display_mode {
    PC_DISPLAY_FUNCTIONS, // By identity, for tables and viewers.
    PC_DISPLAY_NAMES,     // By plain name, for a format that holds nothing but names.
    PC_DISPLAY_SYMBOLS,   // By whole name, for a format that hands symbols on.
};

/** Adds strings to the profile. */
struct pc_display {
    struct pc_job *job;
    struct pc_arena *arena;
    PC_VEC(struct pc_identity) rows; // In order of first use; row 0 is "none".
    struct pc_identities identities;
    pc_u32_vec by_identity;
};

/** The function's label in a table. GCC names an inlined lambda only "operator()", so that gets its file. It
 * may be in `arena`. */
struct pc_bytes pc_table_label(const struct pc_profile *profile, const struct pc_identity *function,
                               struct pc_arena *arena);

void pc_display_init(struct pc_display *display, struct pc_job *job, struct pc_arena *arena,
                     enum pc_display_mode mode);
/** Appends the rows of a frame: its real function, then those inlined into it, the innermost last. After a
 *  failure it may append fewer. `out` is in the display's arena. */
void pc_display_add_frame(struct pc_display *display, uint32_t frame, pc_u32_vec *out);
/** Replaces the content of `out` with the stack's rows, root first. */
void pc_display_stack(struct pc_display *display, uint32_t stack, pc_u32_vec *out);
