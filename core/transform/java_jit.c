#include "core/transform/java_jit.h"

#include "core/base/text.h"
#include "core/transform/frames.h"
#include "core/transform/java_names.h"

struct pc_dex_method {
    uint64_t file_offset;
    uint32_t size, module;
};

void pc_java_jit_init(struct pc_java_jit *jit, const struct pc_job *job,
                      const struct pc_recording *recording) {
    *jit = (struct pc_java_jit){.arena = {.ctx = job->ctx}, .profile = job->profile, .recording = recording};
}

void pc_java_jit_deinit(struct pc_java_jit *jit) {
    pc_arena_release(&jit->arena);
}

static uint32_t module_of(struct pc_profile *profile, const char *path, const char *build_id,
                          enum pc_module_kind kind) {
    struct pc_module module = {.kind = kind};
    module.path = pc_profile_string(profile, pc_bytes_str(path));
    module.build_id = pc_profile_string(profile, pc_bytes_str(build_id));
    return pc_profile_module(profile, module);
}

/** Overloads share a name. As in simpleperf, the first in its file stands for them all. */
static void add_method(struct pc_java_jit *jit, struct pc_bytes name, struct pc_dex_method method) {
    uint32_t id = pc_strings_intern(&jit->arena, &jit->names, name);
    if (!id || !PC_VEC_COVER(&jit->arena, &jit->methods, id))
        return;
    struct pc_dex_method *known = &jit->methods.at[id];
    if (!known->module || (known->module == method.module && method.file_offset < known->file_offset))
        *known = method;
}

static void index_file(struct pc_java_jit *jit, const struct pc_stored_file *file) {
    uint32_t module = module_of(jit->profile, file->path, file->build_id, PC_MODULE_DEX);
    for (size_t i = 0; i < file->symbols.count && pc_ok(jit->arena.ctx); i++) {
        const struct pc_symbol *symbol = &file->symbols.at[i];
        add_method(jit, pc_bytes_str(symbol->name),
                   (struct pc_dex_method){.file_offset = symbol->address - file->bias,
                                          .size = (uint32_t)PC_MIN(symbol->size, UINT32_MAX),
                                          .module = module});
    }
}

static const struct pc_dex_method *find_method(struct pc_java_jit *jit, struct pc_bytes name) {
    if (jit->recording && !jit->recording_indexed) {
        jit->recording_indexed = true;
        for (size_t i = 0; i < jit->recording->files.count; i++)
            if (jit->recording->files.at[i]->kind == PC_MODULE_DEX)
                index_file(jit, jit->recording->files.at[i]);
    }
    uint32_t id = pc_strings_find(&jit->arena, &jit->names, name);
    return id && id < jit->methods.count ? &jit->methods.at[id] : NULL;
}

void pc_java_jit_note_dex_frame(struct pc_java_jit *jit, const struct pc_frame *frame) {
    const struct pc_profile *profile = jit->profile;
    if (!jit->recording && pc_expand_if_large(jit->arena.ctx, pc_frame_name(profile, frame).size))
        add_method(
            jit, pc_frame_name(profile, frame),
            (struct pc_dex_method){.file_offset = pc_frame_file_offset(profile, frame) - frame->symbol_offset,
                                   .size = frame->symbol_size,
                                   .module = pc_frame_module(profile, frame)});
}

/** simpleperf gives nearly every compiled method a path of its own, which ends in a range of offsets
 *  (ReadJITCodeDebugInfo in its JITDebugReader.cpp). */
static const char *readable_cache_name(struct pc_bytes path) {
    if (pc_text_contains(path, "jit_app_cache"))
        return "[JIT app cache]";
    return pc_text_contains(path, "jit_zygote_cache") ? "[JIT zygote cache]" : "[JIT cache]";
}

void pc_java_jit_merge(struct pc_java_jit *jit, struct pc_frame *frame) {
    struct pc_profile *profile = jit->profile;
    struct pc_bytes path = pc_frame_path(profile, frame);
    if (pc_bytes_starts(path, "[JIT "))
        return; // Whoever wrote the input has merged what could be merged.

    if (!pc_expand_if_large(jit->arena.ctx, path.size + pc_frame_name(profile, frame).size))
        return;
    struct pc_bytes name = pc_java_method_name(pc_frame_name(profile, frame));
    const struct pc_dex_method *method = find_method(jit, name);
    if (!method) {
        uint32_t cache = module_of(profile, readable_cache_name(path), NULL, PC_MODULE_JAVA_JIT);
        frame->mapping = pc_mapping_of_module(profile, cache, 0);
        return;
    }
    // Nothing tells which bytecode a machine instruction came from, so the frame is the method's start.
    *frame = (struct pc_frame){
        .address = method->file_offset,
        .mapping = pc_mapping_of_module(profile, method->module, 0),
        .function =
            pc_profile_function(profile, (struct pc_function){.name = pc_profile_string(profile, name)}),
        .symbol_size = method->size,
        .flags = PC_FRAME_MERGED_JIT,
    };
}
