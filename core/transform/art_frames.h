// Finds the frames of ART's own machinery in a stack, which only get in the way of reading its Java.
//
// The rule is that of MarkArtFrame in simpleperf's report_utils.cpp: a run of ART's frames is hidden if it
// touches Java at either end, but for a native method, which a trampoline has called.
#pragma once

#include "core/transform/frame_roles.h"

/** How many bytes past a stack's end the function below may touch, in both of its arrays. */
enum { PC_ART_PADDING = 16 };

/** `roles` has each frame's enum pc_role from the leaf on, and then zeros. Each byte of `hidden` becomes 1
 * for a frame to hide, and else 0. Returns whether there is any. */
bool pc_find_hidden_art(const uint8_t *roles, size_t depth, uint8_t *hidden);
