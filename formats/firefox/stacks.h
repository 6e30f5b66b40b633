// Turns the profile's stacks into rows of the frame and stack tables.
//
// The stack table is a prefix tree, whose keys are rows of the frame table. Each inlined call has a row of
// its own there, with the address of its frame and a greater inline depth.
#pragma once

#include "formats/firefox/state.h"

/** The call tree's pc_call_tree_expander. */
void pc_firefox_expand_frame(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys);
/** Builds the stack table, and fills `stack_rows`. Returns pc_ok(). */
bool pc_firefox_find_stacks(struct pc_firefox *w);
