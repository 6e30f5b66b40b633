#include "core/symbols/dwarf/form.h"

#include "core/base/context.h"

/* Layouts that the encoding decides. */
enum { AN_ADDRESS = PC_DWARF_UNKNOWN + 1, AN_OFFSET };
enum { DW_FORM_ref_addr = 0x10 };

#define FORM(kind_, layout_) \
    { .kind = PC_DWARF_##kind_, .layout = (layout_) }

static const struct pc_dwarf_form standard_forms[] = {
    [0x00] = FORM(OTHER, PC_DWARF_UNKNOWN),
    [0x01] = FORM(ADDRESS, AN_ADDRESS), // addr
    [0x02] = FORM(OTHER, PC_DWARF_UNKNOWN),
    [0x03] = FORM(OTHER, PC_DWARF_BLOCK2),              // block2
    [0x04] = FORM(OTHER, PC_DWARF_BLOCK4),              // block4
    [0x05] = FORM(NUMBER, 2),                           // data2
    [0x06] = FORM(NUMBER, 4),                           // data4
    [0x07] = FORM(NUMBER, 8),                           // data8
    [0x08] = FORM(TEXT, PC_DWARF_CSTRING),              // string
    [0x09] = FORM(OTHER, PC_DWARF_BLOCK),               // block
    [0x0a] = FORM(OTHER, PC_DWARF_BLOCK1),              // block1
    [0x0b] = FORM(NUMBER, 1),                           // data1
    [0x0c] = FORM(OTHER, 1),                            // flag
    [0x0d] = FORM(NUMBER, PC_DWARF_SLEB),               // sdata
    [0x0e] = FORM(STRING_OFFSET, AN_OFFSET),            // strp
    [0x0f] = FORM(NUMBER, PC_DWARF_ULEB),               // udata
    [0x10] = FORM(FILE_REFERENCE, AN_OFFSET),           // ref_addr
    [0x11] = FORM(UNIT_REFERENCE, 1),                   // ref1
    [0x12] = FORM(UNIT_REFERENCE, 2),                   // ref2
    [0x13] = FORM(UNIT_REFERENCE, 4),                   // ref4
    [0x14] = FORM(UNIT_REFERENCE, 8),                   // ref8
    [0x15] = FORM(UNIT_REFERENCE, PC_DWARF_ULEB),       // ref_udata
    [0x16] = FORM(OTHER, PC_DWARF_INDIRECT),            // indirect
    [0x17] = FORM(NUMBER, AN_OFFSET),                   // sec_offset
    [0x18] = FORM(OTHER, PC_DWARF_BLOCK),               // exprloc
    [0x19] = FORM(OTHER, 0),                            // flag_present
    [0x1a] = FORM(STRING_INDEX, PC_DWARF_ULEB),         // strx
    [0x1b] = FORM(ADDRESS_INDEX, PC_DWARF_ULEB),        // addrx
    [0x1c] = FORM(SUPPLEMENT_REFERENCE, 4),             // ref_sup4
    [0x1d] = FORM(SUPPLEMENT_STRING_OFFSET, AN_OFFSET), // strp_sup
    [0x1e] = FORM(OTHER, 16),                           // data16
    [0x1f] = FORM(LINE_STRING_OFFSET, AN_OFFSET),       // line_strp
    [0x20] = FORM(OTHER, 8),                            // ref_sig8
    [0x21] = FORM(NUMBER, 0),                           // implicit_const, whose value is in the abbreviation
    [0x22] = FORM(OTHER, PC_DWARF_ULEB),                // loclistx
    [0x23] = FORM(LIST_INDEX, PC_DWARF_ULEB),           // rnglistx
    [0x24] = FORM(SUPPLEMENT_REFERENCE, 8),             // ref_sup8
    [0x25] = FORM(STRING_INDEX, 1),                     // strx1
    [0x26] = FORM(STRING_INDEX, 2),                     // strx2
    [0x27] = FORM(STRING_INDEX, 3),                     // strx3
    [0x28] = FORM(STRING_INDEX, 4),                     // strx4
    [0x29] = FORM(ADDRESS_INDEX, 1),                    // addrx1
    [0x2a] = FORM(ADDRESS_INDEX, 2),                    // addrx2
    [0x2b] = FORM(ADDRESS_INDEX, 3),                    // addrx3
    [0x2c] = FORM(ADDRESS_INDEX, 4),                    // addrx4
};

/** What split DWARF and dwz used before DWARF 5 took their forms up. */
static struct pc_dwarf_form gnu_form(uint64_t code) {
    switch (code) {
    case 0x1f01: // GNU_addr_index
        return (struct pc_dwarf_form)FORM(ADDRESS_INDEX, PC_DWARF_ULEB);
    case 0x1f02: // GNU_str_index
        return (struct pc_dwarf_form)FORM(STRING_INDEX, PC_DWARF_ULEB);
    case 0x1f20: // GNU_ref_alt
        return (struct pc_dwarf_form)FORM(SUPPLEMENT_REFERENCE, AN_OFFSET);
    case 0x1f21: // GNU_strp_alt
        return (struct pc_dwarf_form)FORM(SUPPLEMENT_STRING_OFFSET, AN_OFFSET);
    default:
        return (struct pc_dwarf_form)FORM(OTHER, PC_DWARF_UNKNOWN);
    }
}

struct pc_dwarf_form pc_dwarf_form_of(uint64_t code, struct pc_dwarf_encoding encoding) {
    struct pc_dwarf_form form = code < PC_COUNT(standard_forms) ? standard_forms[code] : gnu_form(code);
    if (form.layout == AN_ADDRESS || (code == DW_FORM_ref_addr && encoding.version == 2))
        form.layout = encoding.address_bytes;
    else if (form.layout == AN_OFFSET)
        form.layout = encoding.offset_bytes;
    return form;
}

uint64_t pc_dwarf_initial_length(struct pc_cursor *c, struct pc_dwarf_encoding *encoding) {
    uint32_t length = pc_cursor_u32(c);
    encoding->offset_bytes = length == UINT32_MAX ? 8 : 4;
    return length == UINT32_MAX ? pc_cursor_u64(c) : length;
}

struct pc_dwarf_value pc_dwarf_read_value(struct pc_cursor *c, struct pc_dwarf_form form,
                                          struct pc_dwarf_encoding encoding) {
    while (form.layout == PC_DWARF_INDIRECT)
        form = pc_dwarf_form_of(pc_dwarf_uleb(c), encoding);
    struct pc_dwarf_value value = {.kind = (enum pc_dwarf_kind)form.kind};
    switch (form.layout) {
    case PC_DWARF_ULEB:
        value.number = pc_dwarf_uleb(c);
        break;
    case PC_DWARF_SLEB:
        value.number = pc_dwarf_sleb(c);
        break;
    case PC_DWARF_CSTRING:
        value.text = (const char *)pc_cursor_cstring(c).data;
        break;
    case PC_DWARF_BLOCK1:
        pc_cursor_bytes(c, pc_cursor_u8(c));
        break;
    case PC_DWARF_BLOCK2:
        pc_cursor_bytes(c, pc_cursor_u16(c));
        break;
    case PC_DWARF_BLOCK4:
        pc_cursor_bytes(c, pc_cursor_u32(c));
        break;
    case PC_DWARF_BLOCK:
        pc_cursor_bytes(c, pc_dwarf_uleb(c));
        break;
    case PC_DWARF_UNKNOWN:
        pc_cursor_fail(c);
        break;
    default:
        value.number = pc_dwarf_fixed(c, form.layout);
    }
    return c->failed ? (struct pc_dwarf_value){.kind = PC_DWARF_OTHER} : value;
}
