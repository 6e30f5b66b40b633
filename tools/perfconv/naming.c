#include "naming.h"

#include "core/io/path.h"
#include "core/os/file.h"
#include "settings.h"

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
static void add_extension(struct pc_buffer *name, const struct pc_format_info *format) {
    const char *extension = format->extensions && format->extensions[0] ? format->extensions[0] : "";
    if (!*extension || fits_another(format, extension))
        pc_buffer_printf(name, ".%s", format->name);
    pc_buffer_printf(name, "%s", extension);
}

static bool is_free(struct pc_buffer *name) {
    struct pc_os_status status;
    return !pc_os_link_status(pc_buffer_cstr(name), &status) &&
           !pc_os_link_status(pc_arena_printf(name->arena, "%s.symfs", pc_buffer_cstr(name)), &status);
}

const char *pc_cli_name_here(struct pc_arena *arena, const char *input, const struct pc_format_info *format) {
    const char *path = pc_path_without_last_slashes(arena, pc_cli_is_standard(input) ? "stdin" : input);
    const char *stem = path + pc_path_folder_length(path);
    if (!stem[strspn(stem, ".")]) // Such as ".", which would give a hidden file.
        stem = "profile";
    struct pc_buffer name = {.arena = arena};
    for (unsigned number = 1; number == 1 || (pc_ok(arena->ctx) && !is_free(&name)); number++) {
        name.size = 0;
        pc_buffer_str(&name, stem);
        if (number > 1)
            pc_buffer_printf(&name, ".%u", number);
        add_extension(&name, format);
    }
    return pc_buffer_cstr(&name);
}

static bool is(const char *part, size_t length, const char *word) {
    return length == strlen(word) && strncmp(part, word, length) == 0;
}

/** "_root" stands for "/" and "_up" for ".."; real names of that shape get one more underscore. */
static void add_part(struct pc_buffer *name, const char *part, size_t length) {
    size_t marks = strspn(part, "_");
    bool reserved =
        marks && (is(part + marks, length - marks, "root") || is(part + marks, length - marks, "up"));
    if (is(part, length, ".."))
        pc_buffer_printf(name, "/_up");
    else if (length && !is(part, length, "."))
        pc_buffer_printf(name, "/%s%.*s", reserved ? "_" : "", (int)length, part);
}

/** NULL unless the options give a table another form than text. */
static const char *table_extension(const struct pc_options *options) {
    return options->json ? ".top.json" : options->csv ? ".csv" : options->markdown ? ".md" : NULL;
}

const char *pc_cli_name_under(struct pc_arena *arena, const char *folder, const char *input,
                              const struct pc_format_info *format, const struct pc_options *options) {
    size_t length = strlen(folder);
    while (length && pc_path_is_separator(folder[length - 1]))
        length--;
    struct pc_buffer name = {.arena = arena};
    pc_buffer_printf(&name, "%.*s%s", (int)length, folder, pc_path_is_relative(input) ? "" : "/_root");
    const char *ends = PC_OS_HAS_WINDOWS_PATHS ? "/\\:?" : "/"; // C:\a and \\?\C:\a both give _root/C/a.
    for (const char *part = input; *part; part += strspn(part, ends)) {
        add_part(&name, part, strcspn(part, ends));
        part += strcspn(part, ends);
    }
    if (name.size == length) // The input is ".", a directory recording.
        pc_buffer_printf(&name, "/");
    if (table_extension(options))
        pc_buffer_str(&name, table_extension(options));
    else
        add_extension(&name, format);
    return pc_buffer_cstr(&name);
}
