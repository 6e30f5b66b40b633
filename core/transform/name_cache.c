#include "core/transform/name_cache.h"

#include "core/base/text.h"
#include "core/io/container.h"
#include "core/io/json_reader.h"

enum { MAX_DEPTH = 64 };

/** A compiled file is known by its path within the module, without the extension, as .ets becomes .ts. */
enum { WHOLE_PATH, PATH_IN_MODULE };

#define SEVERAL_FILES UINT32_MAX

enum renaming_kind { VARIABLE, FUNCTION, PROPERTY };

struct pc_renaming {
    enum renaming_kind kind;
    uint32_t original;              // String.
    uint32_t first_line, last_line; // Of a function.
    uint32_t previous;              // With the same obfuscated name, in the same file.
};

/** "src/main/ets/a/b" of "entry/src/main/ets/a/b.ets" or "entry|entry|1.0.0|src/main/ets/a/b.ts". */
static struct pc_bytes path_in_module(struct pc_bytes path) {
    const size_t at = PC_MIN(pc_text_find(path, "/src/"), pc_text_find(path, "|src/"));
    if (at == SIZE_MAX)
        return pc_bytes_str("");
    path = pc_bytes_after(path, at + 1);
    size_t dot = path.size;
    while (path.data[dot - 1] != '.' && path.data[dot - 1] != '/')
        dot--;
    return path.data[dot - 1] == '.' ? pc_bytes_first(path, dot - 1) : path;
}

/* ---- Reading ---- */

static uint32_t intern(struct pc_name_cache *cache, struct pc_bytes text) {
    return pc_strings_intern(cache->arena, &cache->strings, text);
}

/** `key` is "scope#scope#name", perhaps with ":first:last". A member's own name may begin with #. */
static struct pc_renaming parse_key(struct pc_name_cache *cache, struct pc_bytes key, bool has_scopes) {
    struct pc_bytes name = pc_text_split(&key, ':');
    for (struct pc_bytes rest = name; has_scopes && rest.size;)
        name = pc_text_split(&rest, '#');
    uint64_t first = 0, last = 0;
    const bool has_lines = pc_text_number(pc_text_split(&key, ':'), 10, &first) &&
                           pc_text_number(key, 10, &last) && first <= last && last <= UINT32_MAX;
    return (struct pc_renaming){.kind = has_lines || !has_scopes ? FUNCTION : VARIABLE,
                                .original = intern(cache, name),
                                .first_line = has_lines ? (uint32_t)first : 0,
                                .last_line = has_lines ? (uint32_t)last : 0};
}

/** Reads the members of a table from original names to obfuscated ones. `file` is 0 for the properties. */
static void read_table(struct pc_name_cache *cache, struct pc_json_reader *json, uint32_t file,
                       bool has_scopes) {
    while (pc_json_next(json) == PC_JSON_KEY) {
        struct pc_renaming renaming =
            file ? parse_key(cache, json->text, has_scopes)
                 : (struct pc_renaming){.kind = PROPERTY, .original = intern(cache, json->text)};
        if (pc_json_next(json) != PC_JSON_STRING) {
            pc_json_refuse(json, "expected an obfuscated name");
            return;
        }
        const uint32_t obfuscated = intern(cache, json->text);
        renaming.previous = pc_map_get(&cache->last_renaming, obfuscated, file);
        if (obfuscated && renaming.original && PC_VEC_COVER(cache->arena, &cache->renamings, 0) &&
            PC_VEC_PUSH(cache->arena, &cache->renamings, renaming))
            pc_map_put(cache->arena, &cache->last_renaming, obfuscated, file,
                       (uint32_t)cache->renamings.count - 1);
    }
}

static void add_path(struct pc_name_cache *cache, struct pc_bytes path, unsigned kind, uint32_t file) {
    const uint32_t id = intern(cache, path);
    const uint32_t known = pc_map_get(&cache->files, id, kind);
    if (id)
        pc_map_put(cache->arena, &cache->files, id, kind, known && known != file ? SEVERAL_FILES : file);
}

/** Reads the members of a file's object. False if they are not those of one. */
static bool read_file(struct pc_name_cache *cache, struct pc_json_reader *json, uint32_t file) {
    bool has_table = false;
    struct pc_bytes compiled = pc_strings_get(&cache->strings, file);
    while (pc_json_next(json) == PC_JSON_KEY) {
        const bool is_identifiers = pc_bytes_is(json->text, "IdentifierCache");
        const bool is_table = is_identifiers || pc_bytes_is(json->text, "MemberMethodCache");
        const bool is_path = pc_bytes_is(json->text, "obfName");
        // The obfuscator of bytecode also notes the path that frames give (its guard_name_cache.cpp).
        const bool is_frame_path = pc_bytes_is(json->text, "ObfSourceFile");
        const enum pc_json_token token = pc_json_next(json);
        if (token == PC_JSON_OBJECT && is_table) {
            has_table = true;
            read_table(cache, json, file, is_identifiers);
        } else if (token == PC_JSON_STRING && (is_path || is_frame_path)) {
            add_path(cache, json->text, WHOLE_PATH, file);
            if (is_path)
                compiled = pc_strings_get(&cache->strings, intern(cache, json->text));
        }
        pc_json_skip(json);
    }
    if (has_table) {
        add_path(cache, pc_strings_get(&cache->strings, file), WHOLE_PATH, file);
        add_path(cache, path_in_module(compiled), PATH_IN_MODULE, file);
    }
    return has_table;
}

