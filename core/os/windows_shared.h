// What the files of the port to Windows share. It needs Windows 10.
//
// windows.c has files and folders, windows_path.c their names, windows_access.c who may read them, and
// windows_system.c the rest. All call Win32 in UTF-16, so nothing depends on a code page or on the program's
// manifest. The C runtime only lends the numbers of descriptors.
#pragma once

#include "core/os/file.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/** A path in the form that Win32 takes as it is, at any length: absolute, and after `\\?\`. There is room for
 * 8 more characters. */
struct pc_windows_path {
    wchar_t text[2 * PC_OS_PATH_BYTES];
    bool is_device; // Such as NUL, or a named pipe.
};

bool pc_windows_path_init(struct pc_windows_path *out, const char *path);
/** To be freed; or NULL. */
char *pc_windows_to_utf8(const wchar_t *text);
wchar_t *pc_windows_from_utf8(const char *text);
/** Sets `errno` from GetLastError(), and returns false. */
bool pc_windows_fail(void);

/** NULL if `fd` is not open. */
HANDLE pc_windows_handle_of(int fd);

/** Windows counts tenths of microseconds since 1601. */
static inline uint64_t pc_windows_unix_ns(uint64_t ticks) {
    return (ticks - UINT64_C(116444736000000000)) * 100;
}

/** What to create a file with: its folder's access list, or only the user's if `mode` lets no one else read.
 */
bool pc_windows_attributes_init(SECURITY_ATTRIBUTES *out, unsigned mode);
void pc_windows_attributes_deinit(SECURITY_ATTRIBUTES *attributes);
/** Sets the owner, and the bits of the mode that are for others. */
void pc_windows_describe_access(HANDLE file, struct pc_os_status *status);
bool pc_windows_make_private(HANDLE file);
/** After a move: trades what the file inherited from its old folder for what the new one hands down. */
void pc_windows_inherit_anew(wchar_t *path);
