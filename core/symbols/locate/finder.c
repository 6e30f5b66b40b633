#include "core/symbols/locate/finder.h"

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/symbols/locate/host.h"

#include <errno.h>
#include <zlib.h>

enum { LONGEST_PATH_BYTES = 4096, MOST_NAMESAKES = 16, MOST_COPIES = 16, MOST_FILES_OF_A_BUILD = 256 };

struct search {
    struct pc_search_paths *search_paths;
    struct pc_binary_cache *binaries;
    const struct pc_wanted *wanted;
    struct pc_arena scratch;
    const char *build_id; // The recorded one until a binary is found, then that one's.
    struct pc_elf *code, *debug, *stub;
    struct pc_found found;
};

/** What speaks for a file, short of a build id. */
enum claim {
    CLAIM_NONE,     // It is a guess; if it does not fit, that is not worth telling.
    CLAIM_NAME,     // It has the module's name. That will do only if the file has no build id either.
    CLAIM_PATH,     // It is at the recorded path, but in a place that is not trusted.
    CLAIM_IDENTITY, // It is at the recorded path in a trusted place, or the user has said that it is the one.
};

struct candidate {
    const struct pc_tree *tree; // NULL if it is from none.
    enum claim claim;
};

static const struct candidate guess = {NULL, CLAIM_NONE};

/* ---- Judging a file ---- */

static bool has_code(struct pc_elf *elf) {
    const struct pc_elf_section *text = pc_elf_find(elf, ".text");
    return (elf->segments.count || elf->type == PC_ET_REL) && !(text && text->type == PC_SHT_NOBITS);
}

static int richness(struct pc_elf *elf) {
    return 2 * pc_elf_has(elf, ".debug_info") + pc_elf_has(elf, ".symtab");
}

static bool has_debug_information(const struct search *s) {
    return PC_MAX(richness(s->code), richness(s->debug)) >= 2;
}

static bool is_over(const struct search *s) {
    return (s->code && has_debug_information(s)) || !pc_ok(s->scratch.ctx);
}

static bool has_id(const char *build_id) {
    return pc_build_id_key(build_id).size != 0;
}

static void take(struct search *s, struct pc_elf *elf) {
    if (elf->segments.count == 0 && elf->type != PC_ET_REL) {
        s->stub = s->stub ? s->stub : elf;
        return;
    }
    s->build_id = elf->build_id;
    if (!s->code && has_code(elf))
        s->code = elf;
    else if (richness(elf) > PC_MAX(richness(s->code), richness(s->debug)))
        s->debug = elf;
}

static void refuse(struct search *s, struct candidate candidate, const char *path,
                   enum pc_unnamed_reason reason, const char *why) {
    if (candidate.claim == CLAIM_NONE || s->found.refused_path || !path)
        return;
    s->found.reason = reason;
    s->found.refused_path = pc_arena_printf(s->search_paths->arena, "%s", path);
    s->found.refused_why = pc_arena_printf(s->search_paths->arena, "%s", why);
    s->found.refused_on_host = candidate.tree && candidate.tree->kind == PC_TREE_HOST;
}

static bool is_stale(const struct search *s, struct candidate candidate, const struct pc_byte_range *range) {
    return candidate.tree && candidate.tree->kind == PC_TREE_HOST && range->path &&
           pc_search_paths_is_newer_than_input(s->search_paths, range->identity.modified_ns);
}

static void judge(struct search *s, struct candidate candidate, struct pc_elf *elf) {
    const char *path = elf->range.path;
    if (has_id(s->build_id)) {
        if (pc_bytes_equal(pc_build_id_key(s->build_id), pc_build_id_key(elf->build_id)))
            take(s, elf);
        else
            refuse(s, candidate, path, PC_UNNAMED_BUILD_ID_DIFFERS,
                   *elf->build_id ? pc_arena_printf(&s->scratch, "has the build id %s", elf->build_id)
                                  : "has no build id");
    } else if (s->code) {
        return; // Nothing could show that two files belong together.
    } else if (candidate.claim == CLAIM_IDENTITY && is_stale(s, candidate, &elf->range)) {
        refuse(s, candidate, path, PC_UNNAMED_BUILD_ID_DIFFERS, "is newer than the recording");
    } else if (candidate.claim == CLAIM_IDENTITY || (candidate.claim == CLAIM_NAME && !*elf->build_id)) {
        take(s, elf);
    }
}

