// Rust's legacy scheme: a C++ nested name whose last part is a hash, with `$` escapes for punctuation.
//
//     _ZN4shop13_$LT$Till$GT$3pay17h0123456789abcdefE     is     shop::<Till>::pay
#include "core/symbols/demangle/schemes.h"

#include "core/base/text.h"

/** Takes a length and that many bytes; nothing if they are not there. */
static struct pc_bytes take_part(struct pc_bytes *rest) {
    size_t digits = 0;
    size_t size = 0;
    while (digits < rest->size && digits < 6 && rest->data[digits] >= '0' && rest->data[digits] <= '9')
        size = size * 10 + (size_t)(rest->data[digits++] - '0');
    if (size == 0 || size > rest->size - digits)
        return pc_bytes_str("");
    struct pc_bytes part = pc_bytes_of(rest->data + digits, size);
    *rest = pc_bytes_after(*rest, digits + size);
    return part;
}

static bool is_hash(struct pc_bytes part) {
    uint64_t value;
    return part.size == 17 && part.data[0] == 'h' && pc_text_number(pc_bytes_after(part, 1), 16, &value);
}

static bool add_escape(struct pc_buffer *out, struct pc_bytes code) {
    static const struct {
        const char *code;
        char meaning;
    } escapes[] = {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'},
                   {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}};
    for (size_t i = 0; i < PC_COUNT(escapes); i++)
        if (pc_bytes_is(code, escapes[i].code))
            return pc_demangle_add_character(out, (uint8_t)escapes[i].meaning);
    uint64_t code_point;
    return pc_bytes_starts(code, "u") && pc_text_number(pc_bytes_after(code, 1), 16, &code_point) &&
           code_point >= ' ' && pc_demangle_add_character(out, code_point);
}

static bool add_part(struct pc_buffer *out, struct pc_bytes part) {
    part = pc_bytes_after(part, pc_bytes_starts(part, "_$") ? 1 : 0);
    while (part.size) {
        uint8_t first = part.data[0];
        part = pc_bytes_after(part, 1);
        if (first == '$') {
            if (!add_escape(out, pc_text_split(&part, '$')))
                return false;
        } else if (first == '.' && pc_bytes_starts(part, ".")) {
            pc_buffer_str(out, "::");
            part = pc_bytes_after(part, 1);
        } else {
            pc_buffer_char(out, (char)first);
        }
    }
    return true;
}

bool pc_demangle_rust_legacy(struct pc_buffer *out, struct pc_bytes name) {
    if (!pc_bytes_starts(name, "_ZN"))
        return false;
    struct pc_bytes rest = pc_bytes_after(name, 3);
    struct pc_bytes last = pc_bytes_str("");
    size_t parts = 0;
    for (struct pc_bytes part; (part = take_part(&rest)).size; parts++)
        last = part;
    if (parts < 2 || !is_hash(last) || !(pc_bytes_is(rest, "E") || pc_bytes_starts(rest, "E.")))
        return false;

    struct pc_bytes again = pc_bytes_after(name, 3);
    for (size_t i = 0; i + 1 < parts; i++) {
        pc_buffer_str(out, i ? "::" : "");
        if (!add_part(out, take_part(&again)))
            return false;
    }
    struct pc_bytes suffix = pc_bytes_after(rest, 1); // Such as ".cold".
    pc_buffer_bytes(out, pc_bytes_first(suffix, pc_text_find(suffix, ".llvm.")));
    return true;
}

bool pc_demangle_rust_half_done(struct pc_buffer *out, struct pc_bytes name) {
    const size_t hash_bytes = sizeof "::h0123456789abcdef" - 1;
    if (name.size <= hash_bytes || name.size > PC_DEMANGLE_MAX_BYTES)
        return false;
    struct pc_bytes hash = pc_bytes_after(name, name.size - hash_bytes);
    if (!pc_bytes_starts(hash, "::") || !is_hash(pc_bytes_after(hash, 2)))
        return false;
    name.size -= hash_bytes;
    for (size_t end; (end = pc_text_find(name, "::")) != SIZE_MAX; name = pc_bytes_after(name, end + 2)) {
        if (!add_part(out, pc_bytes_first(name, end)))
            return false;
        pc_buffer_str(out, "::");
    }
    return add_part(out, name);
}
