#include "core/symbols/locate/symdir.h"

#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/symbols/binary/elf.h"
#include "core/symbols/binary/zip.h"

struct list {
    struct pc_symdir_file *first, *last;
};

struct lists {
    struct pc_strings keys;
    PC_VEC(struct list) by_key;
};

struct pc_symdir {
    struct pc_arena *arena;
    struct lists by_build_id, by_name;
};

struct scan {
    struct pc_symdir *symdir;
    struct pc_arena arena; // For what only the scan needs.
    pc_name_vec folders;   // A queue.
    struct pc_map seen;
};

static void append(struct pc_arena *arena, struct lists *lists, struct pc_bytes key,
                   const struct pc_byte_range *range) {
    uint32_t id = pc_strings_intern(arena, &lists->keys, key);
    struct pc_symdir_file *file = PC_NEW(arena, struct pc_symdir_file);
    if (!id || !file || !PC_VEC_COVER(arena, &lists->by_key, id))
        return;
    file->range = *range;
    struct list *list = &lists->by_key.at[id];
    if (list->last)
        list->last->next = file;
    else
        list->first = file;
    list->last = file;
}

static const struct pc_symdir_file *first(const struct pc_arena *arena, const struct lists *lists,
                                          struct pc_bytes key) {
    uint32_t id = pc_strings_find(arena, &lists->keys, key);
    return id < lists->by_key.count ? lists->by_key.at[id].first : NULL;
}

static void add_elf(struct pc_symdir *symdir, struct pc_byte_range range, const char *name) {
    struct pc_arena scratch = {.ctx = symdir->arena->ctx};
    const struct pc_elf *elf = pc_elf_open(&scratch, range);
    if (elf && *elf->build_id) {
        range.path = pc_arena_text(symdir->arena, range.path, strlen(range.path));
        append(symdir->arena, &symdir->by_build_id, pc_build_id_key(elf->build_id), &range);
        append(symdir->arena, &symdir->by_name, pc_text_basename(pc_bytes_str(name)), &range);
    }
    pc_arena_release(&scratch);
}

static void add_package(struct pc_symdir *symdir, struct pc_byte_range range) {
    struct pc_arena scratch = {.ctx = symdir->arena->ctx};
    const struct pc_zip *zip = pc_zip_open(&scratch, range);
    for (size_t i = 0; zip && i < zip->entries.rows.count && pc_ok(scratch.ctx); i++) {
        const struct pc_table_row *entry = &zip->entries.rows.at[i];
        struct pc_byte_range content;
        if (pc_bytes_ends(pc_bytes_str(entry->name), ".so") &&
            pc_zip_content(scratch.ctx, zip, entry, &content))
            add_elf(symdir, content, entry->name);
    }
    pc_arena_release(&scratch);
}

static void visit(struct scan *scan, const char *path) {
    struct pc_os_status status;
    // A build folder is mostly object files, which have no build id.
    if (pc_bytes_ends(pc_bytes_str(path), ".o") || !pc_os_status(path, &status))
        return;
    struct pc_byte_range range;
    if (status.kind == PC_OS_FOLDER) {
        if (!pc_map_get(&scan->seen, status.inode, (uint32_t)status.device) &&
            pc_map_put(&scan->arena, &scan->seen, status.inode, (uint32_t)status.device, 1))
            PC_VEC_PUSH(&scan->arena, &scan->folders, pc_arena_text(&scan->arena, path, strlen(path)));
    } else if (pc_byte_range_of_file(scan->arena.ctx, path, &range)) {
        if (pc_zip_is_package_name(pc_bytes_str(path)))
            add_package(scan->symdir, range);
        else
            add_elf(scan->symdir, range, path);
    }
}

static void list_folder(struct scan *scan, const char *folder) {
    struct pc_arena scratch = {.ctx = scan->arena.ctx};
    pc_name_vec names = {0};
    pc_file_list(&scratch, folder, &names);
    for (size_t i = 0; i < names.count && pc_poll(scratch.ctx); i++)
        visit(scan, pc_arena_printf(&scratch, "%s/%s", folder, names.at[i]));
    pc_arena_release(&scratch);
}

struct pc_symdir *pc_symdir_scan(struct pc_arena *arena, const char *folder) {
    struct scan scan = {.symdir = PC_NEW(arena, struct pc_symdir), .arena = {.ctx = arena->ctx}};
    if (!scan.symdir)
        return NULL;
    scan.symdir->arena = arena;
    visit(&scan, folder);
    for (size_t i = 0; i < scan.folders.count && pc_ok(arena->ctx); i++)
        list_folder(&scan, scan.folders.at[i]);
    pc_arena_release(&scan.arena);
    return scan.symdir;
}

const struct pc_symdir_file *pc_symdir_find(const struct pc_symdir *symdir, const char *build_id) {
    return first(symdir->arena, &symdir->by_build_id, pc_build_id_key(build_id));
}

const struct pc_symdir_file *pc_symdir_namesake(const struct pc_symdir *symdir, struct pc_bytes name) {
    return first(symdir->arena, &symdir->by_name, name);
}
