#include "formats/perfetto/read/symbols.h"

#include "core/base/text.h"

enum { ADDRESS = 1, ADDRESS_LINES = 2 };
enum { OBFUSCATED_NAME = 1, ORIGINAL_NAME = 2 };
enum { MOST_ALTERNATIVES_BYTES = 1000 };

#define AMBIGUOUS UINT32_MAX

void pc_perfetto_symbols_init(struct pc_perfetto_symbols *symbols, struct pc_arena *arena) {
    *symbols = (struct pc_perfetto_symbols){.arena = arena, .text.arena = arena};
}

static uint32_t intern(struct pc_perfetto_symbols *s, struct pc_bytes text) {
    return pc_expand_if_large(s->arena->ctx, text.size) ? pc_strings_intern(s->arena, &s->strings, text) : 0;
}

static uint32_t find(const struct pc_perfetto_symbols *s, struct pc_bytes text) {
    return pc_expand_if_large(s->arena->ctx, text.size) ? pc_strings_find(s->arena, &s->strings, text) : 0;
}

/* ---- Symbols ---- */

static bool are_sound_lines(struct pc_bytes address) {
    struct pc_perfetto_list lines = pc_perfetto_list_of(address, ADDRESS_LINES);
    struct pc_perfetto_line line;
    while (pc_perfetto_next_line(&lines, &line))
        ;
    return !lines.fields.failed;
}

bool pc_perfetto_add_symbols(struct pc_perfetto_symbols *symbols, struct pc_bytes message) {
    enum { PATH = 1, BUILD_ID = 2, ADDRESSES = 3 };
    struct pc_perfetto_symbols *s = symbols;
    struct pc_perfetto_message from;
    if (!pc_perfetto_parse(&from, message))
        return false;
    const uint32_t path = intern(s, pc_perfetto_bytes(&from, PATH));
    const uint32_t build_id = intern(s, pc_perfetto_bytes(&from, BUILD_ID));
    if (!pc_map_get(&s->modules, path, build_id))
        pc_map_put(s->arena, &s->modules, path, build_id, s->modules.count + 1);
    const uint32_t module = pc_map_get(&s->modules, path, build_id);

    struct pc_perfetto_list addresses = pc_perfetto_list_of(message, ADDRESSES);
    for (struct pc_bytes bytes; pc_perfetto_next_bytes(&addresses, &bytes);) {
        if (!pc_perfetto_parse(&from, bytes) || !are_sound_lines(bytes))
            return false;
        const void *copy = pc_arena_copy(s->arena, bytes.data, bytes.size);
        if (copy && PC_VEC_PUSH(s->arena, &s->lines, pc_bytes_of(copy, bytes.size)))
            pc_map_put(s->arena, &s->addresses, pc_perfetto_number(&from, ADDRESS), module,
                       (uint32_t)s->lines.count);
    }
    return true;
}

uint32_t pc_perfetto_symbols_module(const struct pc_perfetto_symbols *symbols, struct pc_bytes path,
                                    struct pc_bytes build_id) {
    const uint32_t known_path = find(symbols, path), known_id = find(symbols, build_id);
    return (known_path || !path.size) && (known_id || !build_id.size)
               ? pc_map_get(&symbols->modules, known_path, known_id)
               : 0;
}

struct pc_perfetto_list pc_perfetto_lines(const struct pc_perfetto_symbols *symbols, uint32_t module,
                                          uint64_t rel_pc) {
    const uint32_t row = module ? pc_map_get(&symbols->addresses, rel_pc, module) : 0;
    const bool has_lines = row && pc_expand_if_large(symbols->arena->ctx, symbols->lines.at[row - 1].size);
    return pc_perfetto_list_of(has_lines ? symbols->lines.at[row - 1] : pc_bytes_str(""), ADDRESS_LINES);
}

bool pc_perfetto_next_line(struct pc_perfetto_list *lines, struct pc_perfetto_line *out) {
    enum { FUNCTION = 1, SOURCE_FILE = 2, LINE = 3 };
    struct pc_bytes bytes;
    struct pc_perfetto_message line;
    if (!pc_perfetto_next_bytes(lines, &bytes))
        return false;
    const bool is_sound = pc_perfetto_parse(&line, bytes);
    *out = (struct pc_perfetto_line){.function = pc_perfetto_bytes(&line, FUNCTION),
                                     .file = pc_bytes_until_nul(pc_perfetto_bytes(&line, SOURCE_FILE)),
                                     .line = (uint32_t)pc_perfetto_number(&line, LINE)};
    if (!is_sound || pc_bytes_until_nul(out->function).size < out->function.size)
        pc_cursor_fail(&lines->fields);
    return !lines->fields.failed;
}

/* ---- Deobfuscation ---- */

static uint32_t method_name(struct pc_perfetto_symbols *s, struct pc_bytes class_name,
                            struct pc_bytes method) {
    s->text.size = 0;
    pc_buffer_bytes(&s->text, class_name);
    pc_buffer_str(&s->text, class_name.size ? "." : "");
    pc_buffer_bytes(&s->text, method);
    return intern(s, pc_buffer_view(&s->text));
}

/** Several methods can share an obfuscated name, and a frame does not tell which it is. So it gets them all.
 */
