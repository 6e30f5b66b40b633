// Looks for a module at its recorded path under a root, in the package that it was mapped from, and by its
// name.
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/symbols/locate/search.h"

enum { MOST_NAMESAKES = 16 };

/** simpleperf writes "base.apk!/lib/arm64-v8a/x.so" and hiperf "app.hap!x.so", which may fit several ABIs. */
static void try_package_entries(struct pc_search *search, struct pc_candidate candidate,
                                const struct pc_zip *zip, struct pc_bytes name) {
    bool whole_name = pc_bytes_starts(name, "/");
    name = pc_bytes_after(name, whole_name ? 1 : 0);
    struct pc_byte_range content;
    size_t matches = 0;
    whole_name |= pc_text_contains(name, "/");
    const struct pc_zip_entry *entry = pc_zip_first_named(zip, name, whole_name);
    for (; entry && matches < MOST_NAMESAKES; entry = whole_name ? NULL : pc_zip_next_namesake(zip, entry)) {
        if (!pc_zip_stored_bytes(search->scratch.ctx, zip, entry, &content))
            return;
        matches++;
        if (pc_search_has_id(search))
            pc_search_try_range(search, candidate, &content);
    }
    if (matches == 1 && !pc_search_has_id(search))
        pc_search_try_range(search, candidate, &content);
}

static void try_path(struct pc_search *search, struct pc_candidate candidate, struct pc_bytes path) {
    struct pc_byte_range range;
    if (!pc_search_open(search, candidate, pc_path_under(&search->scratch, candidate.root->path, path),
                        &range))
        return;
    // A stub may have a package's name.
    struct pc_zip *zip = pc_zip_is_package_name(path) && !pc_opened_files_elf(&search->finder->opened, &range)
                             ? pc_opened_files_zip(&search->finder->opened, &range)
                             : NULL;
    if (!zip)
        pc_search_try_range(search, candidate, &range);
    else if (candidate.claim == PC_CLAIM_IDENTITY && !search->found.package &&
             !pc_search_doubts(search, candidate, &range))
        search->found.package = zip;
}

static void try_package(struct pc_search *search, struct pc_candidate candidate, struct pc_bytes package,
                        struct pc_bytes entry) {
    struct pc_byte_range range;
    if (!pc_search_open(search, candidate, pc_path_under(&search->scratch, candidate.root->path, package),
                        &range))
        return;
    const struct pc_zip *zip = pc_opened_files_zip(&search->finder->opened, &range);
    if (zip)
        try_package_entries(search, candidate, zip, entry);
}

static void try_recorded_path(struct pc_search *search, const struct pc_root *root) {
    const bool trusted = pc_root_is_trusted(search->paths, root);
    const struct pc_bytes path = pc_bytes_str(search->wanted->path);
    if ((!trusted && !pc_search_has_id(search)) ||
        (root->kind == PC_ROOT_HOST && !pc_bytes_starts(path, "/")))
        return;
    const struct pc_candidate candidate = {.root = root,
                                           .claim = trusted ? PC_CLAIM_IDENTITY : PC_CLAIM_PATH};
    try_path(search, candidate, path);
    // On this machine, whatever has taken the place of a deleted file is another, unless its build id says
    // otherwise.
    if (pc_search_path(search).size < path.size && (root->kind != PC_ROOT_HOST || pc_search_has_id(search)))
        try_path(search, candidate, pc_search_path(search));
    struct pc_bytes entry = path;
    struct pc_bytes package = pc_text_split(&entry, '!');
    if (entry.size)
        try_package(search, candidate, package, entry);
}

/** In an archive, or a file that was given on its own. Without a build id, two namesakes cannot be told
 * apart. */
static void try_only_namesake(struct pc_search *search, struct pc_root *root) {
    struct pc_symdir_query query = {.kind = PC_SYMDIR_NAME, .key = pc_search_file_name(search), .skipped = 1};
    struct pc_byte_range range;
    if (pc_search_is_over(search) || pc_search_has_id(search) ||
        pc_root_find(search->paths, root, &search->scratch, query, &range))
        return;
    query.skipped = 0;
    if (pc_root_find(search->paths, root, &search->scratch, query, &range))
        pc_search_try_range(search, (struct pc_candidate){.root = root, .claim = PC_CLAIM_NAME}, &range);
}

static void try_kernel_paths(struct pc_search *search, struct pc_root *root) {
    static const char *const around_release[][2] = {
        {"usr/lib/debug/boot/vmlinux-", ""},
        {"usr/lib/debug/lib/modules/", "/vmlinux"},
        {"boot/vmlinux-", ""},
        {"lib/modules/", "/build/vmlinux"},
    };
    const char *release =
        search->paths->recording ? search->paths->recording->metadata.text[PC_META_KERNEL] : NULL;
    for (size_t i = 0; release && i < PC_COUNT(around_release); i++) {
        const char *path =
            pc_arena_printf(&search->scratch, "%s%s%s", around_release[i][0], release, around_release[i][1]);
        pc_search_try_file(search, pc_guess(root),
                           pc_path_under(&search->scratch, root->path, pc_bytes_str(path)));
    }
    pc_search_try_file(search, pc_guess(root),
                       pc_path_under(&search->scratch, root->path, pc_bytes_str("vmlinux")));
}

void pc_search_by_path(struct pc_search *search, struct pc_root *root) {
    if (search->wanted->is_kernel && pc_search_has_id(search))
        try_kernel_paths(search, root);
    if (search->wanted->is_kernel)
        return;
    try_recorded_path(search, root);
    if (root->is_file)
        try_only_namesake(search, root);
    if (pc_root_is_users(root) && !search->stub)
        try_path(search, (struct pc_candidate){.root = root, .claim = PC_CLAIM_NAME},
                 pc_search_file_name(search));
    // A vDSO is the kernel's, and is there once for each word size.
    if (root->kind == PC_ROOT_HOST && strcmp(search->wanted->path, "[vdso]") == 0) {
        bool is_ours =
            pc_root_is_trusted(search->paths, root) && search->wanted->is_64 == (sizeof(void *) == 8);
        struct pc_byte_range vdso = pc_byte_range_of(pc_host_vdso());
        pc_search_try_range(
            search, (struct pc_candidate){.root = root, .claim = is_ours ? PC_CLAIM_IDENTITY : PC_CLAIM_NONE},
            &vdso);
    }
}
