#include "core/symbols/locate/finder.h"

#include "core/io/file.h"
#include "core/symbols/locate/search.h"
#include "core/symbols/locate/side_context.h"

#include <errno.h>

enum { MOST_COPIES = 16, BYTES_PER_BREAKPAD_BYTE = 2 };

/* ---- The order of the search ---- */

static void under_each_root(struct pc_search *search,
                            void (*look)(struct pc_search *search, struct pc_root *root)) {
    struct pc_root *root;
    for (size_t i = 0; !pc_search_is_over(search) && (root = pc_search_paths_root(search->paths, i)); i++)
        look(search, root);
}

static void by_build_id_in_input_folder(struct pc_search *search, struct pc_root *root) {
    if (root->kind == PC_ROOT_INPUT)
        pc_search_by_build_id(search, root);
}

/** No file has a longer path or id, and many modules may share them, so going through them would take long.
 */
static bool can_be_a_file(const struct pc_search *search) {
    return strnlen(search->wanted->path, PC_LONGEST_PATH_BYTES) < PC_LONGEST_PATH_BYTES &&
           strnlen(search->build_id, PC_BUILD_ID_MAX_DIGITS + 1) <= PC_BUILD_ID_MAX_DIGITS;
}

static void try_vmlinux(struct pc_search *search, const char *given) {
    const char *path = pc_search_paths_absolute(search->paths, given);
    struct pc_os_status status;
    if (pc_os_status(path, &status))
        pc_search_try_file(search, (struct pc_candidate){.claim = PC_CLAIM_IDENTITY}, path);
    else
        pc_report_note(search->finder->job->report, PC_NOTE_WARNING, "symbols-unreadable", 0,
                       "--vmlinux %s cannot be read: %s.", given, PC_ERRNO_TEXT(errno));
}

static void look_everywhere(struct pc_search *search) {
    const char *vmlinux = search->finder->job->options->vmlinux;
    if (search->wanted->image)
        pc_search_take(search, search->wanted->image);
    if (!can_be_a_file(search))
        return;
    if (search->wanted->is_kernel && vmlinux && !search->finder->ctx.limits.no_files)
        try_vmlinux(search, vmlinux);
    under_each_root(search, by_build_id_in_input_folder);
    under_each_root(search, pc_search_by_path);
    under_each_root(search, pc_search_by_debug_link);
    under_each_root(search, pc_search_by_build_id);
    if (!search->code)
        pc_search_provider(search, PC_REQUEST_BINARY);
    if (!pc_search_has_dwarf(search) && pc_search_has_id(search))
        pc_search_provider(search, PC_REQUEST_DEBUG_FILE);
    if (!pc_search_has_dwarf(search))
        pc_search_debuginfod(search, PC_DEBUGINFOD_DEBUG_FILE);
    if (!search->code && !search->wanted->is_kernel)
        pc_search_debuginfod(search, PC_DEBUGINFOD_EXECUTABLE);
}

static struct pc_elf *find_supplement(struct pc_finder *finder, struct pc_elf *holder) {
    struct pc_dwarf_link link;
    if (!pc_loans_want_lines(&finder->loans) || !pc_dwarf_supplement_link(holder, &link))
        return NULL;
    struct pc_wanted wanted = {.path = link.path, .build_id = ""};
    struct pc_search search;
    pc_search_init(&search, finder, &wanted);
    struct pc_elf *supplement = pc_search_supplement_by_path(&search, holder, &link);
    if (!supplement && link.id_is_build_id) {
        struct pc_buffer id = {.arena = &search.scratch};
        pc_buffer_hex(&id, link.id);
        search.build_id = wanted.build_id = pc_buffer_cstr(&id);
        if (pc_search_has_id(&search))
            look_everywhere(&search);
        supplement = search.code ? search.code : search.stub;
    }
    pc_search_deinit(&search);
    return supplement;
}

/* ---- Borrowing what was found ---- */

/** Each pair of a binary and a debug file gets tables of its own. So after a few copies of one build, the
 * latest is used in place of any further one. */
