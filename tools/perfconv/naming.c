#include "naming.h"

#include "files.h"
#include "text.h"

#include <string.h>

const struct pc_format_info *pc_cli_target(const char *to) {
    const struct pc_format_info *format = NULL;
    for (size_t i = 0; (format = pc_format_at(i)); i++) {
        if (format->writable && strcmp(format->name, to ? to : "pprof") == 0)
            break;
    }
    return format;
}

static bool fits_another(const struct pc_format_info *format, const char *extension) {
    const struct pc_format_info *other = NULL;
    for (size_t i = 0; (other = pc_format_at(i)); i++) {
        for (const char *const *at = other->extensions; other != format && at && *at; at++) {
            if (strcmp(*at, extension) == 0)
                return true;
        }
    }
    return false;
}

/** ".pb.gz"; but ".hiperf.data", since ".data" alone would not tell the format. */
static void add_extension(struct pc_cli_text *name, const struct pc_format_info *format) {
    const char *extension = format->extensions && format->extensions[0] ? format->extensions[0] : "";
    if (!*extension || fits_another(format, extension))
        pc_cli_add(name, ".%s", format->name);
    pc_cli_add(name, "%s", extension);
}

char *pc_cli_name_here(const char *input, const struct pc_format_info *format) {
    const char *path = pc_cli_is_standard(input) ? "stdin" : input;
    size_t end = strlen(path);
    while (end && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start && path[start - 1] != '/')
        start--;
    struct pc_cli_text name = {0};
    pc_cli_add_bytes(&name, path + start, end - start);
    add_extension(&name, format);
    return name.data;
}

static bool is(const char *part, size_t length, const char *word) {
    return length == strlen(word) && strncmp(part, word, length) == 0;
}

/** "_root" stands for "/" and "_up" for ".."; real names of that shape get one more underscore. */
static void add_part(struct pc_cli_text *name, const char *part, size_t length) {
    size_t marks = strspn(part, "_");
    bool reserved =
        marks && (is(part + marks, length - marks, "root") || is(part + marks, length - marks, "up"));
    if (is(part, length, ".."))
        pc_cli_add(name, "/_up");
    else if (length && !is(part, length, "."))
        pc_cli_add(name, "/%s%.*s", reserved ? "_" : "", (int)length, part);
}

char *pc_cli_name_under(const char *folder, const char *input, const struct pc_format_info *format) {
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    struct pc_cli_text name = {0};
    pc_cli_add(&name, "%.*s%s", (int)length, folder, *input == '/' ? "/_root" : "");
    for (const char *part = input; *part; part += strspn(part, "/")) {
        add_part(&name, part, strcspn(part, "/"));
        part += strcspn(part, "/");
    }
    if (name.size == length) // The input is ".", a directory recording.
        pc_cli_add(&name, "/");
    add_extension(&name, format);
    return name.data;
}
