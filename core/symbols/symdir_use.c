#include "core/symbols/symdir_use.h"

#include "core/base/text.h"

/** An entry of an archive has the archive's path before its own. */
static bool is_under(const struct pc_root *root, const char *path) {
    return path && pc_bytes_starts(pc_bytes_str(path), root->path);
}

static bool gave_a_file(const struct pc_root *root, const struct pc_found *found) {
    return (found->binary.elf && is_under(root, found->binary.elf->range.path)) ||
           (found->stub.elf && is_under(root, found->stub.elf->range.path)) ||
           is_under(root, found->dwarf_path);
}

/** The file need not have been taken: the recording may have had the names, or an earlier place the same
 * file. */
static bool has_build_id(struct pc_finder *finder, struct pc_root *root, const char *build_id) {
    static const enum pc_symdir_key kinds[] = {PC_SYMDIR_ELF_ID, PC_SYMDIR_BREAKPAD_ID,
                                               PC_SYMDIR_KALLSYMS_ID};
    struct pc_arena scratch = {.ctx = &finder->ctx};
    struct pc_byte_range file;
    bool found = false;
    for (size_t i = 0; i < PC_COUNT(kinds) && !found && *build_id; i++)
        found =
            pc_root_find(&finder->paths, root, &scratch,
                         (struct pc_symdir_query){.kind = kinds[i], .key = pc_build_id_key(build_id)}, &file);
    pc_arena_release(&scratch);
    return found;
}

/** Nothing notes where the files of a JIT compiler, a Breakpad file or split DWARF came from, so for a module
 * with such a file every --symdir has the benefit of the doubt. */
static bool may_come_from_anywhere(const struct pc_known_module *module) {
    const bool is_kernel = module->kind == PC_MODULE_KERNEL || module->kind == PC_MODULE_KERNEL_MODULE;
    return (module->has_list && !is_kernel) || module->found.breakpad ||
           pc_bytes_ends(pc_bytes_str(module->wanted.path), ".dump") ||
           (module->found.binary.elf && (pc_elf_has(module->found.binary.elf, ".debug_gnu_pubnames") ||
                                         pc_elf_has(module->found.binary.elf, ".gnu_debugaltlink")));
}

static bool is_used(struct pc_modules *modules, struct pc_root *root) {
    for (size_t i = 0; i < modules->modules.count; i++)
        if (gave_a_file(root, &modules->modules.at[i]->found) ||
            may_come_from_anywhere(modules->modules.at[i]))
            return true;
    for (size_t i = 0; i < modules->modules.count; i++)
        if (has_build_id(modules->finder, root, modules->modules.at[i]->wanted.build_id))
            return true;
    return false;
}

void pc_count_symdir_uses(struct pc_modules *modules) {
    struct pc_report *report = modules->job->report;
    struct pc_search_paths *paths = &modules->finder->paths;
    const char *const *given = modules->job->options->symdirs;
    for (size_t i = 0; given && given[i] && PC_VEC_COVER(&report->arena, &report->symdir_uses, i); i++) {
        const char *path = pc_search_paths_absolute(paths, given[i]);
        struct pc_root *root;
        for (size_t k = 0; !report->symdir_uses.at[i] && (root = pc_search_paths_root(paths, k)); k++)
            if (root->kind == PC_ROOT_SYMDIR && strcmp(root->path, path) == 0)
                report->symdir_uses.at[i] = is_used(modules, root);
    }
}
