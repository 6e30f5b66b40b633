// What one frame means to its neighbours, as far as the default rules of frame_rules.h care.
//
// The classes are those of simpleperf's CallChainReportBuilder (report_utils.cpp): Java frames, and the
// frames of Android's runtime, ART, that only lead from one Java frame to the next.
#pragma once

#include "core/transform/java_jit.h"

/** The values are such that the loops over a stack can test bits: 2 for Java, 4 for ART, and beside that 1
 * for a trampoline. */
enum pc_role {
    PC_ROLE_PLAIN = 1,
    PC_ROLE_JAVA = 2,       // Interpreted, or compiled from a method that is not known.
    PC_ROLE_MERGED = 3,     // Compiled, and shown as its method.
    PC_ROLE_ART = 4,        // Hidden where it touches Java.
    PC_ROLE_TRAMPOLINE = 5, // Likewise; it leads from Java into a native method.
    PC_ROLE_STUB = 8,       // Of the ArkTS interpreter, which hiperf skips too ("stub.an" in its report.cpp).
    PC_ROLE_END = 9,        // Address 0, which ends a chain of frame pointers.
};

struct pc_frame_roles {
    struct pc_arena *arena;
    struct pc_job *job;
    PC_VEC(struct pc_native_role) native_roles; // By function.

    /* These are of one input. */
    const struct pc_recording *recording;
    struct pc_java_jit jit;
    pc_u32_vec methods; // By frame: what tells one dex method from another, or 0.
    struct pc_map method_ids;
};

void pc_frame_roles_init(struct pc_frame_roles *roles, struct pc_job *job, struct pc_arena *arena);
void pc_frame_roles_deinit(struct pc_frame_roles *roles);
/** `recording` is NULL for an input that is none. */
void pc_frame_roles_begin_input(struct pc_frame_roles *roles, const struct pc_recording *recording);

/** `frame` is a copy of the frame `id`, and is changed if it is JIT code. */
enum pc_role pc_frame_role(struct pc_frame_roles *roles, uint32_t id, struct pc_frame *frame);

/** For two Java frames whose roles have been asked for. */
static inline bool pc_frames_share_method(const struct pc_frame_roles *roles, uint32_t a, uint32_t b) {
    const pc_u32_vec *methods = &roles->methods;
    return a < methods->count && b < methods->count && methods->at[a] == methods->at[b];
}
