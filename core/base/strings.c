#include "core/base/strings.h"

static uint32_t find(const struct pc_strings *strings, uint64_t hash, struct pc_bytes text) {
    struct pc_probe probe = pc_index_probe(&strings->index, hash);
    uint32_t id = pc_probe_next(&probe);
    while (id && !pc_bytes_equal(strings->rows.at[id], text))
        id = pc_probe_next(&probe);
    return id;
}

uint32_t pc_strings_find(const struct pc_arena *arena, const struct pc_strings *strings,
                         struct pc_bytes text) {
    return text.size ? find(strings, pc_hash_bytes(arena->ctx->seed, text.data, text.size), text) : 0;
}

uint32_t pc_strings_intern(struct pc_arena *arena, struct pc_strings *strings, struct pc_bytes text) {
    if (text.size == 0)
        return 0;
    uint64_t hash = pc_hash_bytes(arena->ctx->seed, text.data, text.size);
    uint32_t id = find(strings, hash, text);
    if (id)
        return id;
    if (strings->rows.count == 0 && !PC_VEC_PUSH(arena, &strings->rows, pc_bytes_str("")))
        return 0;
    id = (uint32_t)strings->rows.count;
    text.data = pc_arena_copy(arena, text.data, text.size);
    bool added = text.data && PC_VEC_PUSH(arena, &strings->rows, text) &&
                 pc_index_add(arena, &strings->index, hash, id);
    return added ? id : 0;
}
