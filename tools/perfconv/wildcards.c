#include "wildcards.h"

#include <utf8proc.h>

/** The next character in lower case, or 0 at the end. */
static int32_t take_character(struct pc_bytes *text) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length =
        text->size ? utf8proc_iterate(text->data, (utf8proc_ssize_t)text->size, &code) : 0;
    *text = pc_bytes_after(*text, length < 0 ? 1 : (size_t)length);
    return utf8proc_tolower(length < 0 ? '?' : code);
}

/** Windows' own matching also tries short names, so that *.dat would find perf.data. */
static bool matches(struct pc_bytes pattern, struct pc_bytes name) {
    if (pc_bytes_starts(name, ".") && !pc_bytes_starts(pattern, "."))
        return false;
    struct pc_bytes after_star = {0}, unmatched = {0}; // Where to go on if the last * has to take more.
    while (name.size || pattern.size) {
        const int32_t wanted = take_character(&pattern);
        if (wanted == '*') {
            after_star = pattern;
            unmatched = name;
            continue;
        }
        const int32_t found = take_character(&name);
        if (found && (wanted == found || wanted == '?'))
            continue;
        if (!take_character(&unmatched))
            return false;
        pattern = after_star;
        name = unmatched;
    }
    return true;
}

/** The first `literal_bytes` of `path` hold no wildcards. */
static void add_matches(struct pc_arena *arena, const char *path, size_t literal_bytes, pc_name_vec *out) {
    const char *wildcard = strpbrk(path + literal_bytes, "*?");
    struct pc_os_status status;
    if (!wildcard) {
        if (pc_os_link_status(path, &status))
            PC_VEC_PUSH(arena, out, path);
        return;
    }
    const int start = pc_path_folder_length(pc_arena_text(arena, path, (size_t)(wildcard - path)));
    const char *rest = wildcard + strcspn(wildcard, PC_PATH_SEPARATORS);
    const struct pc_bytes pattern = pc_bytes_of(path + start, (size_t)(rest - path - start));
    pc_name_vec names = {0};
    pc_file_list(arena, pc_arena_printf(arena, "%.*s.", start, path), &names);
    for (size_t i = 0; i < names.count && pc_ok(arena->ctx); i++) {
        if (!matches(pattern, pc_bytes_str(names.at[i])))
            continue;
        const char *next = pc_arena_printf(arena, "%.*s%s%s", start, path, names.at[i], rest);
        if (pc_ok(arena->ctx))
            add_matches(arena, next, strlen(next) - strlen(rest), out);
    }
}

void pc_cli_expand_wildcards(struct pc_arena *arena, const char *word, pc_name_vec *out) {
    const size_t before = out->count;
    if (PC_OS_HAS_WINDOWS_PATHS && strpbrk(word, "*?"))
        add_matches(arena, word, pc_bytes_starts(pc_bytes_str(word), "\\\\?\\") ? 4 : 0, out);
    if (out->count == before)
        PC_VEC_PUSH(arena, out, word);
}
