// The paths of this machine, and how a path from a recording becomes one.
//
// A recording's paths are those of the device: parted by `/`, with any other byte in their names. They reach
// the file system only through pc_path_under(). This machine's paths come from the user, and on Windows may
// also be parted by `\` and begin with a drive or a server, so code that takes one apart asks here.
#pragma once

#include "core/base/buffer.h"
#include "core/os/file.h"

/** For strspn() and its relatives. */
#define PC_PATH_SEPARATORS (PC_OS_HAS_WINDOWS_PATHS ? "/\\" : "/")

static inline bool pc_path_is_separator(char c) {
    return c == '/' || (PC_OS_HAS_WINDOWS_PATHS && c == '\\');
}

/** Whether the path is to be put after the working folder: it begins with no separator and no drive. */
bool pc_path_is_relative(const char *path);
/** The length of the part of `path` before its last name: up to and with a separator, or a drive's colon. */
int pc_path_folder_length(const char *path);
/** A path of only separators keeps one. */
const char *pc_path_without_last_slashes(struct pc_arena *arena, const char *path);
/** Whether `path` is `folder` or lies in it. Both are from pc_os_real_path(). */
bool pc_path_is_within(const char *path, const char *folder);
/** Formats a path. False, with `errno` set, if it is too long. */
PC_PRINTF(2, 3) bool pc_path_printf(char out[static PC_OS_PATH_BYTES], const char *format, ...);

/** `root`/`path` for an untrusted `path`, which cannot lead out of `root`: its . and .. are resolved.
 *
 *  On Windows, a character that would not be just part of a name moves to U+F000 plus its code, which is how
 *  WSL and Cygwin store it. That covers \ : * ? " < > | and controls, a dot or space at the end, a byte that
 *  is not UTF-8, and the first letter of a device's name such as NUL. */
const char *pc_path_under(struct pc_arena *arena, const char *root, struct pc_bytes path);
