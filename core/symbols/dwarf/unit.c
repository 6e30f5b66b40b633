#include "core/symbols/dwarf/unit.h"

#include "core/symbols/dwarf/range_map.h"

enum { DW_UT_compile = 1, DW_UT_partial = 3, DW_UT_skeleton = 4, DW_UT_split_compile = 5 };

enum {
    ROOT_BYTES = 512, // Enough for a header and nearly any root. A longer one is read with its whole unit.
    WINDOW_BYTES = 4 << 10, // Small units are read several at a time.
    UNITS_BETWEEN_POLLS = 256,
};

/* ---- What entries refer to ---- */

bool pc_dwarf_table_item(const struct pc_dwarf_unit *unit, struct pc_bytes table, uint64_t index,
                         size_t item_bytes, uint64_t *out) {
    struct pc_cursor c = pc_cursor_over(table, unit->file->reader->big_endian);
    pc_cursor_array(&c, index, item_bytes);
    *out = pc_dwarf_fixed(&c, item_bytes);
    return !c.failed || pc_dwarf_damaged(unit->file->reader, PC_DEBUG_INFO, unit->offset);
}

static const char *string_at(const struct pc_dwarf_file *file, enum pc_dwarf_section section,
                             uint64_t offset) {
    if (offset < file->sections.bytes[section].size)
        return (const char *)file->sections.bytes[section].data + offset;
    pc_dwarf_damaged(file->reader, section, offset);
    return NULL;
}

const char *pc_dwarf_string(const struct pc_dwarf_unit *unit, struct pc_dwarf_value value) {
    const struct pc_dwarf_file *file = unit->file;
    uint64_t offset = 0;
    switch (value.kind) {
    case PC_DWARF_TEXT:
        return value.text;
    case PC_DWARF_STRING_OFFSET:
        return string_at(file, PC_DEBUG_STR, value.number);
    case PC_DWARF_LINE_STRING_OFFSET:
        return string_at(file, PC_DEBUG_LINE_STR, value.number);
    case PC_DWARF_SUPPLEMENT_STRING_OFFSET:
        return file->supplement ? string_at(file->supplement, PC_DEBUG_STR, value.number) : NULL;
    case PC_DWARF_STRING_INDEX:
        return pc_dwarf_table_item(unit, unit->string_offsets, value.number, unit->encoding.offset_bytes,
                                   &offset)
                   ? string_at(file, PC_DEBUG_STR, offset)
                   : NULL;
    default:
        return NULL;
    }
}

uint64_t pc_dwarf_address(const struct pc_dwarf_unit *unit, struct pc_dwarf_value value) {
    uint64_t address = value.kind == PC_DWARF_ADDRESS ? value.number : 0;
    if (value.kind == PC_DWARF_ADDRESS_INDEX)
        pc_dwarf_table_item(unit, unit->addresses, value.number, unit->encoding.address_bytes, &address);
    return address;
}

/* ---- Headers and roots ---- */

/** The part of .debug_info that was read last. */
struct window {
    struct pc_arena arena;
    uint64_t offset;
    struct pc_bytes bytes;
};

/** The bytes from `offset` on: at least `wanted`, unless the section ends first. */
static struct pc_bytes look_at(struct pc_dwarf_file *file, struct window *window, uint64_t offset,
                               uint64_t wanted) {
    uint64_t left = offset < file->sections.info.size ? file->sections.info.size - offset : 0;
    if (pc_bytes_after(window->bytes, offset - window->offset).size < PC_MIN(wanted, left)) {
        pc_arena_release(&window->arena);
        window->offset = offset;
        window->bytes = pc_dwarf_section_part(file->reader, &window->arena, &file->sections, PC_DEBUG_INFO,
                                              offset, PC_MIN(PC_MAX(wanted, WINDOW_BYTES), left));
    }
    return pc_bytes_after(window->bytes, offset - window->offset);
}

enum header { HEADER_OF_CODE, HEADER_OF_OTHER, HEADER_DAMAGED };

/** Leaves `size` at 0 if not even the next unit can be found. */
static enum header read_header(struct pc_dwarf_unit *unit, struct pc_bytes bytes) {
    struct pc_cursor c = pc_cursor_over(bytes, unit->file->reader->big_endian);
    struct pc_dwarf_encoding *encoding = &unit->encoding;
    uint64_t length = pc_dwarf_initial_length(&c, encoding);
    uint64_t size = pc_saturating_add(length, bytes.size - c.left);
    if (c.failed || size > unit->file->sections.info.size - unit->offset)
        return HEADER_DAMAGED;
    unit->size = size;
    if (length == 0) // Padding.
        return HEADER_OF_OTHER;

