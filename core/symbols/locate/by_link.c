// Looks for the files that a binary itself names: its separate debug file (.gnu_debuglink), the supplement
// that dwz made, and split DWARF. The names are untrusted, so they are only tried under the roots; and a file
// is taken only if it has the build id, checksum or unit id that the binary asks for.
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/symbols/locate/finder.h"
#include "core/symbols/locate/search.h"

#include <zlib.h>

enum { MOST_NAMESAKES = 256 };

/* ---- The debug link ---- */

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

static void try_linked_range(struct pc_search *search, const struct pc_root *root,
                             const struct pc_byte_range *range, uint32_t checksum) {
    struct pc_elf *elf = pc_opened_files_elf(&search->finder->opened, range);
    if (elf && pc_search_has_id(search))
        pc_search_try_range(search, pc_guess(root), range);
    else if (elf && has_checksum(search->scratch.ctx, elf, checksum))
        pc_search_take(search, elf);
}

static void try_linked_file(struct pc_search *search, const struct pc_root *root, const char *path,
                            uint32_t checksum) {
    struct pc_byte_range range;
    if (pc_search_open(search, pc_guess(root), path, &range))
        try_linked_range(search, root, &range, checksum);
}

/** The parts are joined before they are put under the root, as the module's path may name the root itself. */
static const char *beside_module(struct pc_search *search, const char *root, const char *folder,
                                 const char *name) {
    struct pc_bytes path = pc_search_path(search);
    int folder_bytes = (int)(path.size - pc_text_basename(path).size);
    return pc_path_under(
        &search->scratch, root,
        pc_bytes_str(pc_arena_printf(&search->scratch, "%.*s%s%s", folder_bytes, path.data, folder, name)));
}

static void try_debug_link(struct pc_search *search, struct pc_root *root) {
    struct pc_bytes link = pc_elf_content(search->code, pc_elf_find(search->code, ".gnu_debuglink"));
    const char *name = pc_arena_text(&search->scratch, link.data, PC_MIN(link.size, PC_LONGEST_PATH_BYTES));
    if (link.size < strlen(name) + 5 || strchr(name, '/'))
        return;
    uint32_t checksum = pc_load32(link.data + link.size - 4, search->code->big_endian);
    try_linked_file(search, root, beside_module(search, root->path, "", name), checksum);
    try_linked_file(search, root, beside_module(search, root->path, ".debug/", name), checksum);
    if (root->debug_files)
        try_linked_file(search, root, beside_module(search, root->debug_files, "", name), checksum);
    struct pc_byte_range range;
    const struct pc_bytes stem = pc_bytes_first(
        pc_bytes_str(name), strlen(name) - (pc_bytes_ends(pc_bytes_str(name), ".debug") ? 6 : 0));
    if (root->is_file && pc_root_find(search->paths, root, &search->scratch,
                                      (struct pc_symdir_query){.kind = PC_SYMDIR_NAME, .key = stem}, &range))
        try_linked_range(search, root, &range, checksum);
    if (pc_root_is_users(root))
        try_linked_file(search, root, pc_path_under(&search->scratch, root->path, pc_bytes_str(name)),
                        checksum);
}

void pc_search_by_debug_link(struct pc_search *search, struct pc_root *root) {
    if (search->code && pc_bytes_starts(pc_search_path(search), "/") && !pc_search_is_over(search))
        try_debug_link(search, root);
    if (root->debug_files && pc_search_has_id(search)) {
        const char *mirrored = pc_path_under(&search->scratch, root->debug_files, pc_search_path(search));
        pc_search_try_file(search, pc_guess(root), pc_arena_printf(&search->scratch, "%s.debug", mirrored));
        pc_search_try_file(search, pc_guess(root), mirrored);
    }
}

/* ---- Supplements and split DWARF ---- */

struct linked {
    const char *holder; // The path of the file that has the link, or NULL.
    const char *folder; // What a relative `name` counts from on the machine that built it, or "".
    const char *name;
    bool skips_input_folder;
    bool (*fits)(void *user, const struct pc_byte_range *range);
    void *user;
};

static bool try_under(struct pc_search *search, const struct pc_root *root, const char *path,
                      const struct linked *linked) {
    struct pc_byte_range range;
    return pc_root_open(search->paths, root, pc_path_under(&search->scratch, root->path, pc_bytes_str(path)),
                        &range) &&
           linked->fits(linked->user, &range);
}

