#include "core/symbols/locate/search_paths.h"

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/symbols/locate/host.h"
#include "core/symbols/locate/input_folder.h"

#include <errno.h>

void pc_search_paths_init(struct pc_search_paths *paths, struct pc_loans *loans,
                          const struct pc_recording *recording, const char *input_path) {
    *paths = (struct pc_search_paths){.job = loans->job,
                                      .arena = loans->arena,
                                      .loans = loans,
                                      .recording = recording,
                                      .input_path = input_path};
}

/* ---- Looking under a root ---- */

static bool may_follow(struct pc_search_paths *paths, const struct pc_root *root, const char *path) {
    if (!root->is_file &&
        (root->kind != PC_ROOT_INPUT || pc_input_folder_confines(paths->job, root->path, path)))
        return true;
    errno = ENOENT;
    return false;
}

bool pc_root_open(struct pc_search_paths *paths, const struct pc_root *root, const char *path,
                  struct pc_byte_range *out) {
    if (!may_follow(paths, root, path) || !pc_byte_range_of_file(paths->arena->ctx, path, out))
        return false;
    errno = ENOENT;
    return pc_os_has_exact_name(path); // On the device, libFoo.so and libfoo.so are two files.
}

bool pc_root_has_folder(struct pc_search_paths *paths, const struct pc_root *root, const char *path) {
    return may_follow(paths, root, path) && pc_file_is_directory(paths->arena->ctx, path);
}

bool pc_root_find(struct pc_search_paths *paths, struct pc_root *root, struct pc_arena *arena,
                  struct pc_symdir_query query, struct pc_byte_range *out) {
    if (root->is_indexed && !root->index_tried)
        root->index = pc_loans_symdir(paths->loans, root->path);
    root->index_tried = true;
    return root->index && pc_symdir_find(root->index, arena, query, out);
}

bool pc_root_is_trusted(const struct pc_search_paths *paths, const struct pc_root *root) {
    return root->kind == PC_ROOT_HOST ? pc_host_made(paths->recording) : root->kind != PC_ROOT_BINARY_CACHE;
}

const char *pc_build_id_path(struct pc_arena *arena, const char *folder, const char *build_id,
                             const char *ending) {
    const char *rest = build_id + strnlen(build_id, 2);
    return pc_path_under(arena, folder,
                         pc_bytes_str(pc_arena_printf(arena, "%.2s/%s%s", build_id, rest, ending)));
}

/* ---- Listing the roots ---- */

const char *pc_search_paths_absolute(struct pc_search_paths *paths, const char *path) {
    const char *folder = paths->job->surroundings->working_folder;
    return folder && *path && pc_path_is_relative(path) ? pc_arena_printf(paths->arena, "%s/%s", folder, path)
                                                        : path;
}

static const char *folder_under(struct pc_search_paths *paths, const struct pc_root *root, const char *folder,
                                const char *name) {
    const char *path = folder ? pc_arena_printf(paths->arena, "%s/%s", folder, name) : NULL;
    return path && pc_root_has_folder(paths, root, path) ? path : NULL;
}

static bool add_root(struct pc_search_paths *paths, struct pc_root root) {
    struct pc_os_status status;
    if (!root.path || !pc_os_status(root.path, &status))
        return false;
    root.is_file = status.kind == PC_OS_REGULAR && root.kind == PC_ROOT_SYMDIR;
    if (status.kind != PC_OS_FOLDER && !root.is_file)
        return false;
    root.debug_files = folder_under(paths, &root, root.path, "usr/lib/debug");
    root.perf_cache = folder_under(paths, &root, root.path, ".debug/.build-id");
    root.build_ids = folder_under(paths, &root, root.path, ".build-id");
    PC_VEC_PUSH(paths->arena, &paths->roots, root);
    return true;
}

/** If it is a binary_cache of simpleperf's, its files need not be at their recorded paths. */
static void add_symfs(struct pc_search_paths *paths, const char *given) {
    struct pc_root root = {.kind = PC_ROOT_SYMFS, .path = pc_search_paths_absolute(paths, given)};
    struct pc_os_status list;
    root.is_indexed = pc_os_status(pc_arena_printf(paths->arena, "%s/build_id_list", root.path), &list);
    if (!add_root(paths, root))
        pc_report_note(paths->job->report, PC_NOTE_WARNING, "symbols-unreadable", 0,
                       "--symfs %s is not a folder.", given);
}

