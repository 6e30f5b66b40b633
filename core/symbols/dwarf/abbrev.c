#include "core/symbols/dwarf/abbrev.h"

#include "core/symbols/dwarf/range_map.h"

enum { CODE_BITS_IN_KEY = 20 };

static enum pc_dwarf_tag tag_of(uint64_t code) {
    switch (code) {
    case 0x11: // DW_TAG_compile_unit
    case 0x3c: // DW_TAG_partial_unit
    case 0x4a: // DW_TAG_skeleton_unit
        return PC_DWARF_TAG_UNIT;
    case 0x2e: // DW_TAG_subprogram
        return PC_DWARF_TAG_FUNCTION;
    case 0x1d: // DW_TAG_inlined_subroutine
        return PC_DWARF_TAG_INLINED_CALL;
    default:
        return PC_DWARF_TAG_OTHER;
    }
}

static enum pc_dwarf_attribute attribute_of(uint64_t code) {
    switch (code) {
    case 0x01:
        return PC_AT_SIBLING;
    case 0x03:
        return PC_AT_NAME;
    case 0x10:
        return PC_AT_STMT_LIST;
    case 0x11:
        return PC_AT_LOW_PC;
    case 0x12:
        return PC_AT_HIGH_PC;
    case 0x1b:
        return PC_AT_COMP_DIR;
    case 0x31:
        return PC_AT_ABSTRACT_ORIGIN;
    case 0x3b:
        return PC_AT_DECL_LINE;
    case 0x47:
        return PC_AT_SPECIFICATION;
    case 0x55:
        return PC_AT_RANGES;
    case 0x58:
        return PC_AT_CALL_FILE;
    case 0x59:
        return PC_AT_CALL_LINE;
    case 0x6e:
    case 0x2007: // DW_AT_MIPS_linkage_name, which all machines used before DWARF 4.
        return PC_AT_LINKAGE_NAME;
    case 0x72:
        return PC_AT_STR_OFFSETS_BASE;
    case 0x73:
    case 0x2133: // DW_AT_GNU_addr_base
        return PC_AT_ADDR_BASE;
    case 0x74:
        return PC_AT_RNGLISTS_BASE;
    case 0x76:
    case 0x2130: // DW_AT_GNU_dwo_name
        return PC_AT_DWO_NAME;
    case 0x2131:
        return PC_AT_GNU_DWO_ID;
    case 0x2132:
        return PC_AT_GNU_RANGES_BASE;
    default:
        return PC_AT_UNWANTED;
    }
}

static bool is_wanted(const struct pc_dwarf_abbrev *abbrev, enum pc_dwarf_attribute attribute) {
    return attribute != PC_AT_UNWANTED && !(abbrev->attributes & 1U << attribute) &&
           (abbrev->tag != PC_DWARF_TAG_OTHER || attribute == PC_AT_SIBLING);
}

/** Reads what follows an abbreviation's code, and adds its row and steps. False if memory is short. */
static bool read_abbrev(struct pc_dwarf_abbrev_cache *cache, struct pc_cursor *c,
                        struct pc_dwarf_encoding encoding) {
    struct pc_dwarf_abbrev abbrev = {.first_step = (uint32_t)cache->steps.count};
    abbrev.tag = (uint8_t)tag_of(pc_dwarf_uleb(c));
    abbrev.has_children = pc_cursor_u8(c) != 0;
    for (;;) {
        uint64_t name = pc_dwarf_uleb(c);
        uint64_t form = pc_dwarf_uleb(c);
        if (name == 0 && form == 0)
            return PC_VEC_PUSH_AFFORDABLE(cache->arena, &cache->rows, abbrev);
        struct pc_dwarf_step step = {.form = pc_dwarf_form_of(form, encoding),
                                     .skip_before = abbrev.skip_after,
                                     .attribute = (uint8_t)attribute_of(name)};
        if (form == PC_DW_FORM_IMPLICIT_CONST)
            step.implicit_value = pc_dwarf_sleb(c);
        if (is_wanted(&abbrev, step.attribute)) {
            abbrev.attributes |= 1U << step.attribute;
        } else if (step.form.layout <= PC_DWARF_LONGEST_FIXED && abbrev.skip_after < INT32_MAX) {
            abbrev.skip_after += step.form.layout;
            continue;
        } else {
            step.attribute = PC_AT_UNWANTED;
        }
        if (!PC_VEC_PUSH_AFFORDABLE(cache->arena, &cache->steps, step))
            return false;
        abbrev.step_count++;
        abbrev.skip_after = 0;
    }
}

