#include "core/model/identity_names.h"

#include "core/base/text.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* ---- Taking text apart. Each take_ function shortens `text` only if it returns true. ---- */

static bool is_one_of(uint8_t byte, const char *set) {
    return byte && strchr(set, byte);
}

/** How many of the first bytes are in the set. */
static size_t count_leading(struct pc_bytes text, const char *set) {
    size_t count = 0;
    while (count < text.size && is_one_of(text.data[count], set))
        count++;
    return count;
}

static size_t count_trailing(struct pc_bytes text, const char *set) {
    size_t count = 0;
    while (count < text.size && is_one_of(text.data[text.size - 1 - count], set))
        count++;
    return count;
}

static bool take_prefix(struct pc_bytes *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        if (pc_bytes_starts(*text, *prefixes)) {
            *text = pc_bytes_after(*text, strlen(*prefixes));
            return true;
        }
    }
    return false;
}

static bool take_suffix(struct pc_bytes *text, const char *const *suffixes) {
    for (; *suffixes; suffixes++) {
        if (pc_bytes_ends(*text, *suffixes)) {
            text->size -= strlen(*suffixes);
            return true;
        }
    }
    return false;
}

/** Takes one of `leads` and the run of bytes from `set` after it, which has `length` bytes unless that is 0.
 */
static bool take_tagged_suffix(struct pc_bytes *text, const char *const *leads, const char *set,
                               size_t length) {
    size_t run = count_trailing(*text, set);
    struct pc_bytes rest = pc_bytes_first(*text, text->size - run);
    if (run == 0 || (length && run != length) || !take_suffix(&rest, leads))
        return false;
    *text = rest;
    return true;
}

/** ":LINE" or ":LINE:COLUMN". V8 writes -1 where it has no number. */
static bool take_position(struct pc_bytes *text) {
    bool has_one = take_tagged_suffix(text, LIST(":", ":-"), DIGITS, 0);
    if (has_one)
        take_tagged_suffix(text, LIST(":", ":-"), DIGITS, 0);
    return has_one;
}

static size_t find_last(struct pc_bytes text, const char *needle) {
    for (size_t at = text.size; at-- > 0;)
        if (pc_bytes_starts(pc_bytes_after(text, at), needle))
            return at;
    return SIZE_MAX;
}

/* ---- Compiled code ---- */

/** GCC's and LLVM's names for a copy or a part of a function, such as ".isra.0". */
static bool take_numbered_clone(struct pc_bytes *name) {
    return take_tagged_suffix(name,
                              LIST(".constprop.", ".isra.", ".part.", ".cold.", ".lto_priv.", ".clone.",
                                   ".localalias.", ".__uniq.", ".__part.", ".specialized."),
                              DIGITS, 0) ||
           take_tagged_suffix(name, LIST(".llvm."), HEX_DIGITS, 0);
}

static bool take_clones(struct pc_bytes *name) {
    struct pc_bytes rest = *name;
    bool has_number = false;
    for (bool took = true; took;) {
        took = take_numbered_clone(&rest);
        has_number |= took;
        took = took ||
               take_suffix(&rest, LIST(".cold", ".localalias", ".cfi", ".cfi_jt", ".argprom", ".argelim"));
    }
    // Without a number, and after further dots, it is more likely a method: "app.Weather.cold".
    bool is_method = !has_number && pc_text_contains(rest, ".") && !pc_bytes_ends(rest, ")");
    if (rest.size == name->size || is_method)
        return false;
    *name = rest;
    return true;
}

/** The GNU demangler writes "f(int) [clone .isra.0]", and LLVM's "f(int) (.isra.0)". */
static bool take_demangled_clones(struct pc_bytes *name) {
    struct pc_bytes rest = *name;
    if (!take_suffix(&rest, LIST("]", ")")))
        return false;
    size_t run = count_trailing(rest, DIGITS CAPITALS "abcdefghijklmnopqrstuvwxyz_.");
    struct pc_bytes clones = pc_bytes_after(rest, rest.size - run);
    rest.size -= run;
    if (!take_suffix(&rest, LIST(" [clone ", " (")) || !take_clones(&clones) || clones.size)
        return false;
    *name = rest;
    return true;
}

/** Rust's legacy mangling, and the one that Clang's control-flow integrity gives static functions. */
static bool take_hash(struct pc_bytes *name) {
    return take_tagged_suffix(name, LIST("::h"), HEX_DIGITS, 16) ||
           take_tagged_suffix(name, LIST("$"), HEX_DIGITS, 32);
}

/** An ELF symbol version, as in "memcpy@@GLIBC_2.14". */
static bool take_version(struct pc_bytes *name) {
    struct pc_bytes rest = *name;
    if (!take_tagged_suffix(&rest, LIST("@@", "@"), CAPITALS DIGITS "_.", 0) ||
        !pc_text_contains(pc_bytes_after(*name, rest.size), "_"))
        return false;
    *name = rest;
    return true;
}

