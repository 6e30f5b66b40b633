// Names and errors, between the library's form and that of Win32.
#include "core/os/windows_shared.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

static int errno_of(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_DELETE_PENDING:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_PRIVILEGE_NOT_HELD:
        return EACCES;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_PIPE_BUSY:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY:
        return ENOTEMPTY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case ERROR_DISK_QUOTA_EXCEEDED:
        return ENOSPC;
    case ERROR_FILE_TOO_LARGE:
        return EFBIG;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
        return EPIPE;
    case ERROR_OPERATION_ABORTED:
        return EINTR;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_PARAMETER:
        return EINVAL;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_CANT_RESOLVE_FILENAME:
        return ELOOP;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_NOT_SAME_DEVICE:
        return EXDEV;
    default:
        return EIO;
    }
}

bool pc_windows_fail(void) {
    errno = errno_of(GetLastError());
    return false;
}

char *pc_windows_to_utf8(const wchar_t *text) {
    const int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *result = size ? malloc((size_t)size) : NULL;
    if (result)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, result, size, NULL, NULL);
    return result;
}

wchar_t *pc_windows_from_utf8(const char *text) {
    const int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *result = count ? calloc((size_t)count, sizeof *result) : NULL;
    if (result)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, result, count);
    return result;
}

bool pc_windows_path_init(struct pc_windows_path *out, const char *path) {
    enum { PREFIX_ROOM = 8, ENDING_ROOM = 8, ROOM = ARRAYSIZE(out->text) - PREFIX_ROOM - ENDING_ROOM };
    wchar_t given[PC_OS_PATH_BYTES], *full = out->text + PREFIX_ROOM;
    errno = ENOENT;
    if (!*path)
        return false;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, ARRAYSIZE(given)))
        return pc_windows_fail();
    const DWORD length = GetFullPathNameW(given, ROOM, full, NULL);
    if (length >= ROOM)
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    if (!length || length >= ROOM)
        return pc_windows_fail();

    const bool is_drive = length > 5 && full[5] == L':'; // \\.\C:\ is a way to spell C:\ too.
    out->is_device = wcsncmp(full, L"\\\\.\\", 4) == 0 && !is_drive;
    const bool is_shared = wcsncmp(full, L"\\\\", 2) == 0;
    const bool has_prefix = is_shared && (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\';
    const wchar_t *prefix = has_prefix ? L"" : is_shared ? L"\\\\?\\UNC" : L"\\\\?\\";
    full += is_shared && !has_prefix;
    wmemmove(out->text + wcslen(prefix), full, wcslen(full) + 1);
    wmemcpy(out->text, prefix, wcslen(prefix));
    return true;
}
