#include "core/symbols/huge_pages.h"

#include "core/symbols/code.h"

#define HUGE_PAGE_BYTES (UINT64_C(2) << 20)

enum { EMPTY_LIST = 1, MOST_NEIGHBOURS = 256, MOST_RECHECKED_COPIES = 64 };

/** The last two are the tails of the first two, as they were when the originals were last looked for. */
enum list { NEIGHBOURS, COPIES, CHECKED_NEIGHBOURS, CHECKED_COPIES, LISTS };

struct pc_neighbour {
    struct pc_known_mapping *mapping;
    uint32_t next;
};

void pc_huge_pages_init(struct pc_huge_pages *pages, struct pc_modules *modules) {
    *pages = (struct pc_huge_pages){.modules = modules};
}

static uint32_t list_of(const struct pc_huge_pages *pages, int32_t pid, enum list list) {
    const uint32_t first = pc_map_get(&pages->lists, (uint32_t)pid, list);
    return first ? first : EMPTY_LIST;
}

static void set_list(struct pc_huge_pages *pages, int32_t pid, enum list list, uint32_t first) {
    if (first != list_of(pages, pid, list))
        pc_map_put(pages->modules->arena, &pages->lists, (uint32_t)pid, list, first);
}

static void add_to_list(struct pc_huge_pages *pages, int32_t pid, enum list list,
                        struct pc_known_mapping *mapping) {
    struct pc_arena *arena = pages->modules->arena;
    if (PC_VEC_COVER(arena, &pages->entries, EMPTY_LIST) &&
        PC_VEC_PUSH(arena, &pages->entries,
                    (struct pc_neighbour){.mapping = mapping, .next = list_of(pages, pid, list)}))
        set_list(pages, pid, list, (uint32_t)pages->entries.count - 1);
}

bool pc_huge_pages_could_hold(const struct pc_known_mapping *mapping) {
    const struct pc_known_module *module = mapping->module;
    return (mapping->range.start | mapping->range.end) % HUGE_PAGE_BYTES == 0 && !mapping->range.flags &&
           !mapping->function && (module->owner || pc_is_hugetlbfs_copy(pc_bytes_str(module->wanted.path)));
}

void pc_huge_pages_notice_mapping(struct pc_huge_pages *pages, int32_t pid,
                                  struct pc_known_mapping *mapping) {
    const struct pc_mapping *range = &mapping->range;
    const bool could_touch = range->end - range->start >= HUGE_PAGE_BYTES ||
                             range->start % HUGE_PAGE_BYTES == 0 || range->end % HUGE_PAGE_BYTES == 0;
    if (pc_huge_pages_could_hold(mapping))
        add_to_list(pages, pid, COPIES, mapping);
    else if (could_touch && !range->flags && mapping->module->kind == PC_MODULE_NATIVE &&
             !mapping->module->owner)
        add_to_list(pages, pid, NEIGHBOURS, mapping);
}

void pc_huge_pages_fork(struct pc_huge_pages *pages, int32_t parent, int32_t child) {
    for (enum list list = NEIGHBOURS; list < LISTS; list++)
        set_list(pages, child, list, list_of(pages, parent, list));
}

void pc_huge_pages_exec(struct pc_huge_pages *pages, int32_t pid) {
    for (enum list list = NEIGHBOURS; list < LISTS; list++)
        set_list(pages, pid, list, EMPTY_LIST);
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

static struct pc_known_mapping *find_original(struct pc_huge_pages *pages, uint32_t list, size_t most,
                                              const struct pc_mapping *copy) {
    const struct pc_known_mapping *other_side = NULL;
    for (size_t count = 0; list != EMPTY_LIST && count < most; list = pages->entries.at[list].next, count++) {
        struct pc_known_mapping *file = pages->entries.at[list].mapping;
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

static void check_copy(struct pc_huge_pages *pages, uint32_t neighbours, size_t most,
                       struct pc_known_mapping *copy) {
    const struct pc_known_mapping *file = find_original(pages, neighbours, most, &copy->range);
    if (!file)
        return;
    const uint64_t start =
        file->range.start > copy->range.start && file->range.start - copy->range.start > file->range.pgoff
            ? file_start(file)
            : copy->range.start;
    struct pc_known_mapping *original = pc_modules_add_like(pages->modules, file, start, copy->range.end);
    if (original != copy->moved_from)
        pc_modules_announce_change(pages->modules);
    copy->moved_from = original;
}

void pc_huge_pages_find_originals(struct pc_huge_pages *pages, int32_t pid) {
    const uint32_t neighbours = list_of(pages, pid, NEIGHBOURS), copies = list_of(pages, pid, COPIES);
    const uint32_t checked_neighbours = list_of(pages, pid, CHECKED_NEIGHBOURS),
                   checked_copies = list_of(pages, pid, CHECKED_COPIES);
    if (copies == EMPTY_LIST)
        return;
    const struct pc_neighbour *entries = pages->entries.at;
    for (uint32_t at = copies; at != checked_copies; at = entries[at].next)
        check_copy(pages, neighbours, MOST_NEIGHBOURS, entries[at].mapping);

    // An older copy is held against the new neighbours, and one more that may be the piece on its other side.
    size_t new_neighbours = 0;
    for (uint32_t at = neighbours; at != checked_neighbours && new_neighbours < MOST_NEIGHBOURS;
         at = entries[at].next)
        new_neighbours++;
    size_t left = new_neighbours ? MOST_RECHECKED_COPIES : 0;
    for (uint32_t at = checked_copies; at != EMPTY_LIST && left > 0; at = entries[at].next, left--)
        check_copy(pages, neighbours, new_neighbours + 1, entries[at].mapping);
    set_list(pages, pid, CHECKED_NEIGHBOURS, neighbours);
    set_list(pages, pid, CHECKED_COPIES, copies);
}
