#include "core/symbols/demangle/demangle.h"

#include "core/base/text.h"

bool pc_demangle_add_character(struct pc_buffer *out, uint64_t code_point) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    if (code_point > 0x10ffff || (code_point >= 0xd800 && code_point < 0xe000))
        return false;
    unsigned more = 0U + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    pc_buffer_char(out, (char)(leads[more] | code_point >> 6 * more));
    while (more--)
        pc_buffer_char(out, (char)(0x80 | (code_point >> 6 * more & 0x3f)));
    return true;
}

void pc_demangle_add_rust_suffix(struct pc_buffer *out, struct pc_bytes suffix) {
    pc_buffer_add(out, suffix.data, PC_MIN(suffix.size, pc_text_find(suffix, ".llvm.")));
}

bool pc_demangle(struct pc_buffer *out, struct pc_bytes name) {
    if (!pc_bytes_starts(name, "_Z") && !pc_bytes_starts(name, "_R"))
        return false;
    struct pc_bytes rest = name;
    struct pc_bytes mangled = pc_text_split(&rest, '@');
    size_t start = out->size;
    bool done =
        name.data[1] == 'R' ? pc_demangle_rust_v0(out, mangled) : pc_demangle_rust_legacy(out, mangled);
    if (!done && name.data[1] == 'Z') {
        out->size = start;
        done = pc_demangle_cpp(out, mangled);
    }
    done = done && out->size > start;
    pc_buffer_bytes(out, pc_bytes_after(name, mangled.size));
    if (done && out->size - start <= PC_DEMANGLE_MAX_BYTES)
        return true;
    out->size = start;
    return false;
}
