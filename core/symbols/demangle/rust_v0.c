// Rust's v0 scheme (RFC 2603), printed as in a backtrace: without crate hashes and the types of constants.
//
// It is a recursive-descent parser that prints as it goes. After a failure every read gives nothing, so every
// loop ends. Back references can make a short name stand for a huge one, so each byte that is read takes a
// step from a fixed budget. libiberty has no such budget, which is why it is not used for Rust.
#include "core/symbols/demangle/schemes.h"

#include "core/base/text.h"
#include "core/symbols/demangle/punycode.h"

// NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and MAX_DEPTH bounds it.
enum { MAX_DEPTH = 200, MAX_STEPS = 100000 };

struct parser {
    struct pc_buffer *out;
    size_t out_limit;
    struct pc_bytes text; // What follows "_R", which back references count from.
    size_t at;
    unsigned depth, steps;
    uint64_t bound_lifetimes;
    bool quiet, failed;
};

struct identifier {
    struct pc_bytes ascii, punycode;
};

typedef void production(struct parser *p);

static void type(struct parser *p);
static void constant(struct parser *p);
static void type_path(struct parser *p);
static void value_path(struct parser *p);

/* ---- Pieces ---- */

static void require(struct parser *p, bool condition) {
    p->failed |= !condition;
}

static bool step(struct parser *p) {
    require(p, ++p->steps < MAX_STEPS && p->out->size <= p->out_limit);
    return !p->failed;
}

static char peek(const struct parser *p) {
    return (char)(!p->failed && p->at < p->text.size ? p->text.data[p->at] : 0);
}

static char next(struct parser *p) {
    char c = peek(p);
    require(p, c && step(p));
    p->at += !p->failed;
    return c;
}

static bool eat(struct parser *p, char c) {
    return peek(p) == c && next(p);
}

static bool is_between(char c, char first, char last) {
    return c >= first && c <= last;
}

static void put_bytes(struct parser *p, struct pc_bytes text) {
    if (!p->quiet && !p->failed)
        pc_buffer_bytes(p->out, text);
}

static void put(struct parser *p, const char *text) {
    put_bytes(p, pc_bytes_str(text));
}

static void put_number(struct parser *p, uint64_t value) {
    if (!p->quiet)
        pc_buffer_uint(p->out, value);
}

static uint64_t base62(struct parser *p) {
    if (eat(p, '_'))
        return 0;
    uint64_t value = 0;
    while (!p->failed && !eat(p, '_')) {
        static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        const char *digit = memchr(digits, next(p), sizeof digits - 1);
        uint64_t more = digit ? (uint64_t)(digit - digits) : 0;
        require(p, digit && value <= (UINT64_MAX - 1 - more) / 62);
        value = value * 62 + more;
    }
    return value + 1;
}

/** 0 if the tag is not there. */
static uint64_t tagged_number(struct parser *p, char tag) {
    return eat(p, tag) ? base62(p) + 1 : 0;
}

static struct identifier identifier(struct parser *p) {
    bool encoded = eat(p, 'u');
    require(p, is_between(peek(p), '0', '9'));
    size_t size = 0;
    if (!eat(p, '0'))
        while (is_between(peek(p), '0', '9') && size <= PC_DEMANGLE_MAX_BYTES)
            size = size * 10 + (size_t)(next(p) - '0');
    eat(p, '_');
    require(p, size <= p->text.size - p->at);
    struct identifier name = {.ascii = pc_bytes_of(p->text.data + p->at, p->failed ? 0 : size)};
    p->at += name.ascii.size;
    if (encoded) {
        p->steps += (unsigned)name.ascii.size;
        size_t split = name.ascii.size;
        while (split && name.ascii.data[split - 1] != '_')
            split--;
        name.punycode = pc_bytes_after(name.ascii, split);
        name.ascii.size = split ? split - 1 : 0;
        require(p, name.punycode.size);
    }
    return name;
}

static void put_identifier(struct parser *p, struct identifier name) {
    if (!name.punycode.size)
        put_bytes(p, name.ascii);
    else if (!p->quiet && !p->failed)
        require(p, pc_punycode_decode(p->out, name.ascii, name.punycode));
}