static struct pc_elf *copy_to_use(struct pc_finder *finder, struct pc_elf *code, const struct pc_elf *debug) {
    uint32_t row = pc_map_get(&finder->copies_by_debug_file, (uintptr_t)debug, 0);
    if (!row && PC_VEC_PUSH(&finder->arena, &finder->copies, (struct pc_copies){0}))
        pc_map_put(&finder->arena, &finder->copies_by_debug_file, (uintptr_t)debug, 0,
                   row = (uint32_t)finder->copies.count);
    if (!row)
        return code;
    struct pc_copies *copies = &finder->copies.at[row - 1];
    if (copies->latest != code && copies->count < MOST_COPIES)
        *copies = (struct pc_copies){.latest = code, .count = copies->count + 1};
    return copies->latest;
}

/** Stands for the places where a binary's split DWARF would be looked for. */
static uint64_t variant_of(struct pc_finder *finder) {
    uint64_t hash = 0;
    const struct pc_root *root;
    for (size_t i = 0; (root = pc_search_paths_root(&finder->paths, i)); i++)
        if (root->kind != PC_ROOT_INPUT)
            hash = pc_hash_bytes(hash + 1 + root->kind, root->path, strlen(root->path));
    return hash;
}

static struct pc_byte_range range_of(const struct pc_elf *elf) {
    return elf ? elf->range : (struct pc_byte_range){0};
}

static struct pc_found_file borrow(struct pc_finder *finder, struct pc_elf *elf, struct pc_elf *debug,
                                   struct pc_elf *supplement) {
    const struct pc_binary_files files = {
        .elf = elf->range, .debug = range_of(debug), .supplement = range_of(supplement)};
    const struct pc_loan *loan =
        pc_loans_binary(&finder->loans, &files, variant_of(finder), pc_binary_cost(elf, debug, supplement));
    return (struct pc_found_file){.loan = loan, .elf = loan ? elf : NULL};
}

static bool is_in_input_folder(struct pc_finder *finder, const char *path) {
    const struct pc_root *root = pc_search_paths_root(&finder->paths, 0);
    return path && root && root->kind == PC_ROOT_INPUT && pc_bytes_starts(pc_bytes_str(path), root->path) &&
           path[strlen(root->path)] == '/';
}

static void borrow_binary(struct pc_search *search) {
    struct pc_finder *finder = search->finder;
    struct pc_found *found = &search->found;
    struct pc_elf *code =
        search->code && search->debug ? copy_to_use(finder, search->code, search->debug) : search->code;
    struct pc_elf *richest = search->debug ? search->debug : code;
    found->binary = borrow(finder, code ? code : search->debug, code ? search->debug : NULL,
                           find_supplement(finder, richest));
    found->only_debug_file = !code;
    found->has_lines = pc_search_has_dwarf(search) || pc_elf_has(code, ".gopclntab");
    found->dwarf_path = richest->range.path;
    found->dwarf_is_inputs = is_in_input_folder(finder, found->dwarf_path);
}

static void borrow_breakpad(struct pc_search *search) {
    struct pc_binary_files files = {0};
    if (search->wanted->is_kernel || pc_search_has_dwarf(search) || !can_be_a_file(search) ||
        !pc_search_breakpad(search, &files.breakpad))
        return;
    const struct pc_binary_cost cost = {.names = BYTES_PER_BREAKPAD_BYTE * files.breakpad.size};
    search->found.breakpad = pc_loans_binary(&search->finder->loans, &files, 0, cost);
    search->found.has_lines = true;
}

struct pc_found pc_find_binary(struct pc_finder *finder, const struct pc_wanted *wanted) {
    struct pc_search search;
    pc_search_init(&search, finder, wanted);
    pc_side_context_move_faults(finder->job->ctx, &finder->ctx);
    look_everywhere(&search);
    if (search.stub)
        search.found.stub = borrow(finder, search.stub, NULL, NULL);
    if (search.code || search.debug)
        borrow_binary(&search);
    borrow_breakpad(&search);
    pc_search_deinit(&search);
    pc_side_context_move_faults(&finder->ctx, finder->job->ctx);
    pc_side_context_report(&finder->ctx, finder->job->ctx);
    return search.found;
}
