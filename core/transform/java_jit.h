// Shows code that ART compiled at run time as the dex method that it came from.
//
// A hot Java method runs now in the interpreter and now from the JIT's code cache, and would be two functions
// in two modules. So a JIT frame is looked up by name among the dex methods, and takes that method's module,
// as simpleperf's JITFrameConverter has it (report_utils.cpp).
#pragma once

#include "core/model/stream.h"

/** The dex methods of one input. */
struct pc_java_jit {
    struct pc_arena arena;
    struct pc_profile *profile;
    const struct pc_recording *recording;
    bool recording_indexed;
    struct pc_strings names;
    PC_VEC(struct pc_dex_method) methods; // By id in `names`.
};

/** `recording` is NULL for an input that is none. */
void pc_java_jit_init(struct pc_java_jit *jit, const struct pc_job *job,
                      const struct pc_recording *recording);
void pc_java_jit_deinit(struct pc_java_jit *jit);

/** Offers a frame in a dex module, for an input that stores no symbols. */
void pc_java_jit_note_dex_frame(struct pc_java_jit *jit, const struct pc_frame *frame);

/** Makes a frame in the code cache its method's, with PC_FRAME_MERGED_JIT. If the method is not known,
 *  the module gets a readable name. */
void pc_java_jit_merge(struct pc_java_jit *jit, struct pc_frame *frame);