static bool enter(struct parser *p) {
    require(p, p->depth < MAX_DEPTH);
    p->depth += !p->failed;
    return !p->failed;
}

/** After a "B": goes to where it points, and returns where to go on afterwards. */
static size_t follow(struct parser *p) {
    size_t tag_at = p->at - 1;
    uint64_t target = base62(p);
    size_t resume = p->at;
    require(p, target < tag_at);
    p->at = p->failed ? resume : (size_t)target;
    return resume;
}

static void back_reference(struct parser *p, production *what) {
    size_t resume = follow(p);
    if (!p->quiet)
        what(p);
    p->at = resume;
}

/** Items up to an "E"; returns how many. */
static size_t list(struct parser *p, const char *open, production *item, const char *separator,
                   const char *close) {
    size_t count = 0;
    put(p, open);
    for (; !p->failed && !eat(p, 'E'); count++) {
        put(p, count ? separator : "");
        item(p);
    }
    put(p, close);
    return count;
}

static void tuple(struct parser *p, production *item) {
    put(p, list(p, "(", item, ", ", "") == 1 ? ",)" : ")");
}

static void quietly(struct parser *p, production *what) {
    bool was_quiet = p->quiet;
    p->quiet = true;
    what(p);
    p->quiet = was_quiet;
}

/* ---- Lifetimes ---- */

static void put_lifetime(struct parser *p, uint64_t index) {
    require(p, p->quiet || index <= p->bound_lifetimes);
    uint64_t depth = p->bound_lifetimes - index;
    put(p, "'");
    if (index && depth < 26) {
        put(p, (char[]){(char)('a' + depth), '\0'});
        return;
    }
    put(p, "_");
    if (index)
        put_number(p, depth);
}

static void with_binder(struct parser *p, production *inside) {
    uint64_t before = p->bound_lifetimes;
    uint64_t count = tagged_number(p, 'G');
    for (uint64_t i = 0; i < count && step(p); i++) {
        put(p, i ? ", " : "for<");
        p->bound_lifetimes++;
        put_lifetime(p, 1);
    }
    put(p, count ? "> " : "");
    inside(p);
    p->bound_lifetimes = before;
}

/* ---- Paths ---- */

static void generic_argument(struct parser *p) {
    if (eat(p, 'L')) {
        put_lifetime(p, base62(p));
    } else if (eat(p, 'K')) {
        bool braces = peek(p) && strchr("eQATV", peek(p));
        put(p, braces ? "{" : "");
        constant(p);
        put(p, braces ? "}" : "");
    } else {
        type(p);
    }
}

static void nested_path(struct parser *p, production *parent) {
    char space = next(p);
    parent(p);
    uint64_t disambiguator = tagged_number(p, 's');
    struct identifier name = identifier(p);
    bool named = name.ascii.size || name.punycode.size;
    if (is_between(space, 'a', 'z')) {
        put(p, named ? "::" : "");
        put_identifier(p, name);
        return;
    }
    require(p, is_between(space, 'A', 'Z'));
    put(p, "::{");
    put(p, space == 'C' ? "closure" : space == 'S' ? "shim" : (char[]){space, '\0'});
    put(p, named ? ":" : "");
    put_identifier(p, name);
    put(p, "#");
    put_number(p, disambiguator);
    put(p, "}");
}

static void impl_path(struct parser *p, char tag) {
    if (tag != 'Y') {
        tagged_number(p, 's');
        quietly(p, type_path);
    }
    put(p, "<");
    type(p);
    if (tag != 'M') {
        put(p, " as ");
        type_path(p);
    }
    put(p, ">");
}

static void path(struct parser *p, production *self, const char *open_generics) {
    if (!enter(p))
        return;
    char tag = next(p);
    if (tag == 'C') {
        tagged_number(p, 's');
        put_identifier(p, identifier(p));
    } else if (tag == 'N') {
        nested_path(p, self);
    } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
        impl_path(p, tag);
    } else if (tag == 'I') {
        self(p);
        list(p, open_generics, generic_argument, ", ", ">");
    } else {
        require(p, tag == 'B');
        back_reference(p, self);
    }
    p->depth--;
}