static void try_range(struct search *s, struct candidate candidate, const struct pc_byte_range *range) {
    if (is_over(s))
        return;
    struct pc_elf *elf = pc_binary_cache_elf(s->binaries, range);
    if (elf && (elf->sections.count || elf->segments.count))
        judge(s, candidate, elf);
    else
        refuse(s, candidate, range->path, PC_UNNAMED_UNREADABLE, "is not an ELF file, or is damaged");
}

static bool open_file(struct search *s, struct candidate candidate, const char *path,
                      struct pc_byte_range *out) {
    if (!path || is_over(s))
        return false;
    if (pc_byte_range_of_file(s->scratch.ctx, path, out))
        return true;
    if (errno == EACCES || errno == EINVAL)
        refuse(s, candidate, path, PC_UNNAMED_UNREADABLE,
               errno == EACCES ? "may not be read" : "is not a regular file");
    return false;
}

static void try_file(struct search *s, struct candidate candidate, const char *path) {
    struct pc_byte_range range;
    if (open_file(s, candidate, path, &range))
        try_range(s, candidate, &range);
}

/* ---- By path ---- */

/** simpleperf writes "base.apk!/lib/arm64-v8a/x.so" and hiperf "app.hap!x.so", which may fit several ABIs. */
static void try_package_entries(struct search *s, struct candidate candidate, const struct pc_zip *zip,
                                struct pc_bytes name) {
    bool whole_name = pc_bytes_starts(name, "/");
    name = pc_bytes_after(name, whole_name ? 1 : 0);
    struct pc_byte_range content;
    size_t matches = 0;
    whole_name |= pc_text_contains(name, "/");
    const struct pc_table_row *entry = pc_zip_first_named(zip, name, whole_name);
    for (; entry && matches < MOST_NAMESAKES; entry = whole_name ? NULL : pc_zip_next_namesake(zip, entry)) {
        if (!pc_zip_content(s->scratch.ctx, zip, entry, &content))
            return;
        matches++;
        if (has_id(s->build_id))
            try_range(s, candidate, &content);
    }
    if (matches == 1 && !has_id(s->build_id))
        try_range(s, candidate, &content);
}

static void try_path(struct search *s, struct candidate candidate, struct pc_bytes path) {
    struct pc_byte_range range;
    if (!open_file(s, candidate, pc_path_under(&s->scratch, candidate.tree->root, path), &range))
        return;
    // A stub may have a package's name.
    struct pc_zip *zip = pc_zip_is_package_name(path) && !pc_binary_cache_elf(s->binaries, &range)
                             ? pc_binary_cache_zip(s->binaries, &range)
                             : NULL;
    if (!zip)
        try_range(s, candidate, &range);
    else if (candidate.claim == CLAIM_IDENTITY && !s->found.package && !is_stale(s, candidate, &range))
        s->found.package = zip;
}

static void try_package(struct search *s, struct candidate candidate, struct pc_bytes package,
                        struct pc_bytes entry) {
    struct pc_byte_range range;
    if (!open_file(s, candidate, pc_path_under(&s->scratch, candidate.tree->root, package), &range))
        return;
    const struct pc_zip *zip = pc_binary_cache_zip(s->binaries, &range);
    if (zip)
        try_package_entries(s, candidate, zip, entry);
}

static struct pc_bytes path_on_disk(const struct search *s) {
    static const char deleted[] = " (deleted)";
    struct pc_bytes path = pc_bytes_str(s->wanted->path);
    if (pc_bytes_ends(path, deleted) && has_id(s->build_id)) // Something else may be there now.
        path.size -= sizeof deleted - 1;
    return path;
}

static void try_recorded_path(struct search *s, const struct pc_tree *tree) {
    bool trusted = pc_search_paths_trust(s->search_paths, tree);
    struct pc_bytes path = pc_bytes_str(s->wanted->path);
    if ((!trusted && !has_id(s->build_id)) || (tree->kind == PC_TREE_HOST && !pc_bytes_starts(path, "/")))
        return;
    struct candidate candidate = {tree, trusted ? CLAIM_IDENTITY : CLAIM_PATH};
    try_path(s, candidate, path);
    if (path_on_disk(s).size < path.size)
        try_path(s, candidate, path_on_disk(s));
    struct pc_bytes entry = path;
    struct pc_bytes package = pc_text_split(&entry, '!');
    if (entry.size)
        try_package(s, candidate, package, entry);
}

