#include "core/symbols/locate/search_paths.h"

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/symbols/binary/byte_range.h"
#include "core/symbols/locate/host.h"

#include <errno.h>
#include <stdlib.h>

static const char *folder_under(struct pc_search_paths *search_paths, const char *root, const char *name) {
    const char *path = root ? pc_arena_printf(search_paths->arena, "%s/%s", root, name) : NULL;
    return path && pc_file_is_directory(search_paths->job->ctx, path) ? path : NULL;
}

static bool is_file(struct pc_search_paths *search_paths, const char *path) {
    struct pc_byte_range range;
    return pc_byte_range_of_file(search_paths->job->ctx, path, &range);
}

static bool add_tree(struct pc_search_paths *search_paths, enum pc_tree_kind kind, const char *root,
                     bool searched) {
    if (!pc_file_is_directory(search_paths->job->ctx, root))
        return false;
    struct pc_tree tree = {.kind = kind, .root = root, .searched = searched};
    tree.debug_files = folder_under(search_paths, root, "usr/lib/debug");
    tree.perf_cache = folder_under(search_paths, root, ".debug/.build-id");
    tree.build_ids = folder_under(search_paths, root, ".build-id");
    PC_VEC_PUSH(search_paths->arena, &search_paths->trees, tree);
    return true;
}

static void add_named_tree(struct pc_search_paths *search_paths, const char *option, const char *root,
                           bool searched) {
    if (!add_tree(search_paths, PC_TREE_USER, root, searched))
        pc_report_note(search_paths->job->report, PC_NOTE_WARNING, 0, "%s %s is not a folder.", option, root);
}

static void add_input_tree(struct pc_search_paths *search_paths) {
    size_t length = strlen(search_paths->input_path);
    while (length > 1 && search_paths->input_path[length - 1] == '/') // The recording may be a folder.
        length--;
    search_paths->input_path = pc_arena_text(search_paths->arena, search_paths->input_path, length);
    add_tree(search_paths, PC_TREE_INPUT,
             pc_arena_printf(search_paths->arena, "%s.symfs", search_paths->input_path), false);
}

static void add_host_tree(struct pc_search_paths *search_paths) {
    struct pc_tree tree = {.kind = PC_TREE_HOST, .root = ""};
    tree.debug_files = folder_under(search_paths, "", "usr/lib/debug");
    tree.perf_cache =
        folder_under(search_paths, search_paths->job->surroundings->perf_build_id_folder, ".build-id");
    if (!tree.perf_cache)
        tree.perf_cache =
            folder_under(search_paths, search_paths->job->surroundings->home, ".debug/.build-id");
    PC_VEC_PUSH(search_paths->arena, &search_paths->trees, tree);
}

static void list_trees(struct pc_search_paths *search_paths) {
    const struct pc_options *options = search_paths->job->options;
    if (search_paths->input_path)
        add_input_tree(search_paths);
    if (options->symfs) { // If it is a binary_cache, its files need not be at their recorded paths.
        bool is_cache =
            is_file(search_paths, pc_arena_printf(search_paths->arena, "%s/build_id_list", options->symfs));
        add_named_tree(search_paths, "--symfs", options->symfs, is_cache);
    }
    for (const char *const *symdir = options->symdirs; symdir && *symdir; symdir++)
        add_named_tree(search_paths, "--symdir", *symdir, true);
    if (!options->symfs) {
        add_tree(search_paths, PC_TREE_CACHE, "binary_cache", true);
        add_host_tree(search_paths);
    }
}

const struct pc_tree *pc_search_paths_tree(struct pc_search_paths *search_paths, size_t index) {
    if (!search_paths->listed && !search_paths->job->options->no_files)
        list_trees(search_paths);
    search_paths->listed = true;
    return index < search_paths->trees.count && pc_ok(search_paths->job->ctx) ? &search_paths->trees.at[index]
                                                                              : NULL;
}

void pc_search_paths_deinit(struct pc_search_paths *search_paths) {
    pc_debuginfod_destroy(search_paths->debuginfod);
}

bool pc_search_paths_trust(const struct pc_search_paths *search_paths, const struct pc_tree *tree) {
    if (tree->kind == PC_TREE_HOST)
        return search_paths->metadata && pc_host_made(search_paths->metadata);
    return tree->kind != PC_TREE_CACHE;
}

bool pc_search_paths_is_newer_than_input(const struct pc_search_paths *search_paths, uint64_t modified_ns) {
    struct pc_byte_range input;
    return search_paths->input_path &&
           pc_byte_range_of_file(search_paths->job->ctx, search_paths->input_path, &input) &&
           modified_ns > input.identity.modified_ns;
}

static const char *path_beside(struct pc_arena *arena, const char *path, struct pc_bytes name) {
    const char *slash = strrchr(path, '/');
    return pc_path_under(arena, slash ? pc_arena_text(arena, path, (size_t)(slash - path)) : ".", name);
}

const char *pc_search_paths_side_file(struct pc_search_paths *search_paths, struct pc_bytes path) {
    struct pc_bytes name = pc_text_basename(path);
    const struct pc_tree *tree;
    for (size_t i = 0; (tree = pc_search_paths_tree(search_paths, i)); i++) {
        if (!pc_search_paths_trust(search_paths, tree))
            continue;
        const char *whole = pc_path_under(search_paths->arena, tree->root, path);
        if (is_file(search_paths, whole))
            return whole;
        const char *flat = pc_path_under(search_paths->arena, tree->root, name);
        if (tree->kind != PC_TREE_HOST && is_file(search_paths, flat))
            return flat;
    }
    if (!search_paths->input_path || search_paths->job->options->symfs)
        return NULL;
    const char *beside = path_beside(search_paths->arena, search_paths->input_path, name);
    return is_file(search_paths, beside) ? beside : NULL;
}

struct pc_debuginfod *pc_search_paths_debuginfod(struct pc_search_paths *search_paths) {
    const struct pc_options *options = search_paths->job->options;
    if (options->debuginfod && !options->no_files && !search_paths->debuginfod_tried)
        search_paths->debuginfod = pc_debuginfod_create(search_paths->job);
    search_paths->debuginfod_tried = true;
    return search_paths->debuginfod;
}

const char *pc_build_id_path(struct pc_arena *arena, const char *folder, const char *build_id,
                             const char *ending) {
    const char *rest = build_id + strnlen(build_id, 2);
    return pc_path_under(arena, folder,
                         pc_bytes_str(pc_arena_printf(arena, "%.2s/%s%s", build_id, rest, ending)));
}

char *pc_read_text_file(struct pc_arena *arena, const char *path, size_t *size_out) {
    struct pc_byte_range file;
    if (!pc_byte_range_of_file(arena->ctx, path, &file))
        return NULL;
    errno = ENOMEM;
    struct pc_buffer text = {.arena = arena};
    if (!pc_symbols_can_afford(arena->ctx, file.size) || !pc_file_read_all(path, &text))
        return NULL;
    *size_out = text.size;
    pc_buffer_char(&text, '\0');
    return pc_ok(arena->ctx) ? (char *)text.data : NULL;
}
