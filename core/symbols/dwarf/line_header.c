#include "core/symbols/dwarf/line_header.h"

#include "core/symbols/dwarf/range_map.h"

enum { DW_LNCT_path = 1, DW_LNCT_directory_index = 2 };

enum {
    LONGEST_COMPARED_PATH = 4096,
    MAX_FIELDS = 16, // Of a folder or file. DWARF defines five.
};

/** What reading the lists of folders and files needs. The functions that take it return false if memory is
 * short. */
struct lists {
    struct pc_dwarf_line_header *header;
    struct pc_arena *arena;
    const struct pc_dwarf_unit *unit;
    struct pc_dwarf_encoding encoding;
    struct pc_cursor c;
};

static bool add(struct lists *l, bool is_file, const char *name, uint64_t folder) {
    struct pc_dwarf_source_file file = {.name = name, .folder = (uint32_t)PC_MIN(folder, UINT32_MAX)};
    return is_file ? PC_VEC_PUSH_AFFORDABLE(l->arena, &l->header->files, file)
                   : PC_VEC_PUSH_AFFORDABLE(l->arena, &l->header->folders, name);
}

/** Up to DWARF 4, a list ends at an empty name. */
static bool read_old_list(struct lists *l, bool is_file) {
    bool fits = add(l, is_file, NULL, 0);
    for (struct pc_bytes name; fits && (name = pc_cursor_cstring(&l->c)).size;) {
        uint64_t folder = 0;
        if (is_file) {
            folder = pc_dwarf_uleb(&l->c);
            pc_dwarf_uleb(&l->c); // Its time,
            pc_dwarf_uleb(&l->c); // and its size.
        }
        fits = add(l, is_file, (const char *)name.data, folder);
    }
    return fits;
}

/** Since DWARF 5, a list begins with the meaning and form of its fields. */
static bool read_list(struct lists *l, bool is_file) {
    uint64_t meanings[MAX_FIELDS];
    struct pc_dwarf_form forms[MAX_FIELDS];
    size_t fields = pc_cursor_u8(&l->c);
    if (fields > MAX_FIELDS) {
        pc_cursor_fail(&l->c);
        return true;
    }
    for (size_t i = 0; i < fields; i++) {
        meanings[i] = pc_dwarf_uleb(&l->c);
        forms[i] = pc_dwarf_form_of(pc_dwarf_uleb(&l->c), l->encoding);
    }
    uint64_t count = pc_dwarf_uleb(&l->c);
    if (count > l->c.left)
        pc_cursor_fail(&l->c);
    bool fits = true;
    for (; count && fits && !l->c.failed; count--) {
        const char *name = NULL;
        uint64_t folder = 0;
        for (size_t i = 0; i < fields; i++) {
            struct pc_dwarf_value value = pc_dwarf_read_value(&l->c, forms[i], l->encoding);
            if (meanings[i] == DW_LNCT_path)
                name = pc_dwarf_string(l->unit, value);
            else if (meanings[i] == DW_LNCT_directory_index && value.kind == PC_DWARF_NUMBER)
                folder = value.number;
        }
        fits = add(l, is_file, name, folder);
    }
    return fits;
}

bool pc_dwarf_line_header_init(struct pc_dwarf_line_header *header, struct pc_arena *arena,
                               const struct pc_dwarf_unit *unit, struct pc_cursor *table,
                               uint8_t offset_bytes) {
    *header = (struct pc_dwarf_line_header){0};
    struct lists l = {.header = header, .arena = arena, .unit = unit, .encoding = unit->encoding};
    uint16_t version = pc_cursor_u16(table);
    l.encoding.offset_bytes = offset_bytes;
    if (version >= 5)
        pc_cursor_u16(table); // The sizes of an address and of a segment selector.

    // The names point into the header, so it is kept, unlike the instructions.
    struct pc_bytes rest = pc_cursor_bytes(table, pc_dwarf_fixed(table, offset_bytes));
    if (!pc_symbols_can_afford(arena->ctx, rest.size) ||
        !(rest.data = pc_arena_copy(arena, rest.data, rest.size)))
        return false;
    l.c = pc_cursor_over(rest, table->big_endian);
    header->instruction_bytes = pc_cursor_u8(&l.c);
    if (version >= 4)
        pc_cursor_u8(&l.c); // maximum_operations_per_instruction, which is 1 except on VLIW machines
    pc_cursor_u8(&l.c);     // default_is_stmt
    header->line_base = (int8_t)pc_cursor_u8(&l.c);
    header->line_range = pc_cursor_u8(&l.c);
    header->opcode_base = pc_cursor_u8(&l.c);
    header->operand_counts = pc_cursor_bytes(&l.c, header->opcode_base - UINT64_C(1));
    if (version < 2 || version > 5 || header->line_range == 0)
        pc_cursor_fail(&l.c);

    bool fits = version >= 5 ? read_list(&l, false) && read_list(&l, true)
                             : read_old_list(&l, false) && read_old_list(&l, true);
    return fits && (!l.c.failed || pc_dwarf_damaged(unit->file->reader, PC_DEBUG_LINE, unit->line_offset));
}

/** Android's and OpenHarmony's compilers also run on Windows. */
static bool is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' ||
           (path[0] && path[1] == ':' && (path[2] == '/' || path[2] == '\\'));
}

static const char *joined(struct pc_arena *arena, const struct pc_dwarf_unit *unit, const char *folder,
                          const char *name) {
    if (!folder || !*folder || is_absolute(name))
        return name;
    struct pc_bytes head = pc_bytes_str(folder);
    head.size -= pc_bytes_ends(head, "/");
    size_t name_bytes = strlen(name);
    size_t size = head.size + 1 + name_bytes + 1;
    bool fits = pc_dwarf_spend(unit->file->reader, size, PC_DEBUG_LINE, unit->line_offset) &&
                pc_symbols_can_afford(arena->ctx, size);
    char *path = fits ? pc_arena_array(arena, size, 1) : NULL;
    if (path) {
        memcpy(path, head.data, head.size);
        path[head.size] = '/';
        memcpy(path + head.size + 1, name, name_bytes + 1);
    }
    return path;
}

static const char *folder_of(const struct pc_dwarf_line_header *header,
                             const struct pc_dwarf_source_file *file) {
    return file->folder < header->folders.count ? header->folders.at[file->folder] : NULL;
}

void pc_dwarf_set_file(struct pc_dwarf_line_header *header, struct pc_arena *arena,
                       const struct pc_dwarf_unit *unit, uint32_t index, struct pc_source_frame *frame) {
    struct pc_dwarf_source_file *file = index < header->files.count ? &header->files.at[index] : NULL;
    if (!file || !file->name)
        return;
    if (!file->path) {
        file->path = joined(arena, unit, folder_of(header, file), file->name);
        file->is_relative = file->path && !is_absolute(file->path);
    }
    frame->file = file->path;
    if (!file->is_relative || !unit->comp_dir || !*unit->comp_dir)
        return;
    const char *folder = folder_of(header, file);
    // DWARF 5 repeats the unit's folder as folder 0. Reproducible builds make that a relative path.
    bool has_it_already =
        file->folder == 0 && folder && strncmp(folder, unit->comp_dir, LONGEST_COMPARED_PATH) == 0;
    frame->folder = has_it_already ? NULL : unit->comp_dir;
}