static struct pc_bytes file_name(const struct search *s) {
    struct pc_bytes name = pc_text_basename(path_on_disk(s));
    size_t mark = pc_text_find(name, "!");
    return mark == SIZE_MAX ? name : pc_bytes_after(name, mark + 1);
}

static void try_kernel_paths(struct search *s, const struct pc_tree *tree) {
    static const char *const around_release[][2] = {
        {"usr/lib/debug/boot/vmlinux-", ""},
        {"usr/lib/debug/lib/modules/", "/vmlinux"},
        {"boot/vmlinux-", ""},
        {"lib/modules/", "/build/vmlinux"},
    };
    const char *release = s->search_paths->metadata ? s->search_paths->metadata->text[PC_META_KERNEL] : NULL;
    for (size_t i = 0; release && i < PC_COUNT(around_release); i++) {
        const char *path =
            pc_arena_printf(&s->scratch, "%s%s%s", around_release[i][0], release, around_release[i][1]);
        try_file(s, guess, pc_path_under(&s->scratch, tree->root, pc_bytes_str(path)));
    }
    try_file(s, guess, pc_path_under(&s->scratch, tree->root, pc_bytes_str("vmlinux")));
}

static void try_by_path(struct search *s, const struct pc_tree *tree) {
    if (s->wanted->is_kernel && has_id(s->build_id))
        try_kernel_paths(s, tree);
    if (s->wanted->is_kernel)
        return;
    try_recorded_path(s, tree);
    if (tree->kind == PC_TREE_USER && !s->stub)
        try_path(s, (struct candidate){tree, CLAIM_NAME}, file_name(s));
    // A vDSO is the kernel's, and is there once for each word size.
    if (tree->kind == PC_TREE_HOST && strcmp(s->wanted->path, "[vdso]") == 0) {
        bool is_ours =
            pc_search_paths_trust(s->search_paths, tree) && s->wanted->is_64 == (sizeof(void *) == 8);
        struct pc_byte_range vdso = pc_byte_range_of(pc_host_vdso());
        try_range(s, (struct candidate){tree, is_ours ? CLAIM_IDENTITY : CLAIM_NONE}, &vdso);
    }
}

/* ---- By build id ---- */

/** Without the zeros that simpleperf fills a short one with. */
static const char *unfilled_id(struct search *s) {
    struct pc_bytes id = pc_bytes_str(s->build_id);
    while (!s->code && id.size > 8 && pc_bytes_ends(id, "00000000"))
        id.size -= 8;
    return pc_arena_text(&s->scratch, id.data, id.size);
}

static void try_id_folder(struct search *s, const char *folder, const char *const *endings) {
    if (!folder ||
        !pc_file_is_directory(s->scratch.ctx, pc_arena_printf(&s->scratch, "%s/%.2s", folder, s->build_id)))
        return;
    const char *id = unfilled_id(s);
    for (; *endings; endings++) {
        try_file(s, guess, pc_build_id_path(&s->scratch, folder, id, *endings));
        if (strcmp(id, s->build_id) != 0)
            try_file(s, guess, pc_build_id_path(&s->scratch, folder, s->build_id, *endings));
    }
}

static void try_symdir(struct search *s, const struct pc_tree *tree) {
    const struct pc_symdir *symdir = is_over(s) ? NULL : pc_binary_cache_symdir(s->binaries, tree->root);
    if (!symdir)
        return;
    const struct pc_symdir_file *file = pc_symdir_find(symdir, s->build_id);
    const struct pc_symdir_file *namesake = file ? NULL : pc_symdir_namesake(symdir, file_name(s));
    if (namesake)
        try_range(s, (struct candidate){tree, CLAIM_NAME}, &namesake->range);
    for (size_t tried = 0; file && tried < MOST_FILES_OF_A_BUILD; file = file->next, tried++)
        try_range(s, guess, &file->range);
}

static void try_by_id(struct search *s, const struct pc_tree *tree) {
    static const char *const in_perf_cache[] = {"/elf", "/debug", "/vdso", "", NULL};
    static const char *const in_id_tree[] = {".debug", "", NULL};
    if (!has_id(s->build_id))
        return;
    try_id_folder(s, tree->perf_cache, in_perf_cache);
    try_id_folder(s, tree->build_ids, in_id_tree);
    if (tree->debug_files)
        try_id_folder(s, pc_arena_printf(&s->scratch, "%s/.build-id", tree->debug_files), in_id_tree);
    if (tree->searched)
        try_symdir(s, tree);
}