    uint16_t version = pc_cursor_u16(&c);
    uint8_t type = DW_UT_compile;
    if (version >= 5) {
        type = pc_cursor_u8(&c);
        encoding->address_bytes = pc_cursor_u8(&c);
    }
    unit->abbrev_offset += pc_dwarf_fixed(&c, encoding->offset_bytes);
    if (version < 5)
        encoding->address_bytes = pc_cursor_u8(&c);
    unit->has_dwo_id = type == DW_UT_skeleton || type == DW_UT_split_compile;
    if (unit->has_dwo_id)
        unit->dwo_id = pc_cursor_u64(&c);
    encoding->version = (uint8_t)version;
    unit->header_bytes = (uint8_t)(bytes.size - c.left);
    if (c.failed || version < 2 || version > 5 || unit->header_bytes > size || size > UINT32_MAX ||
        (encoding->address_bytes != 4 && encoding->address_bytes != 8))
        return HEADER_DAMAGED;
    bool has_entries = unit->header_bytes < size;
    return has_entries && (type == DW_UT_compile || type == DW_UT_partial || unit->has_dwo_id)
               ? HEADER_OF_CODE
               : HEADER_OF_OTHER;
}

static bool read_root(const struct pc_dwarf_unit *unit, struct window *window, struct pc_dwarf_entry *root) {
    struct pc_dwarf_file *file = unit->file;
    for (uint64_t wanted = ROOT_BYTES;; wanted = unit->size) {
        struct pc_bytes bytes =
            pc_bytes_first(look_at(file, window, unit->offset, wanted), (size_t)unit->size);
        struct pc_cursor c =
            pc_cursor_over(pc_bytes_after(bytes, unit->header_bytes), file->reader->big_endian);
        struct pc_cursor ahead = c;
        uint64_t code = pc_dwarf_uleb(&ahead);
        const struct pc_dwarf_abbrevs *abbrevs =
            code ? pc_dwarf_abbrevs_at(&file->abbrevs, unit->abbrev_offset, unit->encoding, code) : NULL;
        if (!abbrevs)
            return false;
        if (pc_dwarf_read_entry(&c, abbrevs, unit->encoding, root))
            return root->abbrev->tag == PC_DWARF_TAG_UNIT;
        if (wanted >= unit->size) {
            pc_dwarf_damaged(file->reader, PC_DEBUG_INFO, unit->offset);
            return false;
        }
    }
}

/** A string of the root. One that is in place has to outlive the window. */
static const char *kept_string(const struct pc_dwarf_unit *unit, struct pc_dwarf_value value) {
    const char *text = pc_dwarf_string(unit, value);
    if (value.kind != PC_DWARF_TEXT)
        return text;
    size_t size = strlen(text);
    return pc_symbols_can_afford(unit->file->reader->ctx, size)
               ? pc_arena_copy(&unit->file->arena, text, size)
               : NULL;
}

static void take_root(struct pc_dwarf_unit *unit, const struct pc_dwarf_entry *root,
                      struct pc_dwarf_contribution where) {
    const struct pc_bytes *sections = unit->file->sections.bytes;
    bool is_5 = unit->encoding.version >= 5;
    // A split unit does not say where its tables begin: they follow the headers of its own parts.
    uint64_t length_bytes = unit->encoding.offset_bytes == 8 ? 12 : 4;
    uint64_t string_offsets = where.string_offsets + (is_5 ? length_bytes + 4 : 0);
    unit->string_offsets = pc_bytes_after(sections[PC_DEBUG_STR_OFFSETS],
                                          pc_dwarf_number(root, PC_AT_STR_OFFSETS_BASE, string_offsets));
    unit->addresses = pc_bytes_after(sections[PC_DEBUG_ADDR], pc_dwarf_number(root, PC_AT_ADDR_BASE, 0));
    unit->range_lists =
        pc_bytes_after(sections[is_5 ? PC_DEBUG_RNGLISTS : PC_DEBUG_RANGES], where.range_lists);
    unit->range_index_offset = pc_dwarf_number(root, PC_AT_RNGLISTS_BASE, length_bytes + 8);
    if (pc_dwarf_has(root, PC_AT_GNU_DWO_ID)) {
        unit->has_dwo_id = true;
        unit->dwo_id = pc_dwarf_number(root, PC_AT_GNU_DWO_ID, 0);
    }
    if (unit->file->role != PC_DWARF_BINARY)
        return;
    unit->states_ranges = pc_dwarf_has_ranges(root);
    unit->split_ranges_offset = pc_dwarf_number(root, PC_AT_GNU_RANGES_BASE, 0);
    unit->line_offset = pc_dwarf_number(root, PC_AT_STMT_LIST, PC_DWARF_NO_OFFSET);
    unit->base_address = pc_dwarf_address(unit, pc_dwarf_get(root, PC_AT_LOW_PC));
    unit->comp_dir = kept_string(unit, pc_dwarf_get(root, PC_AT_COMP_DIR));
    unit->dwo_name = kept_string(unit, pc_dwarf_get(root, PC_AT_DWO_NAME));
}

