#include "core/symbols/dwarf/split.h"

#include "core/symbols/dwarf/range_map.h"

/* The columns of a package's index. Number 8 is another section before DWARF 5. */
enum { DW_SECT_INFO = 1, DW_SECT_ABBREV = 3, DW_SECT_STR_OFFSETS = 6, DW_SECT_RNGLISTS = 8, MAX_COLUMNS = 8 };

struct pc_dwarf_split_unit {
    struct pc_dwarf_file *file;
    struct pc_dwarf_unit *unit;         // In a .dwo file.
    struct pc_dwarf_contribution where; // In a package, whose units are read when they are wanted.
    bool taken;
};

static void add_unit(struct pc_dwarf_split *split, uint64_t id, struct pc_dwarf_split_unit unit) {
    if (!pc_map_get(&split->by_id, id, 0) && PC_VEC_PUSH_AFFORDABLE(&split->arena, &split->units, unit))
        pc_map_put(&split->arena, &split->by_id, id, 0, (uint32_t)split->units.count);
}

static struct pc_dwarf_contribution read_row(struct pc_cursor columns, struct pc_cursor offsets, bool is_5) {
    struct pc_dwarf_contribution where = {0};
    while (columns.left) {
        uint32_t section = pc_cursor_u32(&columns);
        uint32_t offset = pc_cursor_u32(&offsets);
        if (section == DW_SECT_INFO)
            where.info = offset;
        else if (section == DW_SECT_ABBREV)
            where.abbrev = offset;
        else if (section == DW_SECT_STR_OFFSETS)
            where.string_offsets = offset;
        else if (section == DW_SECT_RNGLISTS && is_5)
            where.range_lists = offset;
    }
    return where;
}

/** The index is a hash table of ids with a row number for each, and rows of offsets (DWARF 5,
 * section 7.3.5.3). It is read whole, since probing a hostile one could take any time. */
static void add_package(struct pc_dwarf_split *split, struct pc_dwarf_file *file) {
    struct pc_cursor c = pc_cursor_over(file->sections.bytes[PC_DEBUG_CU_INDEX], split->reader->big_endian);
    struct pc_cursor version = c; // It has 16 bits in DWARF 5, and 32 before.
    bool is_5 = pc_cursor_u16(&version) == 5;
    bool is_known = pc_cursor_u32(&c) == 2 || is_5;
    uint32_t column_count = pc_cursor_u32(&c);
    uint32_t row_count = pc_cursor_u32(&c);
    uint32_t slot_count = pc_cursor_u32(&c);
    uint64_t row_bytes = (uint64_t)PC_MIN(column_count, MAX_COLUMNS) * 4;
    struct pc_cursor ids = pc_cursor_sub(&c, (uint64_t)slot_count * 8);
    struct pc_cursor row_numbers = pc_cursor_sub(&c, (uint64_t)slot_count * 4);
    struct pc_cursor columns = pc_cursor_sub(&c, row_bytes);
    struct pc_bytes rows = pc_cursor_bytes(&c, row_count * row_bytes);
    if (c.failed || !is_known || column_count > MAX_COLUMNS) {
        pc_dwarf_damaged(split->reader, PC_DEBUG_CU_INDEX, 0);
        return;
    }
    while (ids.left) {
        uint64_t id = pc_cursor_u64(&ids);
        uint32_t row = pc_cursor_u32(&row_numbers);
        if (row == 0 || row > row_count)
            continue;
        struct pc_cursor offsets = pc_cursor_over(pc_bytes_after(rows, (row - 1) * row_bytes), c.big_endian);
        add_unit(split, id,
                 (struct pc_dwarf_split_unit){.file = file, .where = read_row(columns, offsets, is_5)});
    }
}

static void add_dwo(struct pc_dwarf_split *split, struct pc_dwarf_file *file) {
    pc_dwarf_file_list_units(file, NULL, NULL);
    for (size_t i = 0; i < file->units.count; i++) {
        struct pc_dwarf_unit *unit = file->units.at[i];
        if (unit->has_dwo_id)
            add_unit(split, unit->dwo_id, (struct pc_dwarf_split_unit){.file = file, .unit = unit});
    }
}

