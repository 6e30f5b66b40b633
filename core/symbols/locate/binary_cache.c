#include "core/symbols/locate/binary_cache.h"

#include "core/os/file.h"

#include <stdlib.h>

struct slot {
    void *item; // NULL for a file of another kind.
    bool filled;
};

/** One kind of thing that is kept, by a key of bytes. */
struct shelf {
    struct pc_strings keys;
    PC_VEC(struct slot) slots;
};

struct pc_binary_cache {
    struct pc_arena arena;
    struct shelf elves, zips, combined, symdirs;
};

struct pc_binary_cache *pc_binary_cache_create(struct pc_context *ctx) {
    return pc_arena_create(ctx, sizeof(struct pc_binary_cache));
}

void pc_binary_cache_destroy(struct pc_binary_cache *binaries) {
    for (size_t i = 0; binaries && i < binaries->combined.slots.count; i++)
        pc_binary_destroy(binaries->combined.slots.at[i].item);
    pc_arena_destroy(binaries);
}

/** The slot for a key if it has still to be filled; else NULL, and what it holds is in `item_out`. */
static struct slot *vacancy(struct pc_arena *arena, struct shelf *shelf, struct pc_bytes key,
                            void **item_out) {
    *item_out = NULL;
    uint32_t id = pc_strings_intern(arena, &shelf->keys, key);
    if (!id || !PC_VEC_COVER(arena, &shelf->slots, id))
        return NULL;
    struct slot *slot = &shelf->slots.at[id];
    *item_out = slot->item;
    if (slot->filled)
        return NULL;
    slot->filled = true;
    return slot;
}

/** As vacancy(), and makes the range last as long as the shelf. */
static struct slot *vacancy_for_extent(struct pc_arena *arena, struct shelf *shelf,
                                       struct pc_byte_range *range, void **item_out) {
    if (!range->path) {
        struct pc_bytes content = pc_byte_range_load(arena, range, 0, range->size);
        struct slot *slot = vacancy(arena, shelf, content, item_out);
        if (slot)
            *range = pc_byte_range_of(pc_strings_get(&shelf->keys, (uint32_t)(slot - shelf->slots.at)));
        return slot;
    }
    // A identity can come again once its file is removed. A path alone would make a copy for each alias.
    char real_path[PC_OS_PATH_BYTES];
    struct pc_buffer key = {.arena = arena};
    pc_buffer_add(&key, &range->identity, sizeof range->identity);
    pc_buffer_le64(&key, range->offset);
    pc_buffer_le64(&key, range->size);
    pc_buffer_str(&key, pc_os_real_path(range->path, real_path) ? real_path : range->path);
    struct slot *slot = pc_ok(arena->ctx) ? vacancy(arena, shelf, pc_buffer_view(&key), item_out) : NULL;
    pc_arena_free(arena, key.data);
    if (slot)
        range->path = pc_arena_text(arena, range->path, strlen(range->path));
    return slot;
}

struct pc_elf *pc_binary_cache_elf(struct pc_binary_cache *binaries, const struct pc_byte_range *range) {
    struct pc_byte_range lasting = *range;
    void *item = NULL;
    struct slot *slot = vacancy_for_extent(&binaries->arena, &binaries->elves, &lasting, &item);
    if (slot)
        item = slot->item = pc_elf_open(&binaries->arena, lasting);
    return item;
}

struct pc_zip *pc_binary_cache_zip(struct pc_binary_cache *binaries, const struct pc_byte_range *range) {
    struct pc_byte_range lasting = *range;
    void *item = NULL;
    struct slot *slot = vacancy_for_extent(&binaries->arena, &binaries->zips, &lasting, &item);
    if (slot)
        item = slot->item = pc_zip_open(&binaries->arena, lasting);
    return item;
}

struct pc_binary *pc_binary_cache_combine(struct pc_binary_cache *binaries, struct pc_elf *elf,
                                          struct pc_elf *debug, struct pc_elf *shared) {
    const struct pc_elf *key[] = {elf, debug, shared};
    void *item = NULL;
    struct slot *slot = vacancy(&binaries->arena, &binaries->combined, pc_bytes_of(key, sizeof key), &item);
    if (slot)
        item = slot->item = pc_binary_create(elf, debug, shared);
    return item;
}

const struct pc_symdir *pc_binary_cache_symdir(struct pc_binary_cache *binaries, const char *folder) {
    void *item = NULL;
    struct slot *slot = vacancy(&binaries->arena, &binaries->symdirs, pc_bytes_str(folder), &item);
    if (slot)
        item = slot->item = pc_symdir_scan(&binaries->arena, folder);
    return item;
}