/** False if it holds nothing of a name cache. */
static bool read_cache(struct pc_name_cache *cache, struct pc_json_reader *json) {
    bool is_cache = false;
    if (pc_json_next(json) != PC_JSON_OBJECT)
        return false;
    while (pc_json_next(json) == PC_JSON_KEY) {
        const uint32_t id = intern(cache, json->text);
        const struct pc_bytes key = pc_strings_get(&cache->strings, id);
        const enum pc_json_token token = pc_json_next(json);
        if (token == PC_JSON_STRING && pc_bytes_is(key, "entryPackageInfo")) {
            struct pc_bytes info = json->text;
            cache->module = intern(cache, pc_text_split(&info, '|'));
            is_cache = true;
        } else if (token == PC_JSON_OBJECT && pc_bytes_is(key, "PropertyCache")) {
            read_table(cache, json, 0, false);
        } else if (token == PC_JSON_OBJECT && id && !pc_bytes_is(key, "FileNameCache")) {
            is_cache |= read_file(cache, json, id);
        }
        pc_json_skip(json);
    }
    return is_cache;
}

void pc_name_cache_read(struct pc_name_cache *cache, struct pc_arena *arena, const struct pc_input *input) {
    *cache = (struct pc_name_cache){.arena = arena};
    struct pc_source *source = pc_source_open_unwrapped(arena->ctx, input, PC_UNVERIFIED_REFUSE);
    if (!source)
        return;
    struct pc_json_reader json;
    pc_json_reader_init(&json, source, &source->arena, MAX_DEPTH);
    const bool is_cache = read_cache(cache, &json);
    if (pc_json_reader_finish(&json) && !is_cache)
        pc_fail(arena->ctx, PC_E_USAGE,
                "%s is no nameCache.json of an ArkTS build: it has no IdentifierCache", input->name);
    pc_source_close(source);
}

/* ---- Looking up ---- */

static uint32_t find_path(const struct pc_name_cache *cache, struct pc_bytes path, unsigned kind) {
    const uint32_t file =
        pc_map_get(&cache->files, pc_strings_find(cache->arena, &cache->strings, path), kind);
    return file == SEVERAL_FILES ? 0 : file;
}

uint32_t pc_name_cache_find_file(const struct pc_name_cache *cache, struct pc_bytes compiled,
                                 struct pc_bytes source) {
    // Of "module|package|version|path". A library that two modules include is obfuscated anew for each.
    struct pc_bytes rest = compiled;
    const struct pc_bytes module = pc_text_split(&rest, '|');
    const struct pc_bytes package = pc_text_split(&rest, '|');
    if (rest.size && cache->module && !pc_bytes_equal(module, pc_strings_get(&cache->strings, cache->module)))
        return 0;
    uint32_t file = find_path(cache, source, WHOLE_PATH);
    if (!file)
        file = find_path(cache, compiled, WHOLE_PATH);
    if (!file && rest.size && pc_bytes_equal(module, package) && pc_bytes_equal(source, compiled))
        file = find_path(cache, path_in_module(compiled), PATH_IN_MODULE);
    return file;
}

struct pc_bytes pc_name_cache_path(const struct pc_name_cache *cache, uint32_t file) {
    return pc_strings_get(&cache->strings, file);
}

/** What speaks for a candidate. All of the highest rank are chosen. A function that is held in a property or
 * a variable goes by that name, which is why those are candidates at all. */
static uint64_t rank_of(const struct pc_renaming *renaming, uint32_t line) {
    if (!line)
        return renaming->kind != VARIABLE;
    if (!renaming->last_line)
        return 1;
    if (line < renaming->first_line || line > renaming->last_line)
        return 0;
    return UINT64_MAX - (renaming->last_line - renaming->first_line); // The innermost wins.
}

static void choose(struct pc_name_cache *cache, uint32_t file, uint32_t name, uint32_t line) {
    const uint32_t lists[] = {pc_map_get(&cache->last_renaming, name, 0),
                              pc_map_get(&cache->last_renaming, name, file)};
    uint64_t best = 0, visited = 0;
    cache->chosen.count = 0;
    for (size_t i = 0; i < PC_COUNT(lists); i++) {
        for (uint32_t id = lists[i]; id; id = cache->renamings.at[id].previous, visited++) {
            const uint64_t rank = rank_of(&cache->renamings.at[id], line);
            if (rank > best)
                cache->chosen.count = 0;
            best = PC_MAX(best, rank);
            if (rank == best)
                PC_VEC_PUSH(cache->arena, &cache->chosen, cache->renamings.at[id].original);
        }
    }
    pc_expand_if_large(cache->arena->ctx, visited);
}

bool pc_name_cache_restore(struct pc_name_cache *cache, uint32_t file, struct pc_bytes name, uint32_t line,
                           struct pc_buffer *out) {
    choose(cache, file, pc_strings_find(cache->arena, &cache->strings, name), line);
    cache->name_count++;
    for (size_t i = cache->chosen.count; i-- > 0;) { // In the file's order, and each name once.
        const uint32_t original = cache->chosen.at[i];
        if (!PC_VEC_COVER(cache->arena, &cache->last_written, original) ||
            cache->last_written.at[original] == cache->name_count)
            continue;
        cache->last_written.at[original] = cache->name_count;
        pc_buffer_str(out, i + 1 < cache->chosen.count ? "|" : "");
        pc_buffer_bytes(out, pc_strings_get(&cache->strings, original));
    }
    return cache->chosen.count != 0;
}
