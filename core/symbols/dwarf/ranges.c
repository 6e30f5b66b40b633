#include "core/symbols/dwarf/ranges.h"

enum {
    DW_RLE_end_of_list,
    DW_RLE_base_addressx,
    DW_RLE_startx_endx,
    DW_RLE_startx_length,
    DW_RLE_offset_pair,
    DW_RLE_base_address,
    DW_RLE_start_end,
    DW_RLE_start_length,
};

/** Returns false if memory is short. */
static bool add(struct pc_dwarf_range_sink *sink, const struct pc_dwarf_unit *unit, uint64_t start,
                uint64_t end) {
    struct pc_ranked_range range = {.start = start, .end = end, .value = sink->value, .rank = sink->rank};
    const struct pc_dwarf_reader *reader = unit->file->reader;
    if (start >= end)
        return true;
    sink->has_doubt |=
        reader->is_from_gold && start < reader->code_start && (start > 1 || end > reader->code_start);
    return !pc_dwarf_is_code(reader, start) || PC_VEC_PUSH_AFFORDABLE(sink->arena, &sink->ranges, range);
}

/** A base of 0 makes the pairs after it whole addresses. Any other that is not code marks them as dropped. */
static bool read_old_list(struct pc_dwarf_range_sink *sink, const struct pc_dwarf_unit *unit,
                          struct pc_cursor *c) {
    size_t bytes = unit->encoding.address_bytes;
    uint64_t sets_base = bytes == 8 ? UINT64_MAX : UINT32_MAX;
    for (uint64_t base = unit->base_address;;) {
        uint64_t start = pc_dwarf_fixed(c, bytes);
        uint64_t end = pc_dwarf_fixed(c, bytes);
        if (c->failed || (start == 0 && end == 0))
            return true;
        if (start == sets_base)
            base = end;
        else if ((base == 0 || pc_dwarf_is_code(unit->file->reader, base)) &&
                 !add(sink, unit, base + start, base + end))
            return false;
    }
}

static uint64_t read_address(const struct pc_dwarf_unit *unit, struct pc_cursor *c, bool is_index) {
    if (!is_index)
        return pc_dwarf_fixed(c, unit->encoding.address_bytes);
    return pc_dwarf_address(
        unit, (struct pc_dwarf_value){.kind = PC_DWARF_ADDRESS_INDEX, .number = pc_dwarf_uleb(c)});
}

static bool read_list(struct pc_dwarf_range_sink *sink, const struct pc_dwarf_unit *unit,
                      struct pc_cursor *c) {
    uint64_t base = unit->base_address;
    bool base_was_dropped = false;
    for (uint8_t kind; (kind = pc_cursor_u8(c)) != DW_RLE_end_of_list;) {
        bool is_index = kind < DW_RLE_offset_pair;
        uint64_t start = 0;
        uint64_t end = 0;
        switch (kind) {
        case DW_RLE_base_addressx:
        case DW_RLE_base_address:
            base = read_address(unit, c, is_index);
            base_was_dropped = !pc_dwarf_is_code(unit->file->reader, base);
            break;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end:
            start = read_address(unit, c, is_index);
            end = read_address(unit, c, is_index);
            break;
        case DW_RLE_startx_length:
        case DW_RLE_start_length:
            start = read_address(unit, c, is_index);
            end = start + pc_dwarf_uleb(c);
            break;
        case DW_RLE_offset_pair:
            start = base + pc_dwarf_uleb(c);
            end = base + pc_dwarf_uleb(c);
            end = base_was_dropped ? start : end;
            break;
        default:
            pc_cursor_fail(c);
        }
        if (!c->failed && !add(sink, unit, start, end))
            return false;
    }
    return true;
}

static bool add_list(struct pc_dwarf_range_sink *sink, const struct pc_dwarf_unit *unit,
                     struct pc_dwarf_value value) {
    struct pc_dwarf_reader *reader = unit->file->reader;
    uint64_t offset = value.number;
    if (value.kind == PC_DWARF_LIST_INDEX) {
        struct pc_bytes offsets = pc_bytes_after(unit->range_lists, unit->range_index_offset);
        if (!pc_dwarf_table_item(unit, offsets, value.number, unit->encoding.offset_bytes, &offset))
            return false;
        offset += unit->range_index_offset;
    } else if (value.kind != PC_DWARF_NUMBER) {
        return pc_dwarf_damaged(reader, PC_DEBUG_INFO, unit->offset);
    }
    bool is_5 = unit->encoding.version >= 5;
    enum pc_dwarf_section section = is_5 ? PC_DEBUG_RNGLISTS : PC_DEBUG_RANGES;
    struct pc_bytes bytes = pc_bytes_after(unit->range_lists, offset);
    struct pc_cursor c = pc_cursor_over(bytes, reader->big_endian);
    bool fits = is_5 ? read_list(sink, unit, &c) : read_old_list(sink, unit, &c);
    return pc_dwarf_spend(reader, bytes.size - c.left, section, offset) && fits &&
           (!c.failed || pc_dwarf_damaged(reader, section, offset));
}

bool pc_dwarf_add_ranges(struct pc_dwarf_range_sink *sink, const struct pc_dwarf_unit *unit,
                         const struct pc_dwarf_entry *entry) {
    if (pc_dwarf_has(entry, PC_AT_RANGES))
        return add_list(sink, unit, pc_dwarf_get(entry, PC_AT_RANGES));
    uint64_t start = pc_dwarf_address(unit, pc_dwarf_get(entry, PC_AT_LOW_PC));
    struct pc_dwarf_value high = pc_dwarf_get(entry, PC_AT_HIGH_PC);
    return add(sink, unit, start,
               high.kind == PC_DWARF_NUMBER ? start + high.number : pc_dwarf_address(unit, high));
}

void pc_dwarf_add_aranges(struct pc_dwarf_range_sink *sink, const struct pc_dwarf_file *file) {
    struct pc_cursor all = pc_cursor_over(file->sections.bytes[PC_DEBUG_ARANGES], file->reader->big_endian);
    while (all.left) {
        size_t left_at_start = all.left;
        struct pc_dwarf_encoding encoding;
        struct pc_cursor c = pc_cursor_sub(&all, pc_dwarf_initial_length(&all, &encoding));
        pc_cursor_u16(&c); // version
        sink->value = (uint32_t)pc_dwarf_file_find_unit(file, pc_dwarf_fixed(&c, encoding.offset_bytes));
        size_t bytes = pc_cursor_u8(&c);
        pc_cursor_u8(&c); // segment_selector_size
        if (c.failed || !sink->value || file->units.at[sink->value - 1]->states_ranges ||
            (bytes != 4 && bytes != 8))
            continue;
        size_t header_bytes = left_at_start - all.left - c.left;
        pc_cursor_bytes(&c, (0 - header_bytes) % (2 * bytes)); // The pairs are aligned to their size.
        while (c.left >= 2 * bytes) {
            uint64_t start = pc_dwarf_fixed(&c, bytes);
            if (!add(sink, file->units.at[sink->value - 1], start, start + pc_dwarf_fixed(&c, bytes)))
                return;
        }
    }
}
