#include "core/symbols/kernel.h"

#include "core/io/file.h"
#include "core/symbols/locate/host.h"

#include <errno.h>

static bool has_symbols(const struct pc_kernel_list *list) {
    return list->symbols.kernel.rows.count || list->symbols.modules.rows.count;
}

/** Returns false, with `errno` set, if the file cannot be read. Unless `trusted`, a list is only kept if the
 *  anchor shows where its kernel was, since it may be of another boot. */
static bool load(struct pc_kernel_list *list, struct pc_modules *modules, const char *path, bool trusted) {
    size_t size = 0;
    char *text = pc_read_text_file(modules->arena, path, &size);
    if (!text)
        return false;
    const char *anchor = modules->kernel ? modules->kernel->anchor : NULL;
    struct pc_kallsyms symbols = {0};
    pc_kallsyms_parse(modules->arena, text, size, pc_bytes_str(anchor), &symbols);
    if (trusted || symbols.anchor_address)
        list->symbols = symbols;
    if (anchor && symbols.anchor_address)
        list->shift = symbols.anchor_address - modules->kernel->range.pgoff;
    return true;
}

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

static struct pc_symbol_match embedded_symbol(struct pc_kernel *kernel, struct pc_modules *modules,
                                              uint64_t address) {
    struct pc_bytes embedded = modules->recording->kallsyms;
    if (!kernel->embedded_parsed) {
        kernel->embedded_parsed = true;
        char *text = pc_arena_copy(modules->arena, embedded.data, embedded.size);
        if (text)
            pc_kallsyms_parse_embedded(modules->arena, text, embedded.size, &kernel->embedded);
    }
    return pc_table_match(&kernel->embedded, address);
}

struct pc_symbol_match pc_kernel_recorded_symbol(struct pc_kernel *kernel, struct pc_modules *modules,
                                                 const struct pc_known_mapping *mapping, uint64_t address) {
    if (modules->recording && modules->recording->kallsyms.size &&
        mapping->module->kind == PC_MODULE_KERNEL) {
        mapping->module->has_list = true;
        return embedded_symbol(kernel, modules, address);
    }
    const struct pc_tree *tree =
        kernel->beside_input.tried ? NULL : pc_search_paths_tree(modules->search_paths, 0);
    if (tree && tree->kind == PC_TREE_INPUT)
        load(&kernel->beside_input, modules, pc_arena_printf(modules->arena, "%s/kallsyms", tree->root),
             true);
    kernel->beside_input.tried = true;
    return look_up(&kernel->beside_input, mapping, address);
}

static void load_users(struct pc_kernel_list *list, struct pc_modules *modules, const char *path) {
    struct pc_report *report = modules->job->report;
    if (!load(list, modules, path, true))
        pc_report_note(report, PC_NOTE_WARNING, 0, "--kallsyms %s cannot be read: %s.", path,
                       PC_ERRNO_TEXT(errno));
    else if (!has_symbols(list))
        pc_report_note(report, PC_NOTE_WARNING, 0,
                       "--kallsyms %s has no addresses: copy /proc/kallsyms as root.", path);
}

static bool is_running_kernel(struct pc_modules *modules, const struct pc_tree *tree, const char *build_id) {
    if (!*build_id)
        return pc_search_paths_trust(modules->search_paths, tree);
    return pc_bytes_equal(pc_build_id_key(build_id),
                          pc_build_id_key(pc_host_kernel_build_id(modules->arena)));
}

static void load_from_tree(struct pc_kernel_list *list, struct pc_modules *modules,
                           const struct pc_tree *tree) {
    const struct pc_known_mapping *kernel = modules->kernel;
    const char *build_id = kernel ? kernel->module->wanted.build_id : "";
    if (tree->kind == PC_TREE_USER &&
        !load(list, modules, pc_arena_printf(modules->arena, "%s/kallsyms", tree->root), true))
        load(list, modules, pc_arena_printf(modules->arena, "%s/proc/kallsyms", tree->root), true);
    if (has_symbols(list) || !kernel || !kernel->anchor)
        return;
    if (tree->kind == PC_TREE_HOST && is_running_kernel(modules, tree, build_id))
        load(list, modules, "/proc/kallsyms", false);
    if (!has_symbols(list) && tree->perf_cache && *build_id)
        load(list, modules, pc_build_id_path(modules->arena, tree->perf_cache, build_id, "/kallsyms"), false);
}

static void load_outside(struct pc_kernel_list *list, struct pc_modules *modules) {
    const struct pc_options *options = modules->job->options;
    if (options->kallsyms && !options->no_files) {
        load_users(list, modules, options->kallsyms);
        return;
    }
    const struct pc_tree *tree;
    for (size_t i = 0; !has_symbols(list) && (tree = pc_search_paths_tree(modules->search_paths, i)); i++)
        load_from_tree(list, modules, tree);
}

struct pc_symbol_match pc_kernel_outside_symbol(struct pc_kernel *kernel, struct pc_modules *modules,
                                                const struct pc_known_mapping *mapping, uint64_t address) {
    // A translation's list has all that was known, and its addresses may be made up.
    if (!kernel->outside.tried && (modules->job->options->kallsyms || !has_symbols(&kernel->beside_input)))
        load_outside(&kernel->outside, modules);
    kernel->outside.tried = true;
    return look_up(&kernel->outside, mapping, address);
}
