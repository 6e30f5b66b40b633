#include "core/symbols/symdir.h"

#include "core/base/file.h"
#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/symbols/elf.h"
#include "core/symbols/zip.h"

#include <sys/stat.h>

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
                   const struct pc_extent *extent) {
    uint32_t id = pc_strings_intern(arena, &lists->keys, key);
    struct pc_symdir_file *file = PC_NEW(arena, struct pc_symdir_file);
    if (!id || !file || !PC_VEC_COVER(arena, &lists->by_key, id))
        return;
    file->extent = *extent;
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

static void add_elf(struct pc_symdir *symdir, struct pc_extent extent, const char *name) {
    struct pc_arena scratch = {.ctx = symdir->arena->ctx};
    const struct pc_elf *elf = pc_elf_open(&scratch, extent);
    if (elf && *elf->build_id) {
        extent.path = pc_arena_text(symdir->arena, extent.path, strlen(extent.path));
        append(symdir->arena, &symdir->by_build_id, pc_build_id_key(elf->build_id), &extent);
        append(symdir->arena, &symdir->by_name, pc_text_basename(pc_bytes_str(name)), &extent);
    }
    pc_arena_release(&scratch);
}

static void add_package(struct pc_symdir *symdir, struct pc_extent extent) {
    struct pc_arena scratch = {.ctx = symdir->arena->ctx};
    const struct pc_zip *zip = pc_zip_open(&scratch, extent);
    for (size_t i = 0; zip && i < zip->entries.rows.count && pc_ok(scratch.ctx); i++) {
        const struct pc_table_row *entry = &zip->entries.rows.at[i];
        struct pc_extent content;
        if (pc_bytes_ends(pc_bytes_str(entry->name), ".so") &&
            pc_zip_content(scratch.ctx, zip, entry, &content))
            add_elf(symdir, content, entry->name);
    }
    pc_arena_release(&scratch);
}

static void visit(struct scan *scan, const char *path) {
    struct stat status;
    // A build folder is mostly object files, which have no build id.
    if (pc_bytes_ends(pc_bytes_str(path), ".o") || stat(path, &status) != 0)
        return;
    struct pc_extent extent;
    if (S_ISDIR(status.st_mode)) {
        if (!pc_map_get(&scan->seen, (uint64_t)status.st_ino, (uint32_t)status.st_dev) &&
            pc_map_put(&scan->arena, &scan->seen, (uint64_t)status.st_ino, (uint32_t)status.st_dev, 1))
            PC_VEC_PUSH(&scan->arena, &scan->folders, pc_arena_text(&scan->arena, path, strlen(path)));
    } else if (pc_extent_of_file(scan->arena.ctx, path, &extent)) {
        if (pc_zip_is_package_name(pc_bytes_str(path)))
            add_package(scan->symdir, extent);
        else
            add_elf(scan->symdir, extent, path);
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