/** The tiers in the perf maps of .NET. */
static bool take_tier(struct pc_bytes *name) {
    return take_suffix(name,
                       LIST("[PreJIT]", "[MinOptJitted]", "[QuickJitted]", "[Optimized]", "[OptimizedTier1]",
                            "[OptimizedTier1OSR]", "[InstrumentedTier]", "[InstrumentedTierOptimized]"));
}

static struct pc_bytes without_suffixes(struct pc_bytes name, bool dots_are_scopes) {
    enum { MOST_ROUNDS = 16 }; // Each round may go through the whole name.
    struct pc_bytes rest = name;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!(take_demangled_clones(&rest) || take_hash(&rest) || take_version(&rest) || take_tier(&rest) ||
              (!dots_are_scopes && take_clones(&rest))))
            break;
    }
    return rest.size ? rest : name;
}

/** Leaves out what stands in the middle of a name and changes from run to run: the number and address in
 *  the JVM's "Shop$$Lambda$41/0x00007f3a.run", and the hash in the kernel's "bpf_prog_HASH_name". */
static void add_without_serial(struct pc_bytes name, struct pc_buffer *out) {
    size_t start = pc_text_find(name, "$$Lambda"), end = 0;
    if (start != SIZE_MAX) {
        start += strlen("$$Lambda");
        struct pc_bytes rest = pc_bytes_after(name, start);
        if (count_leading(pc_bytes_after(rest, 1), DIGITS) && take_prefix(&rest, LIST("$")))
            rest = pc_bytes_after(rest, count_leading(rest, DIGITS));
        if (take_prefix(&rest, LIST("/0x", ".0x", "/")))
            rest = pc_bytes_after(rest, count_leading(rest, HEX_DIGITS));
        end = name.size - rest.size;
    } else if (pc_bytes_starts(name, "bpf_prog_")) {
        start = strlen("bpf_prog_");
        struct pc_bytes rest = pc_bytes_after(name, start);
        bool has_name =
            count_leading(rest, HEX_DIGITS) == 16 && pc_bytes_starts(pc_bytes_after(rest, 16), "_");
        end = start + (has_name ? 17 : 0);
    } else {
        start = 0;
    }
    pc_buffer_bytes(out, pc_bytes_first(name, start));
    pc_buffer_bytes(out, pc_bytes_after(name, end));
}

/* ---- Scripts ---- */

/** A name that holds its file. The plain name is `prefix`, `name`, `before`, `file` and `after`. */
struct script_name {
    const char *prefix, *before, *after;
    struct pc_bytes name, file;
    struct pc_bytes position; // Only if it stays.
};

/** "JS:*price /srv/a.js:11:3". Older versions of V8 say "LazyCompile:" or "Function:" for "JS:". */
static bool parse_v8(struct pc_bytes rest, struct script_name *out) {
    bool is_certain = pc_bytes_starts(rest, "JS:") || pc_bytes_starts(rest, "LazyCompile:");
    if (!take_prefix(&rest,
                     LIST("JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:")) ||
        pc_bytes_starts(rest, ":")) // That is C++, such as "JS::Evaluate".
        return false;
    bool has_tier = take_prefix(&rest, LIST("*'", "+'", "*", "+", "^", "~"));
    struct pc_bytes with_position = rest;
    if (!take_position(&rest) && !has_tier && !is_certain)
        return false;

    // Both the name ("get price") and the path may hold spaces.
    size_t space = PC_MIN(pc_text_find(rest, " /"), pc_text_find(rest, " file:"));
    space = space == SIZE_MAX ? find_last(rest, " ") : space;
    *out = (struct script_name){.prefix = "JS:", .name = pc_bytes_first(rest, space), .after = ""};
    out->file = pc_bytes_after(pc_bytes_after(rest, out->name.size), 1);
    out->before = space == SIZE_MAX ? "" : " ";
    take_suffix(&out->name, LIST("-liftoff", "-turbofan")); // The tiers of WebAssembly.
    if (out->name.size == 0 || pc_bytes_is(out->name, "(anonymous)"))
        out->position = pc_bytes_after(with_position, rest.size);
    return true;
}

/** hiperf's "build:[url:FILE:12:5]", in text that was made of a recording. */
static bool parse_arkts(struct pc_bytes rest, struct script_name *out) {
    size_t open = pc_bytes_ends(rest, "]") ? pc_text_find(rest, ":[") : SIZE_MAX;
    if (open == SIZE_MAX)
        return false;
    struct pc_bytes file = pc_bytes_of(rest.data + open + 2, rest.size - open - 3);
    bool has_url = take_prefix(&file, LIST("url:"));
    if (!take_position(&file) && !has_url)
        return false;
    *out = (struct script_name){
        .prefix = "", .name = pc_bytes_first(rest, open), .before = ":[url:", .file = file, .after = "]"};
    return true;
}

/** "py::price:/srv/a.py" from Python's perf maps, "price (a.py:11)" from py-spy, "price - a.rb:11" from
 * rbspy. */
