#include "core/model/recording.h"

void pc_recording_edit(struct pc_recording *recording) {
    if (recording->before_edit)
        recording->before_edit(recording->before_edit_user);
    recording->generation++;
}

const struct pc_stored_file *pc_recording_find_file(const struct pc_recording *recording,
                                                    struct pc_bytes path) {
    uint32_t id = pc_strings_find(&recording->arena, &recording->paths, path);
    return id && id <= recording->files.count ? recording->files.at[id - 1] : NULL;
}

struct pc_stored_file *pc_recording_file(struct pc_recording *recording, struct pc_bytes path) {
    struct pc_arena *arena = &recording->arena;
    uint32_t id = pc_strings_intern(arena, &recording->paths, path);
    if (id == 0 || !PC_VEC_COVER(arena, &recording->files, id - 1) || !pc_ok(arena->ctx))
        return NULL;
    struct pc_stored_file **file = &recording->files.at[id - 1];
    if (!*file && (*file = PC_NEW(arena, struct pc_stored_file)))
        (*file)->path = (const char *)pc_strings_get(&recording->paths, id).data;
    return *file;
}