static void try_debuginfod(struct search *s, enum pc_debuginfod_file kind) {
    if (has_id(s->build_id) && s->search_paths->job->options->debuginfod)
        try_file(s, guess,
                 pc_debuginfod_fetch(pc_search_paths_debuginfod(s->search_paths), &s->scratch, kind,
                                     unfilled_id(s)));
}

/* ---- By debug link ---- */

static bool find_checksum(struct pc_context *ctx, struct pc_elf *elf) {
    uint8_t piece[16 << 10];
    uLong checksum = 0;
    for (uint64_t at = 0; at < elf->range.size; at += sizeof piece) {
        size_t size = (size_t)PC_MIN(elf->range.size - at, sizeof piece);
        if (!pc_poll(ctx) || !pc_byte_range_read(ctx, &elf->range, at, piece, size))
            return false;
        checksum = crc32(checksum, piece, (uInt)size);
    }
    elf->checksum = (uint32_t)checksum;
    elf->has_checksum = true;
    return true;
}

static bool has_checksum(struct pc_context *ctx, struct pc_elf *elf, uint32_t wanted) {
    return (elf->has_checksum || find_checksum(ctx, elf)) && elf->checksum == wanted;
}

static void try_linked_file(struct search *s, const char *path, uint32_t checksum) {
    struct pc_byte_range range;
    if (!open_file(s, guess, path, &range))
        return;
    struct pc_elf *elf = pc_binary_cache_elf(s->binaries, &range);
    if (elf && has_id(s->build_id))
        judge(s, guess, elf);
    else if (elf && has_checksum(s->scratch.ctx, elf, checksum))
        take(s, elf);
}

/** Joins first and confines last: the module's path may be that of the root itself. */
static const char *beside_module(struct search *s, const char *root, const char *folder, const char *name) {
    struct pc_bytes path = path_on_disk(s);
    int folder_bytes = (int)(path.size - pc_text_basename(path).size);
    return pc_path_under(
        &s->scratch, root,
        pc_bytes_str(pc_arena_printf(&s->scratch, "%.*s%s%s", folder_bytes, path.data, folder, name)));
}

static void try_debug_link(struct search *s, const struct pc_tree *tree) {
    struct pc_bytes link = pc_elf_content(s->code, pc_elf_find(s->code, ".gnu_debuglink"));
    const char *name = pc_arena_text(&s->scratch, link.data, PC_MIN(link.size, LONGEST_PATH_BYTES));
    if (link.size < strlen(name) + 5 || strchr(name, '/'))
        return;
    uint32_t checksum = pc_load32(link.data + link.size - 4, s->code->big_endian);
    try_linked_file(s, beside_module(s, tree->root, "", name), checksum);
    try_linked_file(s, beside_module(s, tree->root, ".debug/", name), checksum);
    if (tree->debug_files)
        try_linked_file(s, beside_module(s, tree->debug_files, "", name), checksum);
    if (tree->kind == PC_TREE_USER)
        try_linked_file(s, pc_path_under(&s->scratch, tree->root, pc_bytes_str(name)), checksum);
}

static void try_debug_paths(struct search *s, const struct pc_tree *tree) {
    if (s->code && pc_bytes_starts(path_on_disk(s), "/") && !is_over(s))
        try_debug_link(s, tree);
    if (tree->debug_files && has_id(s->build_id)) {
        const char *mirrored = pc_path_under(&s->scratch, tree->debug_files, path_on_disk(s));
        try_file(s, guess, pc_arena_printf(&s->scratch, "%s.debug", mirrored));
        try_file(s, guess, mirrored);
    }
}

/* ---- The order ---- */

static void in_each_tree(struct search *s, void (*look)(struct search *s, const struct pc_tree *tree)) {
    const struct pc_tree *tree;
    for (size_t i = 0; !is_over(s) && (tree = pc_search_paths_tree(s->search_paths, i)); i++)
        look(s, tree);
}

static void try_input_tree_by_id(struct search *s, const struct pc_tree *tree) {
    if (tree->kind == PC_TREE_INPUT)
        try_by_id(s, tree);
}