static void type_path(struct parser *p) {
    path(p, type_path, "<");
}

static void value_path(struct parser *p) {
    path(p, value_path, "::<");
}

/* ---- Types ---- */

static const char *basic_type(char tag) {
    static const char *const names[26] = {
        "i8",   "bool", "char", "f64", "str", "f32", NULL,  "u8", "isize", "usize", NULL,  "i32", "u32",
        "i128", "u128", "_",    NULL,  NULL,  "i16", "u16", "()", "...",   NULL,    "i64", "u64", "!"};
    return is_between(tag, 'a', 'z') ? names[tag - 'a'] : NULL;
}

static void abi(struct parser *p) {
    struct pc_bytes name = eat(p, 'C') ? pc_bytes_str("C") : identifier(p).ascii;
    put(p, "extern \"");
    while (name.size && step(p)) {
        put_bytes(p, pc_text_split(&name, '_'));
        put(p, name.size ? "-" : "");
    }
    put(p, "\" ");
}

static void function_signature(struct parser *p) {
    put(p, eat(p, 'U') ? "unsafe " : "");
    if (eat(p, 'K'))
        abi(p);
    list(p, "fn(", type, ", ", ")");
    if (!eat(p, 'u')) {
        put(p, " -> ");
        type(p);
    }
}

/** Returns whether it left a "<" open, for the trait's associated types to go in. */
static bool open_trait_path(struct parser *p) {
    if (!enter(p))
        return false;
    bool open = false;
    if (eat(p, 'B')) {
        size_t resume = follow(p);
        open = !p->quiet && open_trait_path(p);
        p->at = resume;
    } else {
        open = eat(p, 'I');
        type_path(p);
        if (open)
            list(p, "<", generic_argument, ", ", "");
    }
    p->depth--;
    return open;
}

static void dyn_trait(struct parser *p) {
    bool open = open_trait_path(p);
    for (; eat(p, 'p'); open = true) {
        put(p, open ? ", " : "<");
        put_identifier(p, identifier(p));
        put(p, " = ");
        (eat(p, 'K') ? constant : type)(p);
    }
    put(p, open ? ">" : "");
}

static void dyn_traits(struct parser *p) {
    list(p, "", dyn_trait, " + ", "");
}

static void dyn_type(struct parser *p) {
    put(p, "dyn ");
    with_binder(p, dyn_traits);
    require(p, eat(p, 'L'));
    uint64_t lifetime = base62(p);
    if (lifetime) {
        put(p, " + ");
        put_lifetime(p, lifetime);
    }
}

static void reference_type(struct parser *p, bool is_mutable) {
    put(p, "&");
    uint64_t lifetime = eat(p, 'L') ? base62(p) : 0;
    if (lifetime) {
        put_lifetime(p, lifetime);
        put(p, " ");
    }
    put(p, is_mutable ? "mut " : "");
    type(p);
}

static void array_type(struct parser *p, bool has_length) {
    put(p, "[");
    type(p);
    if (has_length) {
        put(p, "; ");
        constant(p);
    }
    put(p, "]");
}

static void type(struct parser *p) {
    if (!enter(p))
        return;
    char tag = next(p);
    if (basic_type(tag)) {
        put(p, basic_type(tag));
    } else if (tag == 'R' || tag == 'Q') {
        reference_type(p, tag == 'Q');
    } else if (tag == 'P' || tag == 'O') {
        put(p, tag == 'P' ? "*const " : "*mut ");
        type(p);
    } else if (tag == 'A' || tag == 'S') {
        array_type(p, tag == 'A');
    } else if (tag == 'T') {
        tuple(p, type);
    } else if (tag == 'F') {
        with_binder(p, function_signature);
    } else if (tag == 'D') {
        dyn_type(p);
    } else if (tag == 'B') {
        back_reference(p, type);
    } else if (!p->failed) {
        p->at--;
        type_path(p);
    }
    p->depth--;
}

/* ---- Constants ---- */

static struct pc_bytes hex_digits(struct parser *p) {
    size_t start = p->at;
    while (is_between(peek(p), '0', '9') || is_between(peek(p), 'a', 'f'))
        next(p);
    struct pc_bytes digits = pc_bytes_of(p->text.data + start, p->at - start);
    require(p, eat(p, '_'));
    return digits;
}

