#include "core/symbols/dwarf/libdw_cost.h"

#include "core/base/cursor.h"

enum {
    ABBREV_BYTES = 128,
    ENTRY_BYTES = 96,     // A folder or a file, without its name.
    DECODING_BYTES = 176, // For a row.
    MOST_ATTRIBUTES = 64, // Some take no bytes, so they would cost time without bound.
    LONGEST_NAME = 4096,
};

enum {
    DW_FORM_data2 = 0x05,
    DW_FORM_data4 = 0x06,
    DW_FORM_data8 = 0x07,
    DW_FORM_string = 0x08,
    DW_FORM_block = 0x09,
    DW_FORM_data1 = 0x0b,
    DW_FORM_strp = 0x0e,
    DW_FORM_udata = 0x0f,
    DW_FORM_data16 = 0x1e,
    DW_FORM_line_strp = 0x1f,
    DW_FORM_implicit_const = 0x21,
    DW_LNCT_path = 1,
    DW_LNS_copy = 1,
    DW_LNE_define_file = 3,
};

static struct pc_cursor cursor_at(const struct pc_dwarf_image *image, enum pc_dwarf_section section,
                                  uint64_t offset) {
    return pc_cursor_over(pc_bytes_after(image->sections[section], offset), image->big_endian);
}

/** Whether a byte other than 0 is next. */
static bool list_goes_on(const struct pc_cursor *c) {
    return c->left && *c->pos;
}

/* ---- Abbreviations ---- */

static void skip_attributes(struct pc_cursor *c) {
    for (unsigned count = 0; count <= MOST_ATTRIBUTES; count++) {
        uint64_t name = pc_cursor_varint(c);
        uint64_t form = pc_cursor_varint(c);
        if (name == 0 && form == 0)
            return;
        if (name > UINT32_MAX || form > UINT32_MAX) // libdw would see other numbers.
            break;
        if (form == DW_FORM_implicit_const)
            pc_cursor_varint(c);
    }
    pc_cursor_fail(c);
}

uint64_t pc_dwarf_abbrev_cost(const struct pc_dwarf_image *image, uint64_t offset, uint64_t code) {
    struct pc_cursor c = cursor_at(image, PC_DEBUG_ABBREV, offset);
    uint64_t count = 0;
    for (bool found = false; !found && list_goes_on(&c); count++) {
        found = pc_cursor_varint(&c) == code && code != 0;
        pc_cursor_varint(&c); // The tag.
        pc_cursor_u8(&c);     // Whether there are children.
        skip_attributes(&c);
    }
    return c.failed ? PC_DWARF_UNBOUNDED : count * ABBREV_BYTES;
}

/* ---- Line tables ---- */

struct header {
    const struct pc_dwarf_image *image;
    struct pc_cursor c;
    bool is_64;
};

/** The folders or the files of a table. */
struct names {
    uint64_t count, bytes, longest;
};

static uint64_t read_offset(struct header *h) {
    return h->is_64 ? pc_cursor_u64(&h->c) : pc_cursor_u32(&h->c);
}

static void count_name(struct header *h, struct names *names, struct pc_bytes text) {
    size_t size = pc_bytes_until_nul(pc_bytes_first(text, LONGEST_NAME)).size;
    if (size == LONGEST_NAME)
        pc_cursor_fail(&h->c);
    names->bytes += size;
    names->longest = PC_MAX(names->longest, size);
}

/** Before DWARF 5, a name is followed by so many numbers. */
static void read_old_names(struct header *h, unsigned numbers, struct names *out) {
    for (; list_goes_on(&h->c); out->count++) {
        count_name(h, out, pc_cursor_cstring(&h->c));
        for (unsigned i = 0; i < numbers; i++)
            pc_cursor_varint(&h->c);
    }
    pc_cursor_u8(&h->c);
}