/** Returns NULL for a unit that is left out. `size_out` is 0 if there is no way on to the next. */
static struct pc_dwarf_unit *add_unit(struct pc_dwarf_file *file, struct window *window,
                                      struct pc_dwarf_contribution where, struct pc_dwarf_entry *root,
                                      uint64_t *size_out) {
    struct pc_dwarf_unit unit = {.file = file,
                                 .offset = where.info,
                                 .abbrev_offset = where.abbrev,
                                 .line_offset = PC_DWARF_NO_OFFSET,
                                 .arena = {.ctx = file->arena.ctx}};
    enum header header = read_header(&unit, look_at(file, window, unit.offset, ROOT_BYTES));
    *size_out = unit.size;
    if (header == HEADER_DAMAGED)
        pc_dwarf_damaged(file->reader, PC_DEBUG_INFO, unit.offset);
    if (header != HEADER_OF_CODE || !read_root(&unit, window, root))
        return NULL;
    // Asking for all units so far leaves room for what is later kept beside them.
    bool fits = pc_symbols_can_afford(file->arena.ctx, ((uint64_t)file->units.count + 1) * sizeof unit);
    struct pc_dwarf_unit *kept = fits ? pc_arena_copy(&file->arena, &unit, sizeof unit) : NULL;
    if (!kept || !PC_VEC_PUSH(&file->arena, &file->units, kept)) {
        *size_out = 0;
        return NULL;
    }
    take_root(kept, root, where);
    return kept;
}

/* ---- Files ---- */

bool pc_dwarf_file_init(struct pc_dwarf_file *file, struct pc_dwarf_reader *reader, struct pc_elf *elf,
                        enum pc_dwarf_role role) {
    *file = (struct pc_dwarf_file){.reader = reader, .arena = {.ctx = reader->ctx}, .role = role};
    bool loaded = pc_dwarf_sections_init(&file->sections, reader, &file->arena, elf, role);
    pc_dwarf_abbrev_cache_init(&file->abbrevs, reader, &file->arena, file->sections.bytes[PC_DEBUG_ABBREV]);
    return loaded;
}

void pc_dwarf_file_deinit(struct pc_dwarf_file *file) {
    for (size_t i = 0; i < file->units.count; i++)
        pc_arena_release(&file->units.at[i]->arena);
    pc_arena_release(&file->arena);
    *file = (struct pc_dwarf_file){0};
}

void pc_dwarf_file_list_units(struct pc_dwarf_file *file, pc_dwarf_unit_visitor *visit, void *user) {
    struct window window = {.arena = {.ctx = file->arena.ctx}};
    struct pc_dwarf_contribution where = {0};
    for (uint64_t size = 1, seen = 1; size && where.info < file->sections.info.size; where.info += size) {
        if (!pc_dwarf_may_go_on(file->reader) ||
            (seen++ % UNITS_BETWEEN_POLLS == 0 && !pc_poll(file->arena.ctx)))
            break;
        struct pc_dwarf_entry root;
        const struct pc_dwarf_unit *unit = add_unit(file, &window, where, &root, &size);
        if (unit && visit)
            visit(user, unit, &root);
    }
    pc_arena_release(&window.arena);
}

struct pc_dwarf_unit *pc_dwarf_file_add_unit(struct pc_dwarf_file *file, struct pc_dwarf_contribution where) {
    struct window window = {.arena = {.ctx = file->arena.ctx}};
    struct pc_dwarf_entry root;
    uint64_t size = 0;
    struct pc_dwarf_unit *unit = add_unit(file, &window, where, &root, &size);
    pc_arena_release(&window.arena);
    return pc_dwarf_spend(file->reader, size, PC_DEBUG_INFO, where.info) ? unit : NULL;
}

size_t pc_dwarf_file_find_unit(const struct pc_dwarf_file *file, uint64_t offset) {
    if (file->units.count == 0)
        return 0;
    size_t at = 0;
    for (size_t count = file->units.count; count > 1; count -= count / 2)
        at += file->units.at[at + count / 2]->offset <= offset ? count / 2 : 0;
    return offset - file->units.at[at]->offset < file->units.at[at]->size ? at + 1 : 0;
}

bool pc_dwarf_unit_open(struct pc_dwarf_unit *unit) {
    if (!unit->opened)
        unit->abbrevs = pc_dwarf_abbrevs_at(&unit->file->abbrevs, unit->abbrev_offset, unit->encoding, 0);
    unit->opened = true;
    return unit->abbrevs != NULL;
}

bool pc_dwarf_unit_load(struct pc_dwarf_unit *unit) {
    if (!unit->loaded && unit->abbrevs)
        unit->bytes = pc_dwarf_section_part(unit->file->reader, &unit->arena, &unit->file->sections,
                                            PC_DEBUG_INFO, unit->offset, unit->size);
    unit->loaded = true;
    return unit->bytes.size != 0;
}
