// Shows code that ART compiled at run time as the dex method that it came from.
#pragma once

#include "core/model/stream.h"

/** The dex methods of one input. Ready for use once `profile`, `arena.ctx` and any `recording` are set
 *  and the rest is zero. */
struct pc_java_jit {
    struct pc_arena arena;
    struct pc_profile *profile;
    const struct pc_recording *recording;
    bool recording_indexed;
    struct pc_strings names;
    PC_VEC(struct pc_dex_method) methods; // By id in `names`.
};

/** Offers a frame in a dex module, for an input that stores no symbols. */
void pc_java_jit_note_dex_frame(struct pc_java_jit *jit, const struct pc_frame *frame);

/** Makes a frame in the code cache its method's, with PC_FRAME_MERGED_JIT. If the method is not known,
 *  the module gets a readable name. */
void pc_java_jit_merge(struct pc_java_jit *jit, struct pc_frame *frame);