static uint32_t either(struct pc_perfetto_symbols *s, uint32_t known, uint32_t other) {
    const struct pc_bytes all = pc_strings_get(&s->strings, known), name = pc_strings_get(&s->strings, other);
    if (!known || all.size > MOST_ALTERNATIVES_BYTES)
        return known ? known : other;
    for (struct pc_bytes rest = all; rest.size;)
        if (pc_bytes_equal(pc_text_trim(pc_text_split(&rest, '|')), name))
            return known;
    s->text.size = 0;
    pc_buffer_bytes(&s->text, all);
    pc_buffer_str(&s->text, " | ");
    pc_buffer_bytes(&s->text, name);
    return intern(s, pc_buffer_view(&s->text));
}

static void add_method(struct pc_perfetto_symbols *s, uint32_t package, uint32_t obfuscated,
                       uint32_t original) {
    const uint32_t known = pc_map_get(&s->methods, obfuscated, package);
    const uint32_t name = either(s, known, original);
    const uint32_t in_any = pc_map_get(&s->methods, obfuscated, 0);
    pc_map_put(s->arena, &s->methods, obfuscated, package, name);
    if (package)
        pc_map_put(s->arena, &s->methods, obfuscated, 0,
                   !in_any || in_any == known || in_any == name ? name : AMBIGUOUS);
}

static bool add_class(struct pc_perfetto_symbols *s, uint32_t package, struct pc_bytes bytes) {
    enum { METHODS = 4 };
    struct pc_perfetto_message owner, method;
    if (!pc_perfetto_parse(&owner, bytes))
        return false;
    struct pc_perfetto_list methods = pc_perfetto_list_of(bytes, METHODS);
    for (struct pc_bytes entry; pc_ok(s->arena->ctx) && pc_perfetto_next_bytes(&methods, &entry);) {
        if (!pc_perfetto_parse(&method, entry))
            return false;
        const struct pc_bytes name = pc_perfetto_bytes(&method, ORIGINAL_NAME);
        const uint32_t obfuscated = method_name(s, pc_perfetto_bytes(&owner, OBFUSCATED_NAME),
                                                pc_perfetto_bytes(&method, OBFUSCATED_NAME));
        // A method that was moved here from another class has that class in its name.
        const uint32_t original = pc_text_contains(name, ".")
                                      ? intern(s, name)
                                      : method_name(s, pc_perfetto_bytes(&owner, ORIGINAL_NAME), name);
        if (name.size && package)
            add_method(s, package, obfuscated, original);
    }
    return true;
}

bool pc_perfetto_add_deobfuscation(struct pc_perfetto_symbols *symbols, struct pc_bytes message) {
    enum { PACKAGE = 1, CLASSES = 3 };
    struct pc_perfetto_message from;
    if (!pc_perfetto_parse(&from, message))
        return false;
    const uint32_t package = intern(symbols, pc_perfetto_bytes(&from, PACKAGE));
    struct pc_perfetto_list classes = pc_perfetto_list_of(message, CLASSES);
    for (struct pc_bytes bytes; pc_perfetto_next_bytes(&classes, &bytes);)
        if (!add_class(symbols, package, bytes))
            return false;
    return true;
}

bool pc_perfetto_add_packages(struct pc_perfetto_symbols *symbols, struct pc_bytes message) {
    enum { PACKAGES = 1, NAME = 1, UID = 2 };
    struct pc_perfetto_list packages = pc_perfetto_list_of(message, PACKAGES);
    for (struct pc_bytes bytes; pc_perfetto_next_bytes(&packages, &bytes);) {
        struct pc_perfetto_message package;
        if (!pc_perfetto_parse(&package, bytes))
            return false;
        const uint64_t uid = pc_perfetto_number(&package, UID);
        const uint32_t name = intern(symbols, pc_perfetto_bytes(&package, NAME));
        const uint32_t known = pc_map_get(&symbols->packages, uid, 0); // Packages can share a uid.
        pc_map_put(symbols->arena, &symbols->packages, uid, 0, !known || known == name ? name : AMBIGUOUS);
    }
    return !packages.fields.failed;
}

/** Android installs an app in /data/app/PACKAGE-RANDOM/, since version 11 with /~~RANDOM/ in between. */
static struct pc_bytes package_in_path(struct pc_bytes path) {
    struct pc_bytes rest = pc_bytes_after(path, strlen("/data/app/"));
    if (pc_bytes_starts(rest, "~~"))
        pc_text_split(&rest, '/');
    struct pc_bytes folder = pc_text_split(&rest, '/');
    return pc_text_split(&folder, '-');
}

struct pc_bytes pc_perfetto_deobfuscate(const struct pc_perfetto_symbols *symbols, struct pc_bytes name,
                                        struct pc_bytes path, uint32_t uid) {
    enum { UIDS_PER_USER = 100000 };
    const uint32_t obfuscated = symbols->methods.count ? find(symbols, name) : 0;
    if (!obfuscated || !pc_expand_if_large(symbols->arena->ctx, path.size))
        return pc_bytes_str("");
    uint32_t package = 0;
    if (pc_bytes_starts(path, "/data/app/"))
        package = find(symbols, package_in_path(path));
    else if (uid)
        package = pc_map_get(&symbols->packages, uid % UIDS_PER_USER, 0);
    package = package == AMBIGUOUS ? 0 : package;
    // Compiled code does not say whose it is. If its process does not either, any package's name will do.
    const uint32_t original =
        package || pc_bytes_starts(path, "/memfd:") ? pc_map_get(&symbols->methods, obfuscated, package) : 0;
    return pc_strings_get(&symbols->strings, original == AMBIGUOUS ? 0 : original);
}
