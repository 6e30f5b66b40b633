#include "core/symbols/kernel.h"

#include "core/io/file.h"
#include "core/symbols/locate/finder.h"

#include <errno.h>

void pc_kernel_init(struct pc_kernel *kernel, struct pc_modules *modules) {
    *kernel = (struct pc_kernel){.modules = modules};
}

static bool has_symbols(const struct pc_kernel_list *list) {
    return list->symbols.kernel.rows.count || list->symbols.modules.rows.count;
}

/* ---- Reading a list ---- */

enum trust {
    OF_INPUT,    // It is in INPUT.symfs.
    OF_USER,     // The user says that it is the one.
    OF_ANY_BOOT, // It is only kept if the anchor shows where its kernel was.
};

static void read_list(struct pc_kernel_list *list, struct pc_modules *modules, const struct pc_input *input,
                      enum trust trust) {
    struct pc_finder *finder = modules->finder;
    const char *anchor = modules->kernel ? modules->kernel->anchor : NULL;
    struct pc_kallsyms symbols = {0};
    struct pc_list_counts counts = {0};
    struct pc_line_reader lines;
    finder->has_read_list = true;
    if (pc_line_reader_open(&lines, &finder->ctx, input))
        counts = pc_kallsyms_read(&finder->arena, &lines,
                                  trust == OF_INPUT ? PC_KALLSYMS_OF_TRANSLATION : PC_KALLSYMS_OF_KERNEL,
                                  pc_bytes_str(anchor), &symbols);
    pc_line_reader_close(&lines);
    if (counts.lines && !counts.understood)
        pc_fail(&finder->ctx, PC_E_FORMAT, "%s is no kallsyms: none of its lines reads \"ADDRESS TYPE NAME\"",
                input->name);
    if (!pc_ok(&finder->ctx) || (trust == OF_ANY_BOOT && !symbols.anchor_address))
        return;
    list->symbols = symbols;
    list->shift =
        anchor && symbols.anchor_address ? symbols.anchor_address - modules->kernel->range.pgoff : 0;
}

static void load(struct pc_kernel_list *list, struct pc_modules *modules, const struct pc_byte_range *file,
                 enum trust trust) {
    struct pc_arena scratch = {.ctx = &modules->finder->ctx};
    struct pc_buffer text = {.arena = &scratch};
    struct pc_range_input reader;
    pc_range_input_init(&reader, scratch.ctx, file);
    // A file in /proc has no size.
    if (file->size == 0 && file->path && !file->is_unpacked && pc_read_small_file(file->path, &text))
        reader.input =
            (struct pc_input){.kind = PC_INPUT_MEMORY, .name = file->path, .memory = pc_buffer_view(&text)};
    read_list(list, modules, &reader.input, trust);
    pc_range_input_deinit(&reader);
    pc_arena_release(&scratch);
}

static void load_under(struct pc_kernel_list *list, struct pc_modules *modules, const struct pc_root *root,
                       const char *path, enum trust trust) {
    struct pc_byte_range file;
    if (!has_symbols(list) && pc_root_open(&modules->finder->paths, root, path, &file))
        load(list, modules, &file, trust);
}

/* ---- Finding one ---- */

static const char *path_in(struct pc_modules *modules, const struct pc_root *root, const char *name) {
    return pc_arena_printf(&modules->finder->arena, "%s/%s", root->path, name);
}

static void load_users(struct pc_kernel_list *list, struct pc_modules *modules, const char *given) {
    struct pc_finder *finder = modules->finder;
    struct pc_report *report = modules->job->report;
    const char *path = pc_search_paths_absolute(&finder->paths, given);
    struct pc_byte_range file;
    if (!pc_byte_range_of_file(&finder->ctx, path, &file) &&
        !(errno == EINVAL && pc_scratch_file_add_pipe(finder->loans.scratch, &finder->ctx, path, &file))) {
        if (pc_ok(&finder->ctx))
            pc_report_note(report, PC_NOTE_WARNING, "symbols-unreadable", 0,
                           "--kallsyms %s cannot be read: %s.", given, PC_ERRNO_TEXT(errno));
        return;
    }
    load(list, modules, &file, OF_USER);
    if (!has_symbols(list) && pc_ok(&finder->ctx) && !atomic_load(&finder->ctx.went_without))
        pc_report_note(report, PC_NOTE_WARNING, "kallsyms-without-addresses", 0,
                       "--kallsyms %s has no addresses: copy /proc/kallsyms as root.", given);
}

static bool is_running_kernel(struct pc_modules *modules, const char *build_id) {
    if (!*build_id)
        return pc_host_made(modules->recording);
    return pc_bytes_equal(pc_build_id_key(build_id),
                          pc_build_id_key(pc_host_kernel_build_id(&modules->finder->arena)));
}

static void load_by_build_id(struct pc_kernel_list *list, struct pc_modules *modules, struct pc_root *root,
                             const char *build_id) {
    struct pc_finder *finder = modules->finder;
    const char *const folders[] = {root->perf_cache, root->build_ids};
    for (size_t i = 0; i < PC_COUNT(folders); i++)
        if (folders[i])
            load_under(list, modules, root,
                       pc_build_id_path(&finder->arena, folders[i], build_id, "/kallsyms"), OF_ANY_BOOT);
    const struct pc_symdir_query query = {.kind = PC_SYMDIR_KALLSYMS_ID, .key = pc_build_id_key(build_id)};
    struct pc_byte_range file;
    if (!has_symbols(list) && pc_root_find(&finder->paths, root, &finder->arena, query, &file))
        load(list, modules, &file, OF_ANY_BOOT);
}