static uint64_t small_number(struct parser *p, struct pc_bytes digits) {
    uint64_t value = 0;
    require(p, digits.size == 0 || pc_text_number(digits, 16, &value));
    return value;
}

static void integer(struct parser *p) {
    put(p, eat(p, 'n') ? "-" : "");
    struct pc_bytes digits = hex_digits(p);
    if (digits.size <= 16) {
        put_number(p, small_number(p, digits));
    } else {
        put(p, "0x");
        put_bytes(p, digits);
    }
}

/** One character of a character literal, or one byte of a string. */
static void put_quoted(struct parser *p, uint64_t c, char quote) {
    static const char controls[] = "\t\r\n"; // With the NUL.
    if (p->quiet || p->failed)
        return;
    const char *control = c < ' ' ? memchr(controls, (int)c, sizeof controls) : NULL;
    if (control || c == '\\' || c == (uint8_t)quote)
        pc_buffer_printf(p->out, "\\%c", control ? "trn0"[control - controls] : (char)c);
    else if (c < ' ' || c == 0x7f)
        pc_buffer_printf(p->out, "\\u{%x}", (unsigned)c);
    else if (quote == '"')
        pc_buffer_char(p->out, (char)c);
    else
        require(p, pc_demangle_add_character(p->out, c));
}

static void string_literal(struct parser *p) {
    struct pc_bytes digits = hex_digits(p);
    require(p, digits.size % 2 == 0);
    put(p, "\"");
    for (size_t i = 0; i + 1 < digits.size; i += 2)
        put_quoted(p, small_number(p, pc_bytes_of(digits.data + i, 2)), '"');
    put(p, "\"");
}

static void field(struct parser *p) {
    tagged_number(p, 's');
    put_identifier(p, identifier(p));
    put(p, ": ");
    constant(p);
}

static void variant(struct parser *p) {
    value_path(p);
    if (eat(p, 'T'))
        list(p, "(", constant, ", ", ")");
    else if (eat(p, 'S'))
        list(p, " { ", field, ", ", " }");
    else
        require(p, eat(p, 'U'));
}

static void scalar(struct parser *p, char tag) {
    if (tag == 'p') {
        put(p, "_");
    } else if (tag == 'b') {
        uint64_t value = small_number(p, hex_digits(p));
        require(p, value <= 1);
        put(p, value ? "true" : "false");
    } else if (tag == 'c') {
        put(p, "'");
        put_quoted(p, small_number(p, hex_digits(p)), '\'');
        put(p, "'");
    } else {
        require(p, tag && strchr("ahijlmnostxy", tag));
        integer(p);
    }
}

static void constant(struct parser *p) {
    if (!enter(p))
        return;
    char tag = next(p);
    if (tag == 'e' || (tag == 'R' && eat(p, 'e'))) {
        put(p, tag == 'e' ? "*" : "");
        string_literal(p);
    } else if (tag == 'R' || tag == 'Q') {
        put(p, tag == 'R' ? "&" : "&mut ");
        constant(p);
    } else if (tag == 'A') {
        list(p, "[", constant, ", ", "]");
    } else if (tag == 'T') {
        tuple(p, constant);
    } else if (tag == 'V') {
        variant(p);
    } else if (tag == 'B') {
        back_reference(p, constant);
    } else {
        scalar(p, tag);
    }
    p->depth--;
}
// NOLINTEND(misc-no-recursion)

bool pc_demangle_rust_v0(struct pc_buffer *out, struct pc_bytes name) {
    struct parser p = {
        .out = out, .out_limit = out->size + PC_DEMANGLE_MAX_BYTES, .text = pc_bytes_after(name, 2)};
    value_path(&p);
    if (is_between(peek(&p), 'A', 'Z'))
        quietly(&p, type_path); // The crate that instantiated it.
    struct pc_bytes suffix = pc_bytes_after(p.text, p.at);
    if (p.failed || (suffix.size && suffix.data[0] != '.'))
        return false;
    pc_buffer_bytes(out, pc_bytes_first(suffix, pc_text_find(suffix, ".llvm.")));
    return true;
}
