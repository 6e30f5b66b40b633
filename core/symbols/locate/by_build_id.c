// Looks for a module by its build id: in the folders that file binaries that way, in the index of a --symdir,
// and on debuginfod servers.
#include "core/io/file.h"
#include "core/symbols/locate/search.h"

enum { MOST_FILES_OF_A_BUILD = 256, BREAKPAD_ID_DIGITS = 32 };

const char *pc_search_plain_id(struct pc_search *search) {
    struct pc_bytes id = pc_bytes_str(search->build_id);
    while (!search->code && id.size > 8 && pc_bytes_ends(id, "00000000"))
        id.size -= 8;
    return pc_arena_text(&search->scratch, id.data, id.size);
}

static void try_id_folder(struct pc_search *search, const struct pc_root *root, const char *folder,
                          const char *const *endings) {
    if (!folder ||
        !pc_root_has_folder(search->paths, root,
                            pc_path_under(&search->scratch, folder, pc_bytes_str_first(search->build_id, 2))))
        return;
    const char *id = pc_search_plain_id(search);
    for (; *endings; endings++) {
        pc_search_try_file(search, pc_guess(root), pc_build_id_path(&search->scratch, folder, id, *endings));
        if (strcmp(id, search->build_id) != 0)
            pc_search_try_file(search, pc_guess(root),
                               pc_build_id_path(&search->scratch, folder, search->build_id, *endings));
    }
}

static void try_index(struct pc_search *search, struct pc_root *root) {
    struct pc_symdir_query query = {.kind = PC_SYMDIR_ELF_ID, .key = pc_build_id_key(search->build_id)};
    struct pc_byte_range range;
    for (; query.skipped < MOST_FILES_OF_A_BUILD && !pc_search_is_over(search) &&
           pc_root_find(search->paths, root, &search->scratch, query, &range);
         query.skipped++)
        pc_search_try_range(search, pc_guess(root), &range);
    // Another build of the module is worth telling of.
    const struct pc_symdir_query by_name = {.kind = PC_SYMDIR_NAME, .key = pc_search_file_name(search)};
    if (!query.skipped && !search->code && !search->found.refused_path &&
        pc_root_find(search->paths, root, &search->scratch, by_name, &range))
        pc_search_try_range(search, (struct pc_candidate){.root = root, .claim = PC_CLAIM_NAME}, &range);
}

void pc_search_by_build_id(struct pc_search *search, struct pc_root *root) {
    static const char *const in_perf_cache[] = {"/elf", "/debug", "/vdso", "", NULL};
    static const char *const in_id_folder[] = {".debug", "", NULL};
    if (!pc_search_has_id(search))
        return;
    try_id_folder(search, root, root->perf_cache, in_perf_cache);
    try_id_folder(search, root, root->build_ids, in_id_folder);
    if (root->debug_files)
        try_id_folder(search, root, pc_arena_printf(&search->scratch, "%s/.build-id", root->debug_files),
                      in_id_folder);
    try_index(search, root);
}

bool pc_search_breakpad(struct pc_search *search, struct pc_byte_range *out) {
    const char *short_id = pc_arena_printf(&search->scratch, "%.*s", BREAKPAD_ID_DIGITS, search->build_id);
    const struct pc_symdir_query queries[] = {
        {.kind = PC_SYMDIR_BREAKPAD_ID, .key = pc_build_id_key(search->build_id)},
        {.kind = PC_SYMDIR_BREAKPAD_SHORT_ID, .key = pc_build_id_key(short_id)}};
    struct pc_root *root;
    for (size_t i = 0; pc_search_has_id(search) && (root = pc_search_paths_root(search->paths, i)); i++)
        for (size_t k = 0; k < PC_COUNT(queries); k++)
            if (pc_root_find(search->paths, root, &search->scratch, queries[k], out) && out->size)
                return true;
    return false;
}

void pc_search_debuginfod(struct pc_search *search, enum pc_debuginfod_file kind) {
    struct pc_finder *finder = search->finder;
    if (!pc_search_has_id(search) || !finder->job->options->debuginfod || finder->ctx.limits.no_files)
        return;
    if (!finder->debuginfod_tried)
        finder->debuginfod = pc_debuginfod_create(finder->job);
    finder->debuginfod_tried = true;
    pc_search_try_file(
        search, pc_guess(NULL),
        pc_debuginfod_fetch(finder->debuginfod, &search->scratch, kind, pc_search_plain_id(search)));
}
