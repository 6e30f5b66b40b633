#include "core/model/import.h"

void pc_import_init(struct pc_import *import, struct pc_profile *to, const struct pc_profile *from) {
    *import = (struct pc_import){.arena.ctx = to->arena.ctx, .to = to, .from = from};
}

void pc_import_deinit(struct pc_import *import) {
    pc_arena_release(&import->arena);
}

static uint32_t string_of(struct pc_import *import, uint32_t id) {
    if (!id || !PC_VEC_COVER(&import->arena, &import->strings, id))
        return 0;
    if (!import->strings.at[id])
        import->strings.at[id] = pc_profile_own_string(import->to, pc_profile_text(import->from, id));
    return import->strings.at[id];
}

static uint32_t function_of(struct pc_import *import, uint32_t id) {
    if (!id || !PC_VEC_COVER(&import->arena, &import->functions, id))
        return 0;
    if (!import->functions.at[id]) {
        struct pc_function row = import->from->functions.at[id];
        row.name = string_of(import, row.name);
        row.system_name = string_of(import, row.system_name);
        row.file = string_of(import, row.file);
        import->functions.at[id] = pc_profile_function(import->to, row);
    }
    return import->functions.at[id];
}

/** A call refers only to earlier ones, so they are taken in their order. */
static uint32_t inlined_of(struct pc_import *import, uint32_t id) {
    while (import->inlined.count <= id) {
        struct pc_inlined row = import->from->inlined.at[import->inlined.count];
        row.function = function_of(import, row.function);
        row.inner = row.inner ? import->inlined.at[row.inner] : 0;
        const uint32_t imported = pc_profile_inlined(import->to, row);
        if (!PC_VEC_PUSH(&import->arena, &import->inlined, imported))
            return 0;
    }
    return import->inlined.at[id];
}

void pc_import_names(struct pc_import *import, struct pc_frame *frame) {
    frame->function = function_of(import, frame->function);
    frame->inlined = frame->inlined ? inlined_of(import, frame->inlined) : 0;
}
