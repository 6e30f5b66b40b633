#include "core/symbols/huge_pages.h"

#include "core/base/text.h"
#include "core/symbols/code.h"

#define HUGE_PAGE_BYTES (UINT64_C(2) << 20)

enum { EMPTY_LIST = 1, MOST_NEIGHBOURS = 256 };

struct pc_neighbour {
    struct pc_known_mapping *mapping;
    uint32_t next;
};

void pc_huge_pages_init(struct pc_huge_pages *pages, struct pc_modules *modules) {
    *pages = (struct pc_huge_pages){.modules = modules};
}

static uint32_t list_of(const struct pc_huge_pages *pages, int32_t pid) {
    const uint32_t first = pc_map_get(&pages->by_pid, (uint32_t)pid, 0);
    return first ? first : EMPTY_LIST;
}

static void set_list(struct pc_huge_pages *pages, int32_t pid, uint32_t first) {
    if (first != list_of(pages, pid))
        pc_map_put(pages->modules->arena, &pages->by_pid, (uint32_t)pid, 0, first);
}

/** libhugetlbfs puts the code into a file of hugetlbfs, and removes that. */
static bool could_be_a_copy(const struct pc_known_mapping *mapping) {
    const struct pc_known_module *module = mapping->module;
    return (mapping->range.start | mapping->range.end) % HUGE_PAGE_BYTES == 0 && !mapping->range.flags &&
           !mapping->function &&
           (module->owner ||
            pc_bytes_starts(pc_text_basename(pc_bytes_str(module->wanted.path)), "libhugetlbfs.tmp"));
}

void pc_huge_pages_notice_mapping(struct pc_huge_pages *pages, int32_t pid,
                                  struct pc_known_mapping *mapping) {
    const struct pc_mapping *range = &mapping->range;
    if ((range->end - range->start < HUGE_PAGE_BYTES && range->start % HUGE_PAGE_BYTES &&
         range->end % HUGE_PAGE_BYTES) ||
        range->flags || mapping->module->kind != PC_MODULE_NATIVE || mapping->module->owner ||
        could_be_a_copy(mapping))
        return;
    struct pc_arena *arena = pages->modules->arena;
    if (PC_VEC_COVER(arena, &pages->neighbours, EMPTY_LIST) &&
        PC_VEC_PUSH(arena, &pages->neighbours,
                    (struct pc_neighbour){.mapping = mapping, .next = list_of(pages, pid)}))
        set_list(pages, pid, (uint32_t)pages->neighbours.count - 1);
}

void pc_huge_pages_fork(struct pc_huge_pages *pages, int32_t parent, int32_t child) {
    set_list(pages, child, list_of(pages, parent));
}

void pc_huge_pages_exec(struct pc_huge_pages *pages, int32_t pid) {
    set_list(pages, pid, EMPTY_LIST);
}

/** The address at which the mapping's file would begin. */
static uint64_t file_start(const struct pc_known_mapping *mapping) {
    return mapping->range.start - mapping->range.pgoff;
}

/** Whether each huge page of `copy` holds some of the code segment that `file` maps a part of. */
static bool is_in_code_segment(struct pc_modules *modules, struct pc_known_mapping *file,
                               const struct pc_mapping *copy) {
    const struct pc_found *found = pc_code_find(modules, file);
    const struct pc_elf *elf = found->only_debug_file ? NULL : found->binary.elf;
    for (size_t i = 0; elf && i < elf->segments.count; i++) {
        const struct pc_elf_segment *segment = &elf->segments.at[i];
        const uint64_t start = file_start(file) + file->code_offset + segment->offset,
                       end = start + segment->filesz;
        if (segment->type == PC_PT_LOAD && segment->flags & PC_PF_X && start < file->range.end &&
            file->range.start < end && start < copy->start + HUGE_PAGE_BYTES &&
            copy->end - HUGE_PAGE_BYTES < end)
            return true;
    }
    return false;
}

static struct pc_known_mapping *find_original(struct pc_huge_pages *pages, uint32_t list,
                                              const struct pc_mapping *copy) {
    const struct pc_known_mapping *other_side = NULL;
    for (size_t count = 0; list != EMPTY_LIST && count < MOST_NEIGHBOURS;
         list = pages->neighbours.at[list].next, count++) {
        struct pc_known_mapping *file = pages->neighbours.at[list].mapping;
        if (file->range.end < copy->start || copy->end < file->range.start)
            continue;
        const bool lies_over = file->range.start <= copy->start && copy->end <= file->range.end;
        const bool lies_between =
            other_side && other_side->module == file->module && file_start(other_side) == file_start(file) &&
            (other_side->range.start < copy->start) != (file->range.start < copy->start);
        if (lies_over || lies_between || is_in_code_segment(pages->modules, file, copy))
            return file;
        other_side = file;
    }
    return NULL;
}

struct pc_known_mapping *pc_huge_pages_original(struct pc_huge_pages *pages, int32_t pid,
                                                struct pc_known_mapping *mapping) {
    if (!pages->neighbours.count || !could_be_a_copy(mapping))
        return NULL;
    const uint32_t list = list_of(pages, mapping->module->owner ? mapping->module->owner : pid);
    if (list != EMPTY_LIST && list != mapping->checked_neighbours) {
        const struct pc_known_mapping *file = find_original(pages, list, &mapping->range);
        mapping->checked_neighbours = list;
        const uint64_t start = file && file->range.start > mapping->range.start &&
                                       file->range.start - mapping->range.start > file->range.pgoff
                                   ? file_start(file)
                                   : mapping->range.start;
        if (file)
            mapping->moved_from = pc_modules_add_like(pages->modules, file, start, mapping->range.end);
    }
    return mapping->moved_from;
}