static bool parse_interpreted(struct pc_bytes rest, struct script_name *out) {
    bool has_parentheses = take_suffix(&rest, LIST(")"));
    take_position(&rest);
    struct pc_bytes without_extension = rest;
    if (!take_suffix(&without_extension, LIST(".py", ".rb", ".js", ".mjs", ".cjs", ".ts", ".php", ".lua")))
        return false;
    size_t from = !has_parentheses && pc_bytes_starts(rest, "py::") ? strlen("py::") : 0;
    const char *before = has_parentheses ? " (" : from ? ":" : " - ";
    size_t at = pc_text_find(pc_bytes_after(rest, from), before);
    if (at == SIZE_MAX)
        return false;
    *out = (struct script_name){.prefix = "",
                                .name = pc_bytes_first(rest, from + at),
                                .before = before,
                                .file = pc_bytes_after(rest, from + at + strlen(before)),
                                .after = has_parentheses ? ")" : ""};
    return true;
}

struct pc_plain_name pc_plain_name(struct pc_bytes symbol, bool dots_are_scopes, struct pc_buffer *out) {
    struct pc_bytes name = symbol;
    bool has_tier_mark = name.size > 4 && take_suffix(&name, LIST("_[j]", "_[i]", "_[0]", "_[1]"));
    if (!has_tier_mark && name.size > 4)
        take_suffix(&name, LIST("_[k]"));
    struct pc_bytes mark = pc_bytes_after(symbol, name.size);

    size_t start = out->size;
    struct pc_plain_name plain = {.tier_mark_size = has_tier_mark ? mark.size : 0};
    struct script_name script;
    if (parse_v8(name, &script) || parse_arkts(name, &script) || parse_interpreted(name, &script)) {
        pc_buffer_str(out, script.prefix);
        pc_buffer_bytes(out, script.name.size ? script.name : pc_bytes_str("(anonymous)"));
        plain.stem_size = out->size - start;
        pc_buffer_str(out, script.before);
        pc_buffer_bytes(out, script.file);
        pc_buffer_str(out, script.after);
        pc_buffer_bytes(out, script.position);
        plain.file = script.file;
        plain.position_size = script.position.size;
    } else {
        add_without_serial(without_suffixes(name, dots_are_scopes), out);
        plain.stem_size = out->size - start;
    }
    pc_buffer_bytes(out, mark);
    return plain;
}

/* ---- Modules ---- */

/** A path around Android's "~~RANDOM==/PACKAGE-RANDOM==". Android 8 to 10 have no first folder, and older
 *  versions count the installations: "PACKAGE-1". */
struct install_folder {
    struct pc_bytes before, package, after;
};

static bool parse_install_folder(struct pc_bytes path, struct install_folder *out) {
    // ART puts a path into the names of other things too: "[anon:dalvik-classes.dex extracted in memory from
    // /data/app/...]". An app on adopted storage is in /mnt/expand/VOLUME/app/.
    const char *folder = pc_text_contains(path, "/mnt/expand/") ? "/app/" : "/data/app/";
    size_t start = pc_text_find(path, folder);
    if (start == SIZE_MAX)
        return false;
    start += strlen(folder);
    struct pc_bytes rest = pc_bytes_after(path, start);
    if (pc_bytes_starts(rest, "~~"))
        pc_text_split(&rest, '/');
    struct pc_bytes random = pc_text_split(&rest, '/');
    struct pc_bytes package = pc_text_split(&random, '-'); // A package's name has no hyphen.
    bool is_counted = random.size == 1 && count_leading(random, "12");
    if (!rest.size || !(pc_bytes_ends(random, "==") || is_counted))
        return false;
    *out = (struct install_folder){.before = pc_bytes_first(path, start), .package = package, .after = rest};
    return true;
}

void pc_path_without_install_folder(struct pc_bytes path, struct pc_buffer *out) {
    struct install_folder folder;
    if (parse_install_folder(path, &folder)) {
        pc_buffer_bytes(out, folder.before);
        pc_buffer_bytes(out, folder.package);
        pc_buffer_char(out, '/');
        path = folder.after;
    }
    pc_buffer_bytes(out, path);
}

struct pc_bytes pc_android_package(struct pc_bytes path) {
    struct install_folder folder;
    return parse_install_folder(path, &folder) ? folder.package : pc_bytes_str("");
}

void pc_file_name_without_version(struct pc_bytes name, struct pc_buffer *out) {
    take_suffix(&name, LIST(" (deleted)"));
    struct pc_bytes stem = pc_bytes_first(name, name.size - count_trailing(name, DIGITS "."));
    const char *extension = "";
    if (take_suffix(&stem, LIST(".so")))
        extension = ".so";
    else if (pc_bytes_starts(name, "perf-") && take_suffix(&stem, LIST(".map")))
        extension = ".map";
    else
        stem = name;
    // Cargo adds a hash. The number is a version, as in "libc-2.31.so", or the pid of a perf map.
    if (!take_tagged_suffix(&stem, LIST("-"), HEX_DIGITS, 16) && *extension)
        take_tagged_suffix(&stem, LIST("-"), DIGITS ".", 0);
    pc_buffer_bytes(out, stem);
    pc_buffer_str(out, extension);
}