static void add_symdir(struct pc_search_paths *paths, const char *given) {
    if (!add_root(paths, (struct pc_root){.kind = PC_ROOT_SYMDIR,
                                          .path = pc_search_paths_absolute(paths, given),
                                          .is_indexed = true}))
        pc_report_note(paths->job->report, PC_NOTE_WARNING, "symbols-unreadable", 0,
                       "--symdir %s is not a folder or a file.", given);
}

static void add_host(struct pc_search_paths *paths) {
    const struct pc_surroundings *surroundings = paths->job->surroundings;
    add_root(paths, (struct pc_root){.kind = PC_ROOT_BINARY_CACHE,
                                     .path = pc_search_paths_absolute(paths, "binary_cache"),
                                     .is_indexed = true});
    struct pc_root root = {.kind = PC_ROOT_HOST, .path = ""};
    root.debug_files = PC_OS_IS_LINUX ? folder_under(paths, &root, "", "usr/lib/debug") : NULL;
    if (surroundings->perf_build_id_folder)
        root.perf_cache = folder_under(
            paths, &root, pc_search_paths_absolute(paths, surroundings->perf_build_id_folder), ".build-id");
    if (!root.perf_cache)
        root.perf_cache = folder_under(paths, &root, surroundings->home, ".debug/.build-id");
    if (!PC_OS_IS_LINUX) // Only perf's cache can be of use, so nothing is looked for outside it.
        root.path = root.perf_cache;
    if (root.path)
        PC_VEC_PUSH(paths->arena, &paths->roots, root);
}

static void list_roots(struct pc_search_paths *paths) {
    const struct pc_options *options = paths->job->options;
    if (paths->input_path)
        add_root(paths, (struct pc_root){.kind = PC_ROOT_INPUT,
                                         .path = pc_input_folder(paths->job, paths->arena, paths->recording,
                                                                 paths->input_path)});
    if (options->symfs)
        add_symfs(paths, options->symfs);
    for (const char *const *symdir = options->symdirs; symdir && *symdir; symdir++)
        add_symdir(paths, *symdir);
    if (options->host_files && !options->symfs)
        add_host(paths);
}

struct pc_root *pc_search_paths_root(struct pc_search_paths *paths, size_t index) {
    if (!paths->listed && !paths->arena->ctx->limits.no_files)
        list_roots(paths);
    paths->listed = true;
    return index < paths->roots.count && pc_ok(paths->job->ctx) && pc_ok(paths->arena->ctx)
               ? &paths->roots.at[index]
               : NULL;
}

/* ---- The files of JIT compilers ---- */

static bool open_plain_or_gzipped(struct pc_search_paths *paths, const struct pc_root *root,
                                  struct pc_bytes path, struct pc_byte_range *out) {
    struct pc_arena scratch = {.ctx = paths->arena->ctx};
    const char *plain = pc_path_under(&scratch, root->path, path);
    const bool found = pc_root_open(paths, root, plain, out) ||
                       (strlen(plain) > strlen(root->path) &&
                        pc_root_open(paths, root, pc_arena_printf(&scratch, "%s.gz", plain), out));
    if (found)
        out->path = pc_arena_text(paths->arena, out->path, strlen(out->path));
    pc_arena_release(&scratch);
    return found;
}

bool pc_search_paths_side_file(struct pc_search_paths *paths, struct pc_bytes path,
                               struct pc_byte_range *out) {
    const struct pc_options *options = paths->job->options;
    const struct pc_bytes name = pc_text_basename(path);
    const struct pc_root *root;
    for (size_t i = 0; (root = pc_search_paths_root(paths, i)); i++)
        if (pc_root_is_trusted(paths, root) &&
            (open_plain_or_gzipped(paths, root, path, out) ||
             (root->kind != PC_ROOT_HOST && open_plain_or_gzipped(paths, root, name, out))))
            return true;
    if (!paths->input_path || !options->host_files || options->symfs)
        return false;
    const char *input = pc_path_without_last_slashes(paths->arena, paths->input_path);
    const int length = pc_path_folder_length(input);
    const int without_slash = length - (length && pc_path_is_separator(input[length - 1]));
    const struct pc_root beside = {.kind = PC_ROOT_HOST,
                                   .path = length ? pc_arena_text(paths->arena, input, (size_t)without_slash)
                                                  : "."};
    return open_plain_or_gzipped(paths, &beside, name, out);
}
