#include "core/symbols/places.h"

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/symbols/extent.h"
#include "core/symbols/host.h"

#include <errno.h>
#include <stdlib.h>

static const char *folder_under(struct pc_places *places, const char *root, const char *name) {
    const char *path = root ? pc_arena_printf(places->arena, "%s/%s", root, name) : NULL;
    return path && pc_file_is_directory(places->job->ctx, path) ? path : NULL;
}

static bool is_file(struct pc_places *places, const char *path) {
    struct pc_extent extent;
    return pc_extent_of_file(places->job->ctx, path, &extent);
}

static bool add_tree(struct pc_places *places, enum pc_tree_kind kind, const char *root, bool searched) {
    if (!pc_file_is_directory(places->job->ctx, root))
        return false;
    struct pc_tree tree = {.kind = kind, .root = root, .searched = searched};
    tree.debug_files = folder_under(places, root, "usr/lib/debug");
    tree.perf_cache = folder_under(places, root, ".debug/.build-id");
    tree.build_ids = folder_under(places, root, ".build-id");
    PC_VEC_PUSH(places->arena, &places->trees, tree);
    return true;
}

static void add_named_tree(struct pc_places *places, const char *option, const char *root, bool searched) {
    if (!add_tree(places, PC_TREE_USER, root, searched))
        pc_report_note(places->job->report, PC_NOTE_WARNING, 0, "%s %s is not a folder.", option, root);
}

static void add_input_tree(struct pc_places *places) {
    size_t length = strlen(places->input_path);
    while (length > 1 && places->input_path[length - 1] == '/') // The recording may be a folder.
        length--;
    places->input_path = pc_arena_text(places->arena, places->input_path, length);
    add_tree(places, PC_TREE_INPUT, pc_arena_printf(places->arena, "%s.symfs", places->input_path), false);
}

static void add_host_tree(struct pc_places *places) {
    struct pc_tree tree = {.kind = PC_TREE_HOST, .root = ""};
    tree.debug_files = folder_under(places, "", "usr/lib/debug");
    tree.perf_cache = folder_under(places, getenv("PERF_BUILDID_DIR"), ".build-id");
    if (!tree.perf_cache)
        tree.perf_cache = folder_under(places, getenv("HOME"), ".debug/.build-id");
    PC_VEC_PUSH(places->arena, &places->trees, tree);
}

static void list_trees(struct pc_places *places) {
    const struct pc_options *options = places->job->options;
    if (places->input_path)
        add_input_tree(places);
    if (options->symfs) { // If it is a binary_cache, its files need not be at their recorded paths.
        bool is_cache = is_file(places, pc_arena_printf(places->arena, "%s/build_id_list", options->symfs));
        add_named_tree(places, "--symfs", options->symfs, is_cache);
    }
    for (const char *const *symdir = options->symdirs; symdir && *symdir; symdir++)
        add_named_tree(places, "--symdir", *symdir, true);
    if (!options->symfs) {
        add_tree(places, PC_TREE_CACHE, "binary_cache", true);
        add_host_tree(places);
    }
}

const struct pc_tree *pc_places_tree(struct pc_places *places, size_t index) {
    if (!places->listed && !places->job->options->no_files)
        list_trees(places);
    places->listed = true;
    return index < places->trees.count && pc_ok(places->job->ctx) ? &places->trees.at[index] : NULL;
}

void pc_places_deinit(struct pc_places *places) {
    pc_debuginfod_destroy(places->debuginfod);
}

bool pc_places_trust(const struct pc_places *places, const struct pc_tree *tree) {
    if (tree->kind == PC_TREE_HOST)
        return places->facts && pc_host_made(places->facts);
    return tree->kind != PC_TREE_CACHE;
}

bool pc_places_is_newer_than_input(const struct pc_places *places, uint64_t modified_ns) {
    struct pc_extent input;
    return places->input_path && pc_extent_of_file(places->job->ctx, places->input_path, &input) &&
           modified_ns > input.stamp.modified_ns;
}

static const char *path_beside(struct pc_arena *arena, const char *path, struct pc_bytes name) {
    const char *slash = strrchr(path, '/');
    return pc_path_under(arena, slash ? pc_arena_text(arena, path, (size_t)(slash - path)) : ".", name);
}

const char *pc_places_side_file(struct pc_places *places, struct pc_bytes path) {
    struct pc_bytes name = pc_text_basename(path);
    const struct pc_tree *tree;
    for (size_t i = 0; (tree = pc_places_tree(places, i)); i++) {
        if (!pc_places_trust(places, tree))
            continue;
        const char *whole = pc_path_under(places->arena, tree->root, path);
        if (is_file(places, whole))
            return whole;
        const char *flat = pc_path_under(places->arena, tree->root, name);
        if (tree->kind != PC_TREE_HOST && is_file(places, flat))
            return flat;
    }
    if (!places->input_path || places->job->options->symfs)
        return NULL;
    const char *beside = path_beside(places->arena, places->input_path, name);
    return is_file(places, beside) ? beside : NULL;
}

struct pc_debuginfod *pc_places_debuginfod(struct pc_places *places) {
    const struct pc_options *options = places->job->options;
    if (options->debuginfod && !options->no_files && !places->debuginfod_tried)
        places->debuginfod = pc_debuginfod_create(places->job);
    places->debuginfod_tried = true;
    return places->debuginfod;
}

const char *pc_build_id_path(struct pc_arena *arena, const char *folder, const char *build_id,
                             const char *ending) {
    const char *rest = build_id + strnlen(build_id, 2);
    return pc_path_under(arena, folder,
                         pc_bytes_str(pc_arena_printf(arena, "%.2s/%s%s", build_id, rest, ending)));
}

char *pc_read_text_file(struct pc_arena *arena, const char *path, size_t *size_out) {
    struct pc_extent file;
    if (!pc_extent_of_file(arena->ctx, path, &file))
        return NULL;
    errno = ENOMEM;
    struct pc_buffer text = {.arena = arena};
    if (!pc_symbols_can_afford(arena->ctx, file.size) || !pc_file_read_all(path, &text))
        return NULL;
    *size_out = text.size;
    pc_buffer_char(&text, '\0');
    return pc_ok(arena->ctx) ? (char *)text.data : NULL;
}