static void skip_abbrev(struct pc_cursor *c) {
    pc_dwarf_uleb(c);
    pc_cursor_u8(c);
    for (uint64_t name = 1, form = 1; name || form;) {
        name = pc_dwarf_uleb(c);
        form = pc_dwarf_uleb(c);
        if (form == PC_DW_FORM_IMPLICIT_CONST)
            pc_dwarf_uleb(c);
    }
}

static bool read_rows(struct pc_dwarf_abbrev_cache *cache, struct pc_dwarf_abbrevs *table,
                      struct pc_cursor *c, struct pc_dwarf_encoding encoding, uint64_t only_code) {
    cache->rows.count = cache->steps.count = 0;
    for (uint64_t code; c->left && (code = pc_dwarf_uleb(c)) != 0;) {
        if (only_code && code != only_code) {
            skip_abbrev(c);
            continue;
        }
        if (!read_abbrev(cache, c, encoding))
            return false;
        if (code == cache->rows.count && code == table->in_order + 1)
            table->in_order++;
        else if (!pc_symbols_can_afford(cache->arena->ctx,
                                        8 * sizeof(struct pc_map_slot) * cache->rows.count) ||
                 !pc_map_put(cache->arena, &table->others, code, 0, (uint32_t)cache->rows.count))
            return false;
        if (only_code)
            break;
    }
    return true;
}

static const struct pc_dwarf_abbrevs *read_table(struct pc_dwarf_abbrev_cache *cache, uint64_t offset,
                                                 struct pc_dwarf_encoding encoding, uint64_t only_code) {
    struct pc_bytes bytes = pc_bytes_after(cache->section, offset);
    struct pc_cursor c = pc_cursor_over(bytes, cache->reader->big_endian);
    struct pc_dwarf_abbrevs table = {0};
    bool fits = read_rows(cache, &table, &c, encoding, only_code);
    if (!pc_dwarf_spend(cache->reader, bytes.size - c.left, PC_DEBUG_ABBREV, offset) || !fits)
        return NULL;
    if (c.failed || bytes.size == 0) {
        pc_dwarf_damaged(cache->reader, PC_DEBUG_ABBREV, offset);
        return NULL;
    }
    size_t row_bytes = cache->rows.count * sizeof *table.rows;
    size_t step_bytes = cache->steps.count * sizeof *table.steps;
    if (!pc_symbols_can_afford(cache->arena->ctx, (uint64_t)row_bytes + step_bytes))
        return NULL;
    table.rows = pc_arena_copy(cache->arena, cache->rows.at, row_bytes);
    table.steps = pc_arena_copy(cache->arena, cache->steps.at, step_bytes);
    return table.rows && table.steps ? pc_arena_copy(cache->arena, &table, sizeof table) : NULL;
}

void pc_dwarf_abbrev_cache_init(struct pc_dwarf_abbrev_cache *cache, struct pc_dwarf_reader *reader,
                                struct pc_arena *arena, struct pc_bytes section) {
    *cache = (struct pc_dwarf_abbrev_cache){.reader = reader, .arena = arena, .section = section};
}

const struct pc_dwarf_abbrevs *pc_dwarf_abbrevs_at(struct pc_dwarf_abbrev_cache *cache, uint64_t offset,
                                                   struct pc_dwarf_encoding encoding, uint64_t only_code) {
    only_code = only_code >> CODE_BITS_IN_KEY ? 0 : only_code;
    uint32_t variant = (uint32_t)only_code << 12 | (uint32_t)encoding.version << 8 |
                       (uint32_t)encoding.address_bytes << 4 | encoding.offset_bytes;
    uint32_t known = pc_map_get(&cache->known, offset, variant);
    if (known)
        return cache->tables.at[known - 1];
    if (!pc_dwarf_may_go_on(cache->reader))
        return NULL;
    const struct pc_dwarf_abbrevs *table = read_table(cache, offset, encoding, only_code);
    if (PC_VEC_PUSH_AFFORDABLE(cache->arena, &cache->tables, table))
        pc_map_put(cache->arena, &cache->known, offset, variant, (uint32_t)cache->tables.count);
    return table;
}