static void add_file(struct pc_dwarf_split *split, struct pc_byte_range range) {
    if (range.path && !(range.path = pc_arena_copy(&split->arena, range.path, strlen(range.path))))
        return;
    struct pc_arena scratch = {.ctx = split->arena.ctx};
    struct pc_elf *elf = pc_elf_open(&scratch, range);
    struct pc_dwarf_file *file = elf ? PC_NEW(&split->arena, struct pc_dwarf_file) : NULL;
    if (file && PC_VEC_PUSH(&split->arena, &split->files, file)) {
        if (!pc_dwarf_file_init(file, split->reader, elf, PC_DWARF_SPLIT))
            pc_dwarf_file_deinit(file);
        else if (file->sections.bytes[PC_DEBUG_CU_INDEX].size)
            add_package(split, file);
        else
            add_dwo(split, file);
    }
    pc_arena_release(&scratch);
}

/** The same for every path to one file. */
static uint64_t identity_of(const struct pc_dwarf_split *split, const struct pc_byte_range *range) {
    uint64_t hash = pc_hash_bytes(split->arena.ctx->seed, &range->identity, sizeof range->identity);
    return pc_hash_word(pc_hash_word(pc_hash_word(hash, (uintptr_t)range->memory), range->offset),
                        range->size);
}

bool pc_dwarf_offer(const struct pc_dwarf_request *request, struct pc_byte_range file) {
    struct pc_dwarf_split *split = request->split;
    uint64_t identity = identity_of(split, &file);
    if (!pc_map_get(&split->offered, identity, 0) &&
        pc_map_put(&split->arena, &split->offered, identity, 0, 1))
        add_file(split, file);
    return pc_map_get(&split->by_id, request->id, 0) != 0;
}

void pc_dwarf_split_init(struct pc_dwarf_split *split, struct pc_dwarf_reader *reader,
                         struct pc_dwarf_finder finder) {
    *split = (struct pc_dwarf_split){.reader = reader, .finder = finder, .arena = {.ctx = reader->ctx}};
}

void pc_dwarf_split_deinit(struct pc_dwarf_split *split) {
    for (size_t i = 0; i < split->files.count; i++)
        pc_dwarf_file_deinit(split->files.at[i]);
    pc_arena_release(&split->arena);
}

/** Whatever needs relocating stays in the binary: addresses, and before DWARF 5 also the lists of ranges. */
static void inherit(struct pc_dwarf_unit *unit, const struct pc_dwarf_unit *skeleton) {
    unit->addresses = skeleton->addresses;
    unit->base_address = skeleton->base_address;
    if (unit->encoding.version < 5)
        unit->range_lists = pc_bytes_after(skeleton->range_lists, skeleton->split_ranges_offset);
}

struct pc_dwarf_unit *pc_dwarf_split_unit(struct pc_dwarf_split *split,
                                          const struct pc_dwarf_unit *skeleton) {
    struct pc_dwarf_request request = {.dwo_name = skeleton->dwo_name ? skeleton->dwo_name : "",
                                       .comp_dir = skeleton->comp_dir ? skeleton->comp_dir : "",
                                       .id = skeleton->dwo_id,
                                       .split = split};
    if (split->finder.find && !pc_map_get(&split->by_id, request.id, 0) &&
        pc_dwarf_spend(split->reader, strlen(request.dwo_name) + strlen(request.comp_dir), PC_DEBUG_INFO,
                       skeleton->offset))
        split->finder.find(split->finder.user, &request);
    uint32_t index = pc_map_get(&split->by_id, request.id, 0);
    struct pc_dwarf_split_unit *found = index ? &split->units.at[index - 1] : NULL;
    if (!found || found->taken)
        return NULL;
    found->taken = true;
    struct pc_dwarf_unit *unit =
        found->unit ? found->unit : pc_dwarf_file_add_unit(found->file, found->where);
    if (!unit || !unit->has_dwo_id || unit->dwo_id != request.id) {
        pc_dwarf_damaged(split->reader, PC_DEBUG_CU_INDEX, 0);
        return NULL;
    }
    inherit(unit, skeleton);
    return unit;
}
