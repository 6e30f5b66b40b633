#include "core/symbols/locate/search.h"

#include "core/base/text.h"

#include <errno.h>

void pc_search_init(struct pc_search *search, struct pc_finder *finder, const struct pc_wanted *wanted) {
    *search = (struct pc_search){.finder = finder,
                                 .paths = &finder->paths,
                                 .wanted = wanted,
                                 .scratch = {.ctx = &finder->ctx},
                                 .build_id = wanted->build_id};
}

void pc_search_deinit(struct pc_search *search) {
    pc_arena_release(&search->scratch);
}

struct pc_bytes pc_search_path(const struct pc_search *search) {
    static const char deleted[] = " (deleted)";
    struct pc_bytes path = pc_bytes_str(search->wanted->path);
    path.size -= pc_bytes_ends(path, deleted) ? sizeof deleted - 1 : 0;
    return path;
}

struct pc_bytes pc_search_file_name(const struct pc_search *search) {
    struct pc_bytes name = pc_text_basename(pc_search_path(search));
    size_t mark = pc_text_find(name, "!");
    return mark == SIZE_MAX ? name : pc_bytes_after(name, mark + 1);
}

static bool has_code(struct pc_elf *elf) {
    const struct pc_elf_section *text = pc_elf_find(elf, ".text");
    return (elf->segments.count || elf->type == PC_ET_REL) && !(text && text->type == PC_SHT_NOBITS);
}

/** DWARF is worth more than a symbol table, and both more than either. */
static int richness(struct pc_elf *elf) {
    return 2 * pc_elf_has(elf, ".debug_info") + pc_elf_has(elf, ".symtab");
}

bool pc_search_has_id(const struct pc_search *search) {
    return pc_build_id_key(search->build_id).size != 0;
}

bool pc_search_has_dwarf(const struct pc_search *search) {
    return pc_elf_has(search->code, ".debug_info") || pc_elf_has(search->debug, ".debug_info");
}

bool pc_search_is_over(const struct pc_search *search) {
    return (search->code && pc_search_has_dwarf(search)) || !pc_ok(search->scratch.ctx);
}

void pc_search_take(struct pc_search *search, struct pc_elf *elf) {
    if (elf->segments.count == 0 && elf->type != PC_ET_REL) {
        search->stub = search->stub ? search->stub : elf;
        return;
    }
    search->build_id = elf->build_id;
    if (!search->code && has_code(elf))
        search->code = elf;
    else if (richness(elf) > PC_MAX(richness(search->code), richness(search->debug)))
        search->debug = elf;
}

static void refuse(struct pc_search *search, struct pc_candidate candidate, const char *path,
                   enum pc_unnamed_reason reason, const char *why) {
    path = path ? path : candidate.name;
    if (candidate.claim == PC_CLAIM_NONE || search->found.refused_path || !path)
        return;
    search->found.reason = reason;
    search->found.refused_path = pc_arena_printf(search->paths->arena, "%s", path);
    search->found.refused_why = pc_arena_printf(search->paths->arena, "%s", why);
    search->found.refused_on_host = candidate.root && candidate.root->kind == PC_ROOT_HOST;
}

bool pc_search_doubts(struct pc_search *search, struct pc_candidate candidate,
                      const struct pc_byte_range *range) {
    if (!candidate.root || candidate.root->kind != PC_ROOT_HOST || !range->path)
        return false;
    const char *doubt = pc_host_doubt(search->scratch.ctx, range->path, search->paths->recording,
                                      &search->wanted->mapped, search->finder->first_sample_ns);
    if (doubt)
        refuse(search, candidate, range->path, PC_UNNAMED_BUILD_ID_DIFFERS, doubt);
    return doubt != NULL;
}

static void judge(struct pc_search *search, struct pc_candidate candidate, struct pc_elf *elf) {
    const char *path = elf->range.path;
    if (pc_search_has_id(search)) {
        if (pc_bytes_equal(pc_build_id_key(search->build_id), pc_build_id_key(elf->build_id)))
            pc_search_take(search, elf);
        else
            refuse(search, candidate, path, PC_UNNAMED_BUILD_ID_DIFFERS,
                   *elf->build_id ? pc_arena_printf(&search->scratch, "has the build id %s", elf->build_id)
                                  : "has no build id");
    } else if (search->code) {
        return; // Nothing could show that two files belong together.
    } else if (candidate.claim == PC_CLAIM_NAME && *elf->build_id) {
        if (candidate.root->is_file)
            refuse(search, candidate, path, PC_UNNAMED_NOT_FOUND,
                   "has only the module's name, and no build id was recorded");
    } else if (candidate.claim == PC_CLAIM_NAME ||
               (candidate.claim == PC_CLAIM_IDENTITY && !pc_search_doubts(search, candidate, &elf->range))) {
        pc_search_take(search, elf);
    }
}

void pc_search_try_range(struct pc_search *search, struct pc_candidate candidate,
                         const struct pc_byte_range *range) {
    if (pc_search_is_over(search))
        return;
    struct pc_elf *elf = pc_opened_files_elf(&search->finder->opened, range);
    if (elf && (elf->sections.count || elf->segments.count))
        judge(search, candidate, elf);
    else
        refuse(search, candidate, range->path, PC_UNNAMED_UNREADABLE, "is not an ELF file, or is damaged");
}

bool pc_search_open(struct pc_search *search, struct pc_candidate candidate, const char *path,
                    struct pc_byte_range *out) {
    if (!path || pc_search_is_over(search))
        return false;
    if (candidate.root ? pc_root_open(search->paths, candidate.root, path, out)
                       : pc_byte_range_of_file(search->scratch.ctx, path, out))
        return true;
    if (errno == EACCES || errno == EINVAL)
        refuse(search, candidate, path, PC_UNNAMED_UNREADABLE,
               errno == EACCES ? "may not be read" : "is not a regular file");
    return false;
}

void pc_search_try_file(struct pc_search *search, struct pc_candidate candidate, const char *path) {
    struct pc_byte_range range;
    if (pc_search_open(search, candidate, path, &range))
        pc_search_try_range(search, candidate, &range);
}
