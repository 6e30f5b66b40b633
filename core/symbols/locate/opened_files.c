#include "core/symbols/locate/opened_files.h"

struct pc_opened_file {
    struct pc_byte_range range; // With a path or memory that lasts.
    bool is_known, elf_tried, zip_tried;
    struct pc_elf *elf;
    struct pc_zip *zip;
};

void pc_opened_files_init(struct pc_opened_files *opened, struct pc_arena *arena) {
    *opened = (struct pc_opened_files){.arena = arena};
}

/** A file is known by its identity, and an image in memory by its content. */
static uint32_t key_of(struct pc_opened_files *opened, const struct pc_byte_range *range) {
    struct pc_arena *arena = opened->arena;
    if (!range->path)
        return pc_symbols_can_afford(arena->ctx, range->size)
                   ? pc_strings_intern(arena, &opened->keys, pc_byte_range_load(arena, range, 0, range->size))
                   : 0;
    struct pc_buffer key = {.arena = arena};
    pc_byte_range_key(&key, range);
    uint32_t id = pc_strings_intern(arena, &opened->keys, pc_buffer_view(&key));
    pc_arena_free(arena, key.data);
    return id;
}

static struct pc_opened_file *file_of(struct pc_opened_files *opened, const struct pc_byte_range *range) {
    const uint32_t id = key_of(opened, range);
    if (!id || !pc_ok(opened->arena->ctx) || !PC_VEC_COVER(opened->arena, &opened->files, id))
        return NULL;
    struct pc_opened_file *file = &opened->files.at[id];
    if (!file->is_known && range->path) {
        file->range = *range;
        file->range.path = pc_arena_text(opened->arena, range->path, strlen(range->path));
    } else if (!file->is_known) {
        file->range = pc_byte_range_of(pc_strings_get(&opened->keys, id));
    }
    file->is_known = true;
    return file;
}

struct pc_elf *pc_opened_files_elf(struct pc_opened_files *opened, const struct pc_byte_range *range) {
    struct pc_opened_file *file = file_of(opened, range);
    if (file && !file->elf_tried) {
        file->elf = pc_elf_open(opened->arena, file->range);
        file->elf_tried = true;
    }
    return file ? file->elf : NULL;
}

struct pc_zip *pc_opened_files_zip(struct pc_opened_files *opened, const struct pc_byte_range *range) {
    struct pc_opened_file *file = file_of(opened, range);
    if (file && !file->zip_tried) {
        file->zip = pc_zip_open(opened->arena, file->range);
        file->zip_tried = true;
    }
    return file ? file->zip : NULL;
}
