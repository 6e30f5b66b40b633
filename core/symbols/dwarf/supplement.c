#include "core/symbols/dwarf/supplement.h"

enum { LONGEST_LINK_BYTES = 8 << 10 };

static struct pc_cursor cursor_over(struct pc_elf *elf, const char *section) {
    struct pc_bytes content = pc_elf_content(elf, pc_elf_find(elf, section));
    return pc_cursor_over(pc_bytes_first(content, LONGEST_LINK_BYTES), elf->big_endian);
}

/** DWARF 5, section 7.3.6. */
static bool read_debug_sup(struct pc_elf *elf, bool of_supplement, struct pc_dwarf_link *out) {
    struct pc_cursor c = cursor_over(elf, ".debug_sup");
    pc_cursor_u16(&c); // version
    bool is_supplement = pc_cursor_u8(&c) != 0;
    *out = (struct pc_dwarf_link){.path = (const char *)pc_cursor_cstring(&c).data};
    out->id = pc_cursor_bytes(&c, pc_cursor_varint(&c));
    return out->id.size && is_supplement == of_supplement;
}

bool pc_dwarf_supplement_link(struct pc_elf *elf, struct pc_dwarf_link *out) {
    struct pc_cursor c = cursor_over(elf, ".gnu_debugaltlink");
    *out = (struct pc_dwarf_link){.path = (const char *)pc_cursor_cstring(&c).data, .id_is_build_id = true};
    out->id = pc_cursor_bytes(&c, c.left);
    return out->id.size || read_debug_sup(elf, false, out);
}

static bool is_hex_of(const char *hex, struct pc_bytes bytes) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++, hex += 2)
        if (hex[0] != digits[bytes.data[i] >> 4] || hex[1] != digits[bytes.data[i] & 0xf])
            return false;
    return *hex == '\0';
}

bool pc_dwarf_is_supplement(const struct pc_dwarf_link *link, struct pc_elf *candidate) {
    if (link->id_is_build_id)
        return is_hex_of(candidate->build_id, link->id);
    struct pc_dwarf_link own;
    return read_debug_sup(candidate, true, &own) && pc_bytes_equal(own.id, link->id);
}