static void look_everywhere(struct search *s) {
    const struct pc_options *options = s->search_paths->job->options;
    if (s->wanted->image)
        take(s, s->wanted->image);
    if (strnlen(s->wanted->path, LONGEST_PATH_BYTES) == LONGEST_PATH_BYTES ||
        strnlen(s->build_id, PC_BUILD_ID_MAX_DIGITS + 1) > PC_BUILD_ID_MAX_DIGITS)
        return; // No file has these, and many modules may share them.
    if (s->wanted->is_kernel && options->vmlinux && !options->no_files)
        try_file(s, (struct candidate){NULL, CLAIM_IDENTITY}, options->vmlinux);
    in_each_tree(s, try_input_tree_by_id);
    in_each_tree(s, try_by_path);
    in_each_tree(s, try_debug_paths);
    in_each_tree(s, try_by_id);
    if (!has_debug_information(s))
        try_debuginfod(s, PC_DEBUGINFOD_DEBUG_FILE);
    if (!s->code && !s->wanted->is_kernel)
        try_debuginfod(s, PC_DEBUGINFOD_EXECUTABLE);
}

/** dwz moves what the debug files of a package have in common into one more, and leaves its path and id. */
static struct pc_elf *find_shared_file(const struct search *main, struct pc_elf *elf) {
    struct pc_bytes content = pc_elf_content(elf, pc_elf_find(elf, ".gnu_debugaltlink"));
    struct pc_cursor link = pc_cursor_over(pc_bytes_first(content, LONGEST_PATH_BYTES), false);
    struct pc_bytes path = pc_cursor_cstring(&link);
    if (!link.left)
        return NULL;
    struct search s = {.search_paths = main->search_paths,
                       .binaries = main->binaries,
                       .scratch = {.ctx = main->scratch.ctx}};
    struct pc_buffer id = {.arena = &s.scratch};
    pc_buffer_hex(&id, pc_bytes_of(link.pos, link.left));
    const struct pc_wanted wanted = {.path = (const char *)path.data, .build_id = pc_buffer_cstr(&id)};
    s.wanted = &wanted;
    s.build_id = wanted.build_id;
    if (has_id(s.build_id))
        look_everywhere(&s);
    pc_arena_release(&s.scratch);
    return s.code ? s.code : s.stub;
}

/** Each pair of a binary and a debug file gets tables of its own, so past a few copies of one build, the
 *  latest stands for the rest. */
static struct pc_elf *copy_to_use(struct pc_search_paths *search_paths, struct pc_elf *code,
                                  const struct pc_elf *debug) {
    uint32_t row = pc_map_get(&search_paths->copies_by_debug_file, (uintptr_t)debug, 0);
    if (!row && PC_VEC_PUSH(search_paths->arena, &search_paths->copies, (struct pc_copies){0}))
        pc_map_put(search_paths->arena, &search_paths->copies_by_debug_file, (uintptr_t)debug, 0,
                   row = (uint32_t)search_paths->copies.count);
    if (!row)
        return code;
    struct pc_copies *copies = &search_paths->copies.at[row - 1];
    if (copies->latest != code && copies->count < MOST_COPIES)
        *copies = (struct pc_copies){code, copies->count + 1};
    return copies->latest;
}

struct pc_found pc_find_binary(struct pc_search_paths *search_paths, struct pc_binary_cache *binaries,
                               const struct pc_wanted *wanted) {
    struct search s = {.search_paths = search_paths,
                       .binaries = binaries,
                       .wanted = wanted,
                       .scratch = {.ctx = search_paths->job->ctx},
                       .build_id = wanted->build_id};
    look_everywhere(&s);
    pc_arena_release(&s.scratch);
    if (s.stub)
        s.found.stub = pc_binary_cache_combine(binaries, s.stub, NULL, NULL);
    if (s.code && s.debug)
        s.code = copy_to_use(search_paths, s.code, s.debug);
    if (s.code || s.debug) {
        struct pc_elf *shared =
            !search_paths->job->plan.lines ? NULL : find_shared_file(&s, s.debug ? s.debug : s.code);
        s.found.binary =
            pc_binary_cache_combine(binaries, s.code ? s.code : s.debug, s.code ? s.debug : NULL, shared);
        s.found.only_debug_file = !s.code;
    }
    return s.found;
}
