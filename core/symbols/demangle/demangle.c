#include "core/symbols/demangle/demangle.h"

#include "core/base/text.h"

enum { SHORTEST_HASH_DIGITS = 16 };

static bool is_mangled(struct pc_bytes name) {
    return pc_bytes_starts(name, "_Z") || pc_bytes_starts(name, "_R");
}

/** Keeps what was appended since `start` if it is a whole name, and takes it back if not. */
static bool keep_if(bool done, struct pc_buffer *out, size_t start) {
    if (done && out->size > start && out->size - start <= PC_DEMANGLE_MAX_BYTES)
        return true;
    out->size = start;
    return false;
}

bool pc_demangle(struct pc_buffer *out, struct pc_bytes name) {
    if (!is_mangled(name))
        return false;
    struct pc_bytes rest = name;
    struct pc_bytes mangled = pc_text_split(&rest, '@');
    size_t start = out->size;
    bool done = name.data[1] == 'R' ? keep_if(pc_demangle_rust_v0(out, mangled), out, start)
                                    : keep_if(pc_demangle_rust_legacy(out, mangled), out, start) ||
                                          keep_if(pc_demangle_cpp(out, mangled), out, start);
    pc_buffer_bytes(out, pc_bytes_after(name, mangled.size));
    return keep_if(done, out, start);
}

static size_t count_hex_digits(struct pc_bytes text) {
    size_t count = 0;
    while (count < text.size && text.data[count] && strchr("0123456789abcdefABCDEF", text.data[count]))
        count++;
    return count;
}

/** The size of the hash that `text` begins with, or 0. Clang gives a local function such a suffix to make
 *  its name unique: "$" and an MD5 sum under control flow integrity, ".llvm." under ThinLTO, and ".__uniq."
 *  under -funique-internal-linkage-names. */
static size_t hash_size(struct pc_bytes text) {
    static const struct {
        const char *prefix;
        size_t least_digits;
    } hashes[] = {{"$", SHORTEST_HASH_DIGITS}, {".llvm.", 1}, {".__uniq.", 1}};
    for (size_t i = 0; i < PC_COUNT(hashes); i++) {
        if (!pc_bytes_starts(text, hashes[i].prefix))
            continue;
        size_t digits = count_hex_digits(pc_bytes_after(text, strlen(hashes[i].prefix)));
        size_t size = strlen(hashes[i].prefix) + digits;
        if (digits >= hashes[i].least_digits && (size == text.size || strchr(".$@", text.data[size])))
            return size;
    }
    return 0;
}

static bool demangle_without_hashes(struct pc_buffer *out, struct pc_bytes name) {
    struct pc_arena scratch = {.ctx = out->arena->ctx};
    struct pc_buffer plain = {.arena = &scratch};
    size_t copied = 0;
    for (size_t at = 0; at < name.size; at++) {
        size_t size = name.data[at] == '$' || name.data[at] == '.' ? hash_size(pc_bytes_after(name, at)) : 0;
        if (size) {
            pc_buffer_add(&plain, name.data + copied, at - copied);
            copied = at + size;
            at = copied - 1;
        }
    }
    if (copied)
        pc_buffer_bytes(&plain, pc_bytes_after(name, copied));
    bool done = plain.data && pc_demangle(out, pc_buffer_view(&plain));
    pc_arena_release(&scratch);
    return done;
}

bool pc_demangle_for_reading(struct pc_buffer *out, struct pc_bytes name) {
    struct pc_bytes symbol = pc_bytes_after(name, pc_bytes_starts(name, "__") ? 1 : 0);
    if (is_mangled(symbol) && (demangle_without_hashes(out, symbol) || pc_demangle(out, symbol)))
        return true;
    size_t start = out->size;
    return keep_if(pc_demangle_rust_half_done(out, name), out, start);
}
