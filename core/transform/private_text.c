#include "core/transform/private_text.h"

#include "core/base/text.h"

enum { ADDRESS_DIGITS = 16 };

#define BEFORE_PATH " \t:;,=@([{<\"'`*~^|"

static bool is_one_of(uint8_t c, const char *set) {
    return c && strchr(set, c);
}

static bool is_separator(uint8_t c) {
    return c == '/' || c == '\\';
}

static bool is_letter(uint8_t c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static size_t after_last_separator(struct pc_bytes path) {
    size_t start = path.size;
    while (start && !is_separator(path.data[start - 1]))
        start--;
    return start;
}

struct pc_bytes pc_private_file_name(struct pc_bytes path) {
    const size_t scheme = pc_text_find(path, "://");
    if (scheme != SIZE_MAX)
        path = pc_text_split(&path, '?');
    const size_t start = after_last_separator(path);
    const bool is_host = scheme != SIZE_MAX && start == scheme + strlen("://");
    return pc_bytes_after(path, is_host ? path.size : start);
}

const char *pc_copy_file_name(struct pc_arena *arena, const char *path) {
    const struct pc_bytes name = pc_private_file_name(pc_bytes_str(path));
    return pc_arena_text(arena, name.data, name.size);
}

bool pc_path_has_folder(struct pc_bytes path) {
    while (path.size && path.data[0] == '/')
        path = pc_bytes_after(path, 1);
    return pc_private_file_name(path).size != path.size;
}

/** Whether `text` begins with a word such as "app/jobs/run.py". */
static bool begins_relative_source(struct pc_bytes text) {
    static const char *const endings[] = {".py",  ".js", ".mjs", ".cjs", ".jsx", ".ts",  ".tsx",
                                          ".ets", ".rb", ".php", ".lua", ".pl",  ".c",   ".cc",
                                          ".cpp", ".h",  ".hpp", ".rs",  ".go",  ".java"};
    size_t size = 0;
    while (size < text.size && !is_one_of(text.data[size], BEFORE_PATH ")]}>"))
        size++;
    const struct pc_bytes word = pc_bytes_first(text, size);
    // Without a line or a bracket after it, "a/b.c" is an obfuscated Java method.
    if (size == text.size || !is_one_of(text.data[size], ":)") || !after_last_separator(word))
        return false;
    for (size_t i = 0; i < PC_COUNT(endings); i++)
        if (pc_bytes_ends(word, endings[i]))
            return true;
    return false;
}

/** Whether "/a", "./a", "../a", "~/a", "C:\a", "\\a", "scheme://a" or a source file begins at `at`, after
 * what cannot be part of it. */
static bool begins_path(struct pc_bytes text, size_t at) {
    const struct pc_bytes rest = pc_bytes_after(text, at);
    // ART names a mapping "dalvik-/apex/...".
    if (at && !is_one_of(text.data[at - 1], BEFORE_PATH) &&
        !(text.data[at - 1] == '-' && rest.data[0] == '/'))
        return false;
    if (rest.data[0] != '/' && begins_relative_source(rest))
        return true;
    size_t letters = 0;
    while (letters < rest.size && (is_letter(rest.data[letters]) || (letters && rest.data[letters] == '-')))
        letters++;
    const struct pc_bytes after = pc_bytes_after(rest, letters);
    if (letters)
        return pc_bytes_starts(after, "://") ||
               (letters == 1 && (pc_bytes_starts(after, ":\\") || pc_bytes_starts(after, ":/")));
    // A slash before a blank or a bracket is a division, as in "operator /(a, b)".
    if (pc_bytes_starts(rest, "/"))
        return rest.size > 1 && !is_one_of(rest.data[1], " (=");
    return pc_bytes_starts(rest, "./") || pc_bytes_starts(rest, "../") || pc_bytes_starts(rest, "~/") ||
           pc_bytes_starts(rest, "\\\\");
}

/** A folder's name may hold blanks and brackets. So a path reaches to a bracket that it did not open, or to
 * the next path. What follows its file's name is kept with that. */
static size_t path_length(struct pc_bytes rest) {
    size_t open = 0, length = 0;
    for (; length < rest.size; length++) {
        const uint8_t c = rest.data[length];
        if ((is_one_of(c, ")]}>") && !open) || c == '\n' ||
            (length && rest.data[length - 1] == ' ' && begins_path(rest, length)))
            break;
        open += is_one_of(c, "([{<");
        open -= is_one_of(c, ")]}>");
    }
    return length;
}

static bool begins_kernel_address(struct pc_bytes rest) {
    uint64_t address = 0;
    return rest.size >= ADDRESS_DIGITS && (rest.data[0] | 0x20) == 'f' &&
           pc_text_number(pc_bytes_first(rest, ADDRESS_DIGITS), 16, &address) && address >> 48 == 0xffff;
}

static void add_without_addresses(struct pc_bytes text, struct pc_buffer *out) {
    while (text.size) {
        const bool is_address = begins_kernel_address(text);
        pc_buffer_char(out, is_address ? '0' : (char)text.data[0]);
        text = pc_bytes_after(text, is_address ? ADDRESS_DIGITS : 1);
    }
}

void pc_redact_text(struct pc_bytes text, struct pc_buffer *out) {
    out->size = 0;
    size_t done = 0;
    for (size_t at = 0; at < text.size;) {
        if (!begins_path(text, at)) {
            at++;
            continue;
        }
        const struct pc_bytes rest = pc_bytes_after(text, at);
        const struct pc_bytes path = pc_bytes_first(rest, path_length(rest));
        add_without_addresses(pc_bytes_of(text.data + done, at - done), out);
        add_without_addresses(pc_path_has_folder(path) ? pc_private_file_name(path) : path, out);
        done = at += path.size;
    }
    add_without_addresses(pc_bytes_after(text, done), out);
}

void pc_redact_message(struct pc_bytes text, struct pc_buffer *out) {
    pc_redact_text(text, out);
    struct pc_bytes rest = pc_buffer_view(out);
    out->size = 0; // Words only get shorter, so they move down in place.
    while (rest.size) {
        const size_t blank = pc_text_find(rest, " ");
        const struct pc_bytes word = pc_bytes_first(rest, blank == SIZE_MAX ? rest.size : blank + 1);
        const struct pc_bytes name = pc_bytes_after(word, after_last_separator(word));
        const struct pc_bytes kept = pc_text_trim(name).size ? name : word; // As in "cpu_core/cycles/".
        memmove(out->data + out->size, kept.data, kept.size);
        out->size += kept.size;
        rest = pc_bytes_after(rest, word.size);
    }
}

struct pc_bytes pc_name_without_arguments(struct pc_bytes name) {
    // py-spy --subprocesses: process 12:"python job.py --token x"
    if (pc_bytes_starts(name, "process ") && pc_bytes_ends(name, "\""))
        return pc_bytes_first(name, PC_MIN(name.size, pc_text_find(name, ":\"")));
    for (size_t at = 0; at + 2 < name.size; at++)
        if (name.data[at] == ' ' && name.data[at + 1] == '-' &&
            (name.data[at + 2] == '-' || is_letter(name.data[at + 2])))
            return pc_bytes_first(name, at);
    return name;
}