/** The value's bytes; for a reference to a string, all from there on. */
static struct pc_bytes read_value(struct header *h, uint64_t form) {
    switch (form) {
    case DW_FORM_string:
        return pc_cursor_cstring(&h->c);
    case DW_FORM_strp:
        return pc_bytes_after(h->image->sections[PC_DEBUG_STR], read_offset(h));
    case DW_FORM_line_strp:
        return pc_bytes_after(h->image->sections[PC_DEBUG_LINE_STR], read_offset(h));
    case DW_FORM_data1:
        return pc_cursor_bytes(&h->c, 1);
    case DW_FORM_data2:
    case DW_FORM_data4:
    case DW_FORM_data8:
        return pc_cursor_bytes(&h->c, 2U << (form - DW_FORM_data2));
    case DW_FORM_data16:
        return pc_cursor_bytes(&h->c, 16);
    case DW_FORM_block:
        return pc_cursor_bytes(&h->c, pc_cursor_varint(&h->c));
    case DW_FORM_udata:
        pc_cursor_varint(&h->c);
        return pc_bytes_str("");
    default:
        pc_cursor_fail(&h->c);
        return pc_bytes_str("");
    }
}

static void read_names(struct header *h, struct names *out) {
    struct {
        uint64_t content, form;
    } fields[UINT8_MAX];
    const size_t field_count = pc_cursor_u8(&h->c);
    for (size_t i = 0; i < field_count; i++) {
        fields[i].content = pc_cursor_varint(&h->c);
        fields[i].form = pc_cursor_varint(&h->c);
    }
    out->count = pc_cursor_varint(&h->c);
    if (out->count && field_count == 0)
        pc_cursor_fail(&h->c);
    for (uint64_t entry = 0; entry < out->count && !h->c.failed; entry++) {
        for (size_t i = 0; i < field_count; i++) {
            struct pc_bytes value = read_value(h, fields[i].form);
            if (fields[i].content == DW_LNCT_path)
                count_name(h, out, value);
        }
    }
}

struct program {
    uint64_t rows, files;
};

/** Counts all that looks like an instruction that adds one, wherever libdw finds the instructions to begin.
 */
static struct program bound_program(struct pc_cursor code, uint8_t opcode_base) {
    struct program most = {0};
    for (size_t i = 0; i < code.left; i++) {
        most.rows += code.pos[i] >= opcode_base || code.pos[i] == DW_LNS_copy; // Also DW_LNE_end_sequence.
        most.files += i >= 2 && code.pos[i] == DW_LNE_define_file && code.pos[i - 2] == 0;
    }
    return most;
}

struct pc_line_cost pc_dwarf_line_cost(const struct pc_dwarf_image *image, uint64_t offset,
                                       const char *folder) {
    struct header h = {.image = image, .c = cursor_at(image, PC_DEBUG_LINE, offset)};
    uint64_t length = pc_cursor_u32(&h.c);
    h.is_64 = length == UINT32_MAX;
    h.c = pc_cursor_sub(&h.c, h.is_64 ? pc_cursor_u64(&h.c) : length);
    const uint16_t version = pc_cursor_u16(&h.c);
    pc_cursor_bytes(&h.c, version >= 5 ? 2 : 0); // address_size, segment_selector_size
    read_offset(&h);                             // header_length
    pc_cursor_bytes(&h.c, version >= 4 ? 5 : 4); // minimum_instruction_length to line_range
    const uint8_t opcode_base = pc_cursor_u8(&h.c);
    pc_cursor_bytes(&h.c, opcode_base - 1U); // standard_opcode_lengths

    struct names folders = {0}, files = {0};
    count_name(&h, &folders, pc_bytes_str_first(folder, LONGEST_NAME));
    if (version >= 5) {
        read_names(&h, &folders);
        read_names(&h, &files);
    } else {
        read_old_names(&h, 0, &folders);
        read_old_names(&h, 3, &files);
    }
    if (h.c.failed)
        return (struct pc_line_cost){PC_DWARF_UNBOUNDED, PC_DWARF_UNBOUNDED};
    const struct program program = bound_program(h.c, opcode_base);
    files.count += program.files;
    // libdw keeps each file's whole path.
    return (struct pc_line_cost){.names = folders.count * ENTRY_BYTES +
                                          files.count * (ENTRY_BYTES + folders.longest) + files.bytes +
                                          h.c.left,
                                 .decoding = program.rows * DECODING_BYTES};
}
