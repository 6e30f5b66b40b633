// Moves frames from one profile to another, as far as their names go: each function, with its strings, and
// each inlined call is interned again once.
#pragma once

#include "core/model/profile.h"

struct pc_import {
    struct pc_arena arena;
    struct pc_profile *to;
    const struct pc_profile *from;
    pc_u32_vec strings, functions, inlined; // The new id of each row; 0 until it is needed.
};

void pc_import_init(struct pc_import *import, struct pc_profile *to, const struct pc_profile *from);
void pc_import_deinit(struct pc_import *import);
/** Replaces the frame's `function` and `inlined`. */
void pc_import_names(struct pc_import *import, struct pc_frame *frame);
