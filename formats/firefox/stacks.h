// Turns the profile's stacks into rows of the frame and stack tables.
//
// The stack table is a prefix tree, whose keys are rows of the frame table. Each inlined call has a row of
// its own there, with the address of its frame and a greater inline depth.
#pragma once

#include "formats/firefox/state.h"

/** The call tree's pc_call_tree_expander. */
void pc_firefox_expand_frame(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys);
/** The rows of the stack table for up to PC_GROUP_ROWS samples, which are indexes into the timeline. */
void pc_firefox_stacks(struct pc_firefox *w, const size_t *samples, size_t count, uint32_t *out);
