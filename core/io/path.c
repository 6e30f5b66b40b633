#include "core/io/path.h"

#include "core/base/text.h"

#include <errno.h>
#include <stdio.h>
#include <utf8proc.h>

static bool has_drive(const char *path) {
    return PC_OS_HAS_WINDOWS_PATHS && path[0] && path[1] == ':';
}

bool pc_path_is_relative(const char *path) {
    return !pc_path_is_separator(*path) && !has_drive(path);
}

int pc_path_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length && !pc_path_is_separator(path[length - 1]))
        length--;
    return !length && has_drive(path) ? 2 : (int)length;
}

const char *pc_path_without_last_slashes(struct pc_arena *arena, const char *path) {
    size_t length = strlen(path);
    while (length > (has_drive(path) ? 3 : 1) && pc_path_is_separator(path[length - 1]))
        length--;
    return pc_arena_text(arena, path, length);
}

bool pc_path_is_within(const char *path, const char *folder) {
    const size_t length = strlen(folder) - pc_bytes_ends(pc_bytes_str(folder), "/");
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

bool pc_path_printf(char out[static PC_OS_PATH_BYTES], const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, PC_OS_PATH_BYTES, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < PC_OS_PATH_BYTES)
        return true;
    out[0] = '\0';
    errno = ENAMETOOLONG;
    return false;
}

/* ---- Paths from a recording ---- */

/** Windows ignores case, an extension, and spaces before that (RtlIsDosDeviceName_U). */
static bool names_windows_device(struct pc_bytes name) {
    static const char *const devices[] = {"con", "prn", "aux", "nul", "conin$", "conout$"};
    static const char *const ports[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "¹", "²", "³"};
    const struct pc_bytes stem = pc_text_trim(pc_text_split(&name, '.'));
    char lower[sizeof "conout$"] = "";
    if (stem.size >= sizeof lower)
        return false;
    for (size_t i = 0; i < stem.size; i++)
        lower[i] = (char)(stem.data[i] >= 'A' && stem.data[i] <= 'Z' ? stem.data[i] | ' ' : stem.data[i]);
    for (size_t i = 0; i < PC_COUNT(devices); i++)
        if (strcmp(lower, devices[i]) == 0)
            return true;
    for (size_t i = 0; i < PC_COUNT(ports); i++)
        if ((strncmp(lower, "com", 3) == 0 || strncmp(lower, "lpt", 3) == 0) &&
            strcmp(lower + 3, ports[i]) == 0)
            return true;
    return false;
}

static void add_windows_name(struct pc_buffer *out, struct pc_bytes name) {
    enum { STAND_INS = 0xf000 };
    const bool is_device = names_windows_device(name);
    for (size_t at = 0; at < name.size;) {
        const uint8_t c = name.data[at];
        utf8proc_int32_t code = 0;
        const utf8proc_ssize_t length =
            utf8proc_iterate(name.data + at, (utf8proc_ssize_t)(name.size - at), &code);
        if (length < 0 || c < ' ' || strchr("\\:*?\"<>|", c) || (at == 0 && is_device) ||
            (at + 1 == name.size && (c == '.' || c == ' '))) {
            uint8_t stand_in[4];
            pc_buffer_add(out, stand_in, (size_t)utf8proc_encode_char(STAND_INS + c, stand_in));
            at++;
        } else {
            pc_buffer_add(out, name.data + at, (size_t)length);
            at += (size_t)length;
        }
    }
}

const char *pc_path_under(struct pc_arena *arena, const char *root, struct pc_bytes path) {
    struct pc_buffer joined = {.arena = arena};
    pc_buffer_str(&joined, root);
    size_t floor = joined.size;
    for (struct pc_bytes rest = pc_bytes_until_nul(path); rest.size;) {
        struct pc_bytes part = pc_text_split(&rest, '/');
        if (pc_bytes_is(part, "..")) {
            while (joined.size > floor && joined.data[--joined.size] != '/') {
            }
        } else if (part.size && !pc_bytes_is(part, ".")) {
            pc_buffer_char(&joined, '/');
            if (PC_OS_HAS_WINDOWS_PATHS)
                add_windows_name(&joined, part);
            else
                pc_buffer_bytes(&joined, part);
        }
    }
    const char *result = pc_ok(arena->ctx) ? pc_arena_text(arena, joined.data, joined.size) : "";
    pc_arena_free(arena, joined.data);
    return result;
}