static void load_from_root(struct pc_kernel_list *list, struct pc_modules *modules, struct pc_root *root) {
    const struct pc_known_mapping *kernel = modules->kernel;
    if (root->kind == PC_ROOT_SYMFS) {
        load_under(list, modules, root, path_in(modules, root, "kallsyms"), OF_USER);
        load_under(list, modules, root, path_in(modules, root, "proc/kallsyms"), OF_USER);
    }
    if (!kernel || !kernel->anchor)
        return;
    const char *build_id = kernel->module->wanted.build_id;
    if (root->kind == PC_ROOT_HOST && is_running_kernel(modules, build_id))
        load_under(list, modules, root, "/proc/kallsyms", OF_ANY_BOOT);
    if (*build_id)
        load_by_build_id(list, modules, root, build_id);
}

static void load_provided(struct pc_kernel_list *list, struct pc_modules *modules) {
    const struct pc_known_mapping *kernel = modules->kernel;
    if (has_symbols(list) || !kernel || !kernel->anchor || !*kernel->module->wanted.build_id)
        return;
    const struct pc_request request = {.kind = PC_REQUEST_KALLSYMS,
                                       .build_id = kernel->module->wanted.build_id,
                                       .path = kernel->module->wanted.path};
    struct pc_arena scratch = {.ctx = &modules->finder->ctx};
    struct pc_byte_range file;
    const char *name = NULL;
    if (pc_finder_ask_provider(modules->finder, &scratch, request, &file, &name))
        load(list, modules, &file, OF_ANY_BOOT);
    pc_arena_release(&scratch);
}

static void load_outside(struct pc_kernel_list *list, struct pc_modules *modules) {
    const char *given = modules->job->options->kallsyms;
    if (given && !modules->finder->ctx.limits.no_files) {
        load_users(list, modules, given);
        return;
    }
    struct pc_root *root;
    for (size_t i = 0; !has_symbols(list) && (root = pc_search_paths_root(&modules->finder->paths, i)); i++)
        load_from_root(list, modules, root);
    load_provided(list, modules);
}

/* ---- Looking up ---- */

static struct pc_symbol_match look_up(const struct pc_kernel_list *list,
                                      const struct pc_known_mapping *mapping, uint64_t address) {
    mapping->module->has_list |= has_symbols(list);
    if (mapping->module->kind == PC_MODULE_KERNEL) {
        struct pc_symbol_match match = pc_table_match(&list->symbols.kernel, address + list->shift);
        // The kernel's mapping may cover the modules, which another boot has elsewhere.
        return match.name || list->shift ? match : pc_table_match(&list->symbols.modules, address);
    }
    const struct pc_table_row *row = pc_table_find(&list->symbols.modules, address);
    if (!row || list->shift || row->address < mapping->range.start ||
        !pc_kallsyms_is_of_module(row, pc_bytes_str(mapping->module->wanted.path)))
        return (struct pc_symbol_match){0};
    return pc_table_match(&list->symbols.modules, address);
}

static bool uses_embedded_list(const struct pc_kernel *kernel, const struct pc_known_mapping *mapping) {
    const struct pc_recording *recording = kernel->modules->recording;
    return recording && recording->kallsyms.size && mapping->module->kind == PC_MODULE_KERNEL;
}

struct pc_symbol_match pc_kernel_embedded_symbol(struct pc_kernel *kernel,
                                                 const struct pc_known_mapping *mapping, uint64_t address) {
    if (!uses_embedded_list(kernel, mapping))
        return (struct pc_symbol_match){0};
    if (!kernel->embedded_read)
        pc_kallsyms_read_embedded(&kernel->modules->finder->arena, kernel->modules->recording->kallsyms,
                                  &kernel->embedded);
    kernel->embedded_read = mapping->module->has_list = true;
    return pc_table_match(&kernel->embedded, address);
}

struct pc_symbol_match pc_kernel_input_folder_symbol(struct pc_kernel *kernel,
                                                     const struct pc_known_mapping *mapping,
                                                     uint64_t address) {
    struct pc_kernel_list *list = &kernel->in_input_folder;
    if (uses_embedded_list(kernel, mapping))
        return (struct pc_symbol_match){0};
    const struct pc_root *root =
        list->tried ? NULL : pc_search_paths_root(&kernel->modules->finder->paths, 0);
    if (root && root->kind == PC_ROOT_INPUT)
        load_under(list, kernel->modules, root, path_in(kernel->modules, root, "kallsyms"), OF_INPUT);
    list->tried = true;
    return look_up(list, mapping, address);
}

struct pc_symbol_match pc_kernel_outside_symbol(struct pc_kernel *kernel,
                                                const struct pc_known_mapping *mapping, uint64_t address) {
    // A translation's list has all the names that were known, and its addresses may be made up. So no other
    // list is looked for unless the user gives one.
    if (!kernel->outside.tried &&
        (kernel->modules->job->options->kallsyms || !has_symbols(&kernel->in_input_folder)))
        load_outside(&kernel->outside, kernel->modules);
    kernel->outside.tried = true;
    return look_up(&kernel->outside, mapping, address);
}
