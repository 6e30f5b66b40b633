#include "core/symbols/demangle/demangle.h"

#include "core/base/large_stack.h"
#include "core/base/text.h"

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

struct attempt {
    struct pc_buffer *out;
    struct pc_bytes mangled;
    bool done;
};

static void try_each_scheme(void *argument) {
    struct attempt *attempt = argument;
    struct pc_buffer *out = attempt->out;
    const struct pc_bytes mangled = attempt->mangled;
    const size_t start = out->size;
    attempt->done = pc_bytes_starts(mangled, "_R")
                        ? keep_if(pc_demangle_rust_v0(out, mangled), out, start)
                        : keep_if(pc_demangle_rust_legacy(out, mangled), out, start) ||
                              keep_if(pc_demangle_cpp(out, mangled), out, start);
}

bool pc_demangle(struct pc_buffer *out, struct pc_bytes name) {
    if (!is_mangled(name))
        return false;
    struct pc_bytes rest = name;
    struct pc_bytes mangled = pc_text_split(&rest, '@');
    size_t start = out->size;
    struct attempt attempt = {.out = out, .mangled = mangled};
    pc_call_on_large_stack(out->arena->ctx, try_each_scheme, &attempt);
    pc_buffer_bytes(out, pc_bytes_after(name, mangled.size));
    return keep_if(attempt.done, out, start);
}

static size_t count_hex_digits(struct pc_bytes text) {
    size_t count = 0;
    while (count < text.size && text.data[count] && strchr("0123456789abcdefABCDEF", text.data[count]))
        count++;
    return count;
}

/** The size of the hash that `text` begins with, or 0. Clang gives a local function such a suffix to make
 *  its name unique: "$" and an MD5 sum under control flow integrity, ".llvm." under ThinLTO, and ".__uniq."
 *  under -funique-internal-linkage-names. A name that is not mangled may be Java's, in which "$" and "." are
 *  common, so there it takes more to be sure. */
static size_t hash_size(struct pc_bytes text, bool is_in_mangled) {
    static const struct {
        const char *prefix;
        size_t least_if_mangled, least, most; // Digits.
    } hashes[] = {{.prefix = "$", .least_if_mangled = 16, .least = 32, .most = 32},
                  {.prefix = ".llvm.", .least_if_mangled = 1, .least = 8, .most = SIZE_MAX},
                  {.prefix = ".__uniq.", .least_if_mangled = 1, .least = 8, .most = SIZE_MAX}};
    for (size_t i = 0; i < PC_COUNT(hashes); i++) {
        if (!pc_bytes_starts(text, hashes[i].prefix))
            continue;
        size_t digits = count_hex_digits(pc_bytes_after(text, strlen(hashes[i].prefix)));
        size_t size = strlen(hashes[i].prefix) + digits;
        bool is_hash = is_in_mangled ? digits >= hashes[i].least_if_mangled
                                     : digits >= hashes[i].least && digits <= hashes[i].most;
        if (is_hash && (size == text.size || strchr(".$@", text.data[size])))
            return size;
    }
    return 0;
}

/** The size of the ELF symbol version that `text` begins with, or 0: "@@LIBC", or for one that is not the
 *  default "@GLIBC_2.2.5". After a single "@" it takes that form, since "@plt" and "camera@2.4" are none. */
static size_t version_size(struct pc_bytes text) {
    const size_t start = pc_bytes_starts(text, "@@") ? 2 : 1;
    size_t size = start;
    bool has_lower_case = false, has_underscore = false;
    for (; size < text.size && text.data[size] != '@'; size++) {
        const uint8_t c = text.data[size];
        const bool is_lower_case = c >= 'a' && c <= 'z', is_capital = c >= 'A' && c <= 'Z';
        if (!is_lower_case && !is_capital &&
            (size == start || !((c >= '0' && c <= '9') || c == '_' || c == '.')))
            return 0;
        has_lower_case |= is_lower_case;
        has_underscore |= c == '_';
    }
    const bool is_last = size == text.size || pc_bytes_is(pc_bytes_after(text, size), "@plt");
    return size > start && is_last && (start == 2 || (has_underscore && !has_lower_case)) ? size : 0;
}

/** Appends the name without hashes and version, if it has any. */
static bool add_without_suffixes(struct pc_buffer *out, struct pc_bytes name) {
    if (pc_bytes_starts(name, "?")) // Microsoft's mangling is full of "@" and "$".
        return false;
    size_t copied = 0;
    for (size_t at = 1; at < name.size; at++) {
        const uint8_t c = name.data[at];
        size_t size = c == '@'               ? version_size(pc_bytes_after(name, at))
                      : c == '$' || c == '.' ? hash_size(pc_bytes_after(name, at), is_mangled(name))
                                             : 0;
        if (size) {
            pc_buffer_add(out, name.data + copied, at - copied);
            copied = at + size;
            at = copied - 1;
        }
    }
    if (copied)
        pc_buffer_bytes(out, pc_bytes_after(name, copied));
    return copied;
}

static bool demangle_without_suffixes(struct pc_buffer *out, struct pc_bytes name) {
    struct pc_arena scratch = {.ctx = out->arena->ctx};
    struct pc_buffer plain = {.arena = &scratch};
    bool done = add_without_suffixes(&plain, name) && pc_demangle(out, pc_buffer_view(&plain));
    pc_arena_release(&scratch);
    return done;
}

bool pc_demangle_for_reading(struct pc_buffer *out, struct pc_bytes name) {
    struct pc_bytes symbol = pc_bytes_after(name, pc_bytes_starts(name, "__") ? 1 : 0);
    if (is_mangled(symbol) && (demangle_without_suffixes(out, symbol) || pc_demangle(out, symbol)))
        return true;
    size_t start = out->size;
    return keep_if(pc_demangle_rust_half_done(out, name), out, start) ||
           keep_if(add_without_suffixes(out, name), out, start);
}
