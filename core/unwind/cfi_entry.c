#include "core/unwind/cfi_entry.h"

#include "core/base/context.h"

enum {
    PE_ABSPTR = 0x00,
    PE_ULEB128 = 0x01,
    PE_UDATA2 = 0x02,
    PE_UDATA4 = 0x03,
    PE_UDATA8 = 0x04,
    PE_SIZE = 0x07,
    PE_SIGNED = 0x08,
    PE_FORMAT = 0x0f,
    PE_PCREL = 0x10,
    PE_DATAREL = 0x30,
};

enum { MAX_AUGMENTATION = 16 };

static uint64_t offset_of(const struct pc_cfi_section *section, const struct pc_cursor *c) {
    return (uintptr_t)c->pos - (uintptr_t)section->region.bytes.data;
}

static uint64_t read_number(const struct pc_cfi_section *section, struct pc_cursor *c, uint8_t encoding) {
    bool is_signed = encoding & PE_SIGNED;
    switch (encoding & PE_SIZE) {
    case PE_ABSPTR:
        return pc_cursor_sized(c, section->word_bytes, is_signed);
    case PE_ULEB128:
        return is_signed ? pc_cursor_sleb(c) : pc_cursor_varint(c);
    case PE_UDATA2:
    case PE_UDATA4:
    case PE_UDATA8:
        return pc_cursor_sized(c, 1U << ((encoding & PE_SIZE) - 1), is_signed);
    default:
        pc_cursor_fail(c);
        return 0;
    }
}

uint64_t pc_cfi_read_pointer(const struct pc_cfi_section *section, struct pc_cursor *c, uint8_t encoding) {
    uint64_t base = 0;
    if ((encoding & ~PE_FORMAT) == PE_PCREL)
        base = section->region.address + offset_of(section, c);
    else if ((encoding & ~PE_FORMAT) == PE_DATAREL)
        base = section->region.address;
    else if (encoding & ~PE_FORMAT)
        pc_cursor_fail(c);
    uint64_t pointer = base + read_number(section, c, encoding);
    return section->word_bytes == 4 ? (uint32_t)pointer : pointer;
}

struct entry {
    struct pc_cursor body; // What follows the id.
    bool is_cie;
    uint64_t cie_offset; // Of an FDE.
    size_t end;
};

static struct entry read_entry(const struct pc_cfi_section *section, uint64_t offset) {
    struct pc_cursor c = pc_cursor_over(section->region.bytes, section->big_endian);
    pc_cursor_bytes(&c, offset);
    uint64_t length = pc_cursor_u32(&c);
    bool wide = length == UINT32_MAX;
    struct entry entry = {.body = pc_cursor_sub(&c, wide ? pc_cursor_u64(&c) : length)};
    entry.end = section->region.bytes.size - c.left;

    uint64_t id_offset = offset_of(section, &entry.body);
    uint64_t id = pc_cursor_sized(&entry.body, wide ? 8 : 4, false);
    entry.is_cie = section->is_debug_frame ? id == (wide ? UINT64_MAX : UINT32_MAX) : id == 0;
    entry.cie_offset = section->is_debug_frame ? id : id_offset - id;
    return entry;
}

size_t pc_cfi_next_entry(const struct pc_cfi_section *section, size_t offset) {
    struct entry entry = read_entry(section, offset);
    // Without section headers, the terminator is all that marks the end of .eh_frame.
    return entry.body.failed && !section->is_debug_frame ? section->region.bytes.size : entry.end;
}

static bool read_augmentation(const struct pc_cfi_section *section, struct pc_cursor *c,
                              struct pc_bytes letters, struct pc_cie *cie) {
    cie->has_augmentation_data = pc_bytes_starts(letters, "z");
    struct pc_cursor data = pc_cursor_sub(c, cie->has_augmentation_data ? pc_cursor_varint(c) : 0);
    for (size_t i = cie->has_augmentation_data; i < letters.size; i++) {
        switch (letters.data[i]) {
        case 'R':
            cie->pointer_encoding = pc_cursor_u8(&data);
            break;
        case 'P': // The personality routine.
            read_number(section, &data, pc_cursor_u8(&data));
            break;
        case 'L': // The encoding of the language's data.
            pc_cursor_u8(&data);
            break;
        case 'S':
            cie->signal_frame = true;
            break;
        case 'B': // Signed with arm64's other key.
        case 'G': // The frame has memory tags.
            break;
        default:
            return cie->has_augmentation_data && !data.failed;
        }
    }
    return !data.failed;
}

static struct pc_bytes read_letters(struct pc_cursor *c) {
    struct pc_cursor bounded = *c;
    bounded.left = PC_MIN(c->left, MAX_AUGMENTATION);
    struct pc_bytes letters = pc_cursor_cstring(&bounded);
    pc_cursor_bytes(c, bounded.failed ? UINT64_MAX : letters.size + 1);
    return letters;
}

static bool read_cie(const struct pc_cfi_section *section, uint64_t offset, struct pc_cie *cie) {
    struct entry entry = read_entry(section, offset);
    struct pc_cursor *c = &entry.body;
    uint8_t version = pc_cursor_u8(c);
    if (!entry.is_cie || version < 1 || version > 5)
        return false;
    *cie = (struct pc_cie){.pointer_encoding = PE_ABSPTR};
    struct pc_bytes letters = read_letters(c);
    if (version >= 4) {
        cie->pointer_encoding = pc_cursor_u8(c) == 8 ? PE_UDATA8 : PE_UDATA4;
        if (pc_cursor_u8(c) != 0) // The size of a segment selector.
            return false;
    }
    cie->code_factor = pc_cursor_varint(c);
    cie->data_factor = pc_cursor_sleb(c);
    cie->return_column = version == 1 ? pc_cursor_u8(c) : pc_cursor_varint(c);
    bool understood = read_augmentation(section, c, letters, cie);
    cie->program = *c;
    return understood && !c->failed;
}

bool pc_cfi_read_fde(const struct pc_cfi_section *section, uint64_t offset, struct pc_fde *out) {
    struct entry entry = read_entry(section, offset);
    struct pc_cursor *c = &entry.body;
    if (c->failed || entry.is_cie || !read_cie(section, entry.cie_offset, &out->cie))
        return false;
    out->start = pc_cfi_read_pointer(section, c, out->cie.pointer_encoding);
    out->size = read_number(section, c, out->cie.pointer_encoding);
    if (out->cie.has_augmentation_data)
        pc_cursor_bytes(c, pc_cursor_varint(c));
    out->program = *c;
    return !c->failed;
}
