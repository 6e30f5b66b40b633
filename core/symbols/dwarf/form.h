// How DWARF encodes a value (DWARF 5, section 7.5.5).
//
// There are about fifty forms, but each is just a layout, which says how to read it or step over it, and a
// kind, which says what the number means. Looking a form up once, when its abbreviation is read, leaves the
// loop over entries with a few cases.
#pragma once

#include "core/base/cursor.h"

/** What the sizes of some forms depend on. */
struct pc_dwarf_encoding {
    uint8_t version, address_bytes;
    uint8_t offset_bytes; // 8 in 64-bit DWARF, else 4.
};

enum pc_dwarf_kind {
    PC_DWARF_OTHER,  // Absent, or of no use for lines.
    PC_DWARF_NUMBER, // A constant, or an offset in a section.
    PC_DWARF_ADDRESS,
    PC_DWARF_ADDRESS_INDEX,
    PC_DWARF_LIST_INDEX,
    PC_DWARF_TEXT, // A string in place.
    PC_DWARF_STRING_OFFSET,
    PC_DWARF_STRING_INDEX,
    PC_DWARF_LINE_STRING_OFFSET,
    PC_DWARF_SUPPLEMENT_STRING_OFFSET,
    PC_DWARF_UNIT_REFERENCE, // From the start of the unit.
    PC_DWARF_FILE_REFERENCE, // From the start of .debug_info.
    PC_DWARF_SUPPLEMENT_REFERENCE,
};

/** A layout up to PC_DWARF_LONGEST_FIXED is a number of bytes. */
enum pc_dwarf_layout {
    PC_DWARF_LONGEST_FIXED = 16,
    PC_DWARF_ULEB,
    PC_DWARF_SLEB,
    PC_DWARF_CSTRING,
    PC_DWARF_BLOCK1,
    PC_DWARF_BLOCK2,
    PC_DWARF_BLOCK4,
    PC_DWARF_BLOCK,
    PC_DWARF_INDIRECT, // The form is in front of the value.
    PC_DWARF_UNKNOWN,
};

enum { PC_DW_FORM_IMPLICIT_CONST = 0x21 };

struct pc_dwarf_form {
    uint8_t kind, layout;
};

struct pc_dwarf_value {
    enum pc_dwarf_kind kind;
    union {
        uint64_t number;
        const char *text; // For PC_DWARF_TEXT.
    };
};

struct pc_dwarf_form pc_dwarf_form_of(uint64_t code, struct pc_dwarf_encoding encoding);

/** As pc_cursor_varint, and faster for the one byte that most take. */
static inline uint64_t pc_dwarf_uleb(struct pc_cursor *c) {
    return c->left && c->pos[0] < 0x80 ? pc_cursor_u8(c) : pc_cursor_varint(c);
}

/** A signed LEB128, in two's complement. */
static inline uint64_t pc_dwarf_sleb(struct pc_cursor *c) {
    size_t before = c->left;
    uint64_t value = pc_dwarf_uleb(c);
    size_t bits = 7 * (before - c->left);
    return bits && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

/** An integer of up to 8 bytes. Anything longer is stepped over, and gives 0. */
static inline uint64_t pc_dwarf_fixed(struct pc_cursor *c, size_t bytes) {
    switch (bytes) {
    case 1:
        return pc_cursor_u8(c);
    case 2:
        return pc_cursor_u16(c);
    case 3: {
        uint64_t first = pc_cursor_u8(c);
        uint64_t rest = pc_cursor_u16(c);
        return c->big_endian ? first << 16 | rest : rest << 8 | first;
    }
    case 4:
        return pc_cursor_u32(c);
    case 8:
        return pc_cursor_u64(c);
    default:
        pc_cursor_bytes(c, bytes);
        return 0;
    }
}

/** The length that a unit or a table begins with, which also tells whether it is 32- or 64-bit DWARF. */
uint64_t pc_dwarf_initial_length(struct pc_cursor *c, struct pc_dwarf_encoding *encoding);

/** Fails the cursor for an unknown form, as nothing after it can be found. */
struct pc_dwarf_value pc_dwarf_read_value(struct pc_cursor *c, struct pc_dwarf_form form,
                                          struct pc_dwarf_encoding encoding);
