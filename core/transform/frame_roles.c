#include "core/transform/frame_roles.h"

#include "core/base/text.h"
#include "core/transform/frames.h"

struct pc_native_role {
    uint32_t mapping; // In which the function was last seen.
    enum pc_role role;
};

void pc_frame_roles_init(struct pc_frame_roles *roles, struct pc_job *job, struct pc_arena *arena) {
    *roles = (struct pc_frame_roles){.arena = arena, .job = job};
    pc_java_jit_init(&roles->jit, job, NULL);
}

void pc_frame_roles_deinit(struct pc_frame_roles *roles) {
    pc_java_jit_deinit(&roles->jit);
}

void pc_frame_roles_begin_input(struct pc_frame_roles *roles, const struct pc_recording *recording) {
    pc_java_jit_deinit(&roles->jit);
    pc_java_jit_init(&roles->jit, roles->job, recording);
    roles->recording = recording;
    roles->methods.count = 0;
}

/** Only in a recording is an address of 0 sure to be one, and not just unknown. */
static bool ends_chain(const struct pc_frame_roles *roles, const struct pc_frame *frame) {
    return roles->recording && frame->address == 0 && !(frame->flags & PC_FRAME_PSEUDO) &&
           !(roles->job->profile->mappings.at[frame->mapping].flags & PC_MAPPING_MADE_UP);
}

static enum pc_role native_role(const struct pc_profile *profile, const struct pc_frame *frame) {
    struct pc_bytes path = pc_frame_path(profile, frame);
    struct pc_bytes file = pc_text_basename(path);
    if (pc_bytes_ends(pc_frame_name(profile, frame), "jni_trampoline"))
        return PC_ROLE_TRAMPOLINE;
    if (pc_bytes_is(file, "libart.so") || pc_bytes_is(file, "libartd.so"))
        return PC_ROLE_ART;
    return pc_bytes_is(file, "stub.an") ? PC_ROLE_STUB : PC_ROLE_PLAIN;
}

/** A function has many frames, so the answer is kept for as long as it is seen in the same mapping. */
static enum pc_role cached_native_role(struct pc_frame_roles *roles, const struct pc_frame *frame) {
    const struct pc_profile *profile = roles->job->profile;
    if (!PC_VEC_COVER(roles->arena, &roles->native_roles, frame->function))
        return PC_ROLE_PLAIN;
    struct pc_native_role *known = &roles->native_roles.at[frame->function];
    if (!known->role || known->mapping != frame->mapping)
        *known = (struct pc_native_role){.mapping = frame->mapping, .role = native_role(profile, frame)};
    return known->role;
}

/** Overloads share a name, and differ by their start where that is known. */
static void note_method(struct pc_frame_roles *roles, uint32_t id, const struct pc_frame *frame) {
    const struct pc_profile *profile = roles->job->profile;
    uint64_t start = frame->symbol_size ? pc_frame_file_offset(profile, frame) - frame->symbol_offset : 0;
    uint64_t key = start << 32 | profile->functions.at[frame->function].name;
    uint32_t module = pc_frame_module(profile, frame);
    if (!frame->function || !PC_VEC_COVER(roles->arena, &roles->methods, id))
        return;
    if (!pc_map_get(&roles->method_ids, key, module))
        pc_map_put(roles->arena, &roles->method_ids, key, module, roles->method_ids.count + 1);
    roles->methods.at[id] = pc_map_get(&roles->method_ids, key, module);
}

/** A mapping's path may look like dex code where the recorder found none, as with a plain jar. */
static bool is_known_java(const struct pc_frame_roles *roles, const struct pc_frame *frame) {
    const struct pc_profile *profile = roles->job->profile;
    if (frame->function || !roles->recording)
        return frame->function != 0;
    const struct pc_stored_file *file =
        pc_recording_find_file(roles->recording, pc_frame_path(profile, frame));
    return file && file->kind == PC_MODULE_DEX;
}

enum pc_role pc_frame_role(struct pc_frame_roles *roles, uint32_t id, struct pc_frame *frame) {
    const struct pc_profile *profile = roles->job->profile;
    if (ends_chain(roles, frame))
        return PC_ROLE_END;
    switch (profile->modules.at[pc_frame_module(profile, frame)].kind) {
    case PC_MODULE_DEX:
        if (!is_known_java(roles, frame))
            return PC_ROLE_PLAIN;
        pc_java_jit_note_dex_frame(&roles->jit, frame);
        note_method(roles, id, frame);
        return PC_ROLE_JAVA;
    case PC_MODULE_JAVA_JIT:
        pc_java_jit_merge(&roles->jit, frame);
        if (!(frame->flags & PC_FRAME_MERGED_JIT))
            return PC_ROLE_JAVA;
        note_method(roles, id, frame);
        return PC_ROLE_MERGED;
    default:
        return roles->job->options->show_art_frames ? PC_ROLE_PLAIN : cached_native_role(roles, frame);
    }
}