/** Beside the holder, if that lies under this root. */
static bool try_beside_holder(struct pc_search *search, const struct pc_root *root,
                              const struct linked *linked) {
    const size_t length = strlen(root->path);
    if (!linked->holder || strncmp(linked->holder, root->path, length) != 0 || linked->holder[length] != '/')
        return false;
    const char *inner = linked->holder + length;
    const int folder_bytes = (int)(strrchr(inner, '/') - inner);
    const char *base = (const char *)pc_text_basename(pc_bytes_str(linked->name)).data;
    return try_under(search, root,
                     pc_arena_printf(&search->scratch, "%.*s/%s", folder_bytes, inner, linked->name),
                     linked) ||
           try_under(search, root, pc_arena_printf(&search->scratch, "%.*s/%s", folder_bytes, inner, base),
                     linked);
}

static bool try_namesakes(struct pc_search *search, struct pc_root *root, const struct linked *linked) {
    struct pc_symdir_query query = {.kind = PC_SYMDIR_NAME,
                                    .key = pc_text_basename(pc_bytes_str(linked->name))};
    query.key.size -= pc_bytes_ends(query.key, ".debug") ? strlen(".debug") : 0;
    for (struct pc_byte_range range;
         query.skipped < MOST_NAMESAKES && pc_root_find(search->paths, root, &search->scratch, query, &range);
         query.skipped++)
        if (linked->fits(linked->user, &range))
            return true;
    return false;
}

static bool find_linked(struct pc_search *search, const struct linked *linked) {
    if (!*linked->name || strnlen(linked->name, PC_LONGEST_PATH_BYTES) == PC_LONGEST_PATH_BYTES ||
        strnlen(linked->folder, PC_LONGEST_PATH_BYTES) == PC_LONGEST_PATH_BYTES)
        return false;
    const char *whole =
        pc_arena_printf(&search->scratch, "%s/%s", *linked->name == '/' ? "" : linked->folder, linked->name);
    struct pc_root *root;
    for (size_t i = 0; (root = pc_search_paths_root(search->paths, i)); i++)
        if (!(root->kind == PC_ROOT_INPUT && linked->skips_input_folder) &&
            (try_beside_holder(search, root, linked) || try_under(search, root, whole, linked) ||
             try_namesakes(search, root, linked)))
            return true;
    return false;
}

struct supplement_search {
    struct pc_opened_files *opened;
    const struct pc_dwarf_link *link;
    struct pc_elf *elf;
};

static bool is_supplement(void *user, const struct pc_byte_range *range) {
    struct supplement_search *wanted = user;
    wanted->elf = pc_opened_files_elf(wanted->opened, range);
    return wanted->elf && pc_dwarf_is_supplement(wanted->link, wanted->elf);
}

struct pc_elf *pc_search_supplement_by_path(struct pc_search *search, const struct pc_elf *holder,
                                            const struct pc_dwarf_link *link) {
    struct supplement_search wanted = {.opened = &search->finder->opened, .link = link};
    const struct linked linked = {.holder = holder->range.path,
                                  .folder = "",
                                  .name = link->path,
                                  .fits = is_supplement,
                                  .user = &wanted};
    return find_linked(search, &linked) ? wanted.elf : NULL;
}

static bool has_unit(void *request, const struct pc_byte_range *range) {
    return range->size && pc_dwarf_offer(request, *range);
}

// A binary that the user gave serves other inputs too, so it takes nothing from the folder of this one.
bool pc_find_split_dwarf(struct pc_finder *finder, const struct pc_wanted *wanted,
                         const struct pc_found *found, const struct pc_dwarf_request *request) {
    struct pc_search search;
    pc_search_init(&search, finder, wanted);
    struct pc_dwarf_request copy = *request;
    const struct pc_bytes module = pc_search_path(&search), name = pc_search_file_name(&search);
    struct linked linked = {
        .holder = found->dwarf_path,
        .folder = pc_arena_text(&search.scratch, module.data, module.size - pc_text_basename(module).size),
        .name = pc_arena_printf(&search.scratch, "%.*s.dwp", (int)name.size, name.data),
        .skips_input_folder = !found->dwarf_is_inputs,
        .fits = has_unit,
        .user = &copy};
    bool done = find_linked(&search, &linked);
    if (!done && found->dwarf_path) {
        linked.name = pc_arena_printf(&search.scratch, "%s.dwp",
                                      pc_text_basename(pc_bytes_str(found->dwarf_path)).data);
        done = find_linked(&search, &linked);
    }
    linked.folder = request->comp_dir;
    linked.name = request->dwo_name;
    done = done || find_linked(&search, &linked);
    pc_search_deinit(&search);
    return done;
}
