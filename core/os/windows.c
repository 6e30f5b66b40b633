// core/os/file.h for Windows. windows_shared.h describes the port.
#include "core/os/windows_shared.h"

#include "core/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <winternl.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

HANDLE pc_windows_handle_of(int fd) {
    const intptr_t handle = fd < 0 ? -1 : _get_osfhandle(fd);
    return handle < 0 ? NULL : (HANDLE)handle; // As a handle, -1 would be this process.
}

static int descriptor_of(HANDLE file) {
    if (file == INVALID_HANDLE_VALUE)
        return -1;
    const int fd = _open_osfhandle((intptr_t)file, _O_NOINHERIT | _O_BINARY);
    if (fd < 0)
        CloseHandle(file);
    return fd;
}

static HANDLE open_wide(const wchar_t *path, DWORD access, DWORD disposition, DWORD flags, unsigned mode) {
    SECURITY_ATTRIBUTES attributes;
    HANDLE file = pc_windows_attributes_init(&attributes, mode)
                      ? CreateFileW(path, access, SHARE_ALL, &attributes, disposition, flags, NULL)
                      : INVALID_HANDLE_VALUE;
    pc_windows_attributes_deinit(&attributes);
    if (file == INVALID_HANDLE_VALUE)
        pc_windows_fail();
    return file;
}

/** Of a file or a folder. No file has a name that Windows forbids, such as one with a wildcard. */
static HANDLE open_existing(const wchar_t *path, DWORD access, DWORD flags) {
    HANDLE file = open_wide(path, access, OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS, 0666);
    if (file == INVALID_HANDLE_VALUE && errno == EINVAL)
        errno = ENOENT;
    return file;
}

static bool final_path(HANDLE file, struct pc_windows_path *out) {
    const DWORD length = GetFinalPathNameByHandleW(file, out->text, ARRAYSIZE(out->text), 0);
    if (length >= ARRAYSIZE(out->text))
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
    return (length && length < ARRAYSIZE(out->text)) || pc_windows_fail();
}

/** A handle has only the rights that it was opened with. ReOpenFile() does the same, but not for a folder. */
static HANDLE reopen(int fd, DWORD access) {
    HANDLE file = INVALID_HANDLE_VALUE;
    OBJECT_ATTRIBUTES itself = {.Length = sizeof itself,
                                .RootDirectory = pc_windows_handle_of(fd),
                                .ObjectName = &(UNICODE_STRING){0}};
    const NTSTATUS status = NtOpenFile(&file, access | SYNCHRONIZE, &itself, &(IO_STATUS_BLOCK){0}, SHARE_ALL,
                                       FILE_SYNCHRONOUS_IO_NONALERT);
    if (NT_SUCCESS(status))
        return file;
    SetLastError(RtlNtStatusToDosError(status));
    pc_windows_fail();
    return INVALID_HANDLE_VALUE;
}

/** Windows says "not found" where a file stands in the place of a folder. Returns false. */
static bool tell_missing_from_blocked(struct pc_windows_path *path) {
    DWORD attributes = INVALID_FILE_ATTRIBUTES;
    for (wchar_t *end; errno == ENOENT && attributes == INVALID_FILE_ATTRIBUTES &&
                       (end = wcsrchr(path->text, L'\\')) && end > path->text + strlen("\\\\?\\C:");) {
        *end = L'\0';
        attributes = GetFileAttributesW(path->text);
    }
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY))
        errno = ENOTDIR;
    return false;
}

/* ---- Looking ---- */

static uint64_t nanoseconds(LARGE_INTEGER time) {
    return pc_windows_unix_ns((uint64_t)time.QuadPart);
}

static bool is_link(HANDLE file, DWORD attributes) {
    FILE_ATTRIBUTE_TAG_INFO tag;
    // Junctions count too. Other reparse points, such as OneDrive's, are the files themselves.
    return attributes & FILE_ATTRIBUTE_REPARSE_POINT &&
           GetFileInformationByHandleEx(file, FileAttributeTagInfo, &tag, sizeof tag) &&
           IsReparseTagNameSurrogate(tag.ReparseTag);
}

/** ReFS has ids of 128 bits, and FAT answers only the older call. Some network drives have no ids, and there
 *  the path has to do. */
static bool identify(HANDLE file, struct pc_os_status *status) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    FILE_ID_INFO id;
    BY_HANDLE_FILE_INFORMATION older;
    if (GetFileInformationByHandleEx(file, FileIdInfo, &id, sizeof id)) {
        uint64_t halves[2];
        memcpy(halves, &id.FileId, sizeof halves);
        status->device = id.VolumeSerialNumber;
        status->inode = halves[0] + halves[1] * odd;
    } else if (GetFileInformationByHandle(file, &older)) {
        status->device = older.dwVolumeSerialNumber;
        status->inode = (uint64_t)older.nFileIndexHigh << 32 | older.nFileIndexLow;
    }
    if (status->inode != 0 && status->inode != UINT64_MAX)
        return true;
    struct pc_windows_path path;
    if (!final_path(file, &path))
        return false;
    for (const wchar_t *at = path.text; *at; at++)
        status->inode = (status->inode + *at) * odd;
    return true;
}

static bool describe(HANDLE file, struct pc_os_status *out) {
    *out = (struct pc_os_status){.kind = PC_OS_OTHER, .mode = 0666};
    const DWORD type = GetFileType(file);
    if (type != FILE_TYPE_DISK)
        return type != FILE_TYPE_UNKNOWN || pc_windows_fail();
    FILE_BASIC_INFO basic;
    FILE_STANDARD_INFO standard;
    if (!GetFileInformationByHandleEx(file, FileBasicInfo, &basic, sizeof basic) ||
        !GetFileInformationByHandleEx(file, FileStandardInfo, &standard, sizeof standard))
        return pc_windows_fail();
    // On a folder, "read-only" only tells Explorer that it has a look of its own.
    const bool is_read_only = !standard.Directory && basic.FileAttributes & FILE_ATTRIBUTE_READONLY;
    *out = (struct pc_os_status){.kind = is_link(file, basic.FileAttributes) ? PC_OS_LINK
                                         : standard.Directory                ? PC_OS_FOLDER
                                                                             : PC_OS_REGULAR,
                                 .size = (uint64_t)standard.EndOfFile.QuadPart,
                                 .modified_ns = nanoseconds(basic.LastWriteTime),
                                 .changed_ns = nanoseconds(basic.ChangeTime),
                                 .mode = is_read_only ? 0400 : 0600,
                                 .links = standard.NumberOfLinks};
    pc_windows_describe_access(file, out);
    return identify(file, out);
}

static bool look_at(struct pc_windows_path *path, DWORD flags, struct pc_os_status *out) {
    *out = (struct pc_os_status){.kind = PC_OS_OTHER, .mode = 0666};
    if (path->is_device) // Opening a pipe would use up its connection.
        return true;
    HANDLE file = open_existing(path->text, FILE_READ_ATTRIBUTES | READ_CONTROL, flags);
    if (file == INVALID_HANDLE_VALUE && errno == EACCES) // It then counts as private.
        file = open_existing(path->text, FILE_READ_ATTRIBUTES, flags);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const bool described = describe(file, out);
    FILE_BASIC_INFO basic;
    // Wine shows a link to a folder only to those who ask by name.
    if (flags & FILE_FLAG_OPEN_REPARSE_POINT && out->kind == PC_OS_FOLDER &&
        GetFileInformationByHandleEx(file, FileBasicInfo, &basic, sizeof basic) &&
        GetFileAttributesW(path->text) & ~basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT)
        out->kind = PC_OS_LINK;
    CloseHandle(file);
    return described;
}

bool pc_os_status(const char *path, struct pc_os_status *out) {
    struct pc_windows_path wide;
    return pc_windows_path_init(&wide, path) && look_at(&wide, 0, out);
}

bool pc_os_link_status(const char *path, struct pc_os_status *out) {
    struct pc_windows_path wide;
    return pc_windows_path_init(&wide, path) &&
           (look_at(&wide, FILE_FLAG_OPEN_REPARSE_POINT, out) || tell_missing_from_blocked(&wide));
}

bool pc_os_open_status(int fd, struct pc_os_status *out) {
    return describe(pc_windows_handle_of(fd), out);
}

bool pc_os_inode_generation(int fd, uint32_t *out) {
    (void)fd;
    *out = 0;
    errno = ENOTSUP;
    return false;
}

bool pc_os_has_exact_name(const char *path) {
    struct pc_windows_path wide;
    WIN32_FIND_DATAW found;
    HANDLE search = pc_windows_path_init(&wide, path)
                        ? FindFirstFileExW(wide.text, FindExInfoBasic, &found, FindExSearchNameMatch, NULL, 0)
                        : INVALID_HANDLE_VALUE;
    if (search == INVALID_HANDLE_VALUE) // A folder may let its files be read, and not be listed.
        return true;
    FindClose(search);
    return wcscmp(found.cFileName, wcsrchr(wide.text, L'\\') + 1) == 0;
}

static bool passes_no_link(wchar_t *path) {
    for (wchar_t *end = path + wcslen(path); end > path + strlen("\\\\?\\C:"); end--) {
        const wchar_t kept = *end;
        if (kept && kept != L'\\')
            continue;
        *end = L'\0';
        const DWORD attributes = GetFileAttributesW(path);
        *end = kept;
        if (attributes & FILE_ATTRIBUTE_REPARSE_POINT) // Also if they cannot be read.
            return false;
    }
    return true;
}

/** Some drivers of virtual disks cannot tell a file's path, nor can Wine a long one. */
bool pc_os_real_path(const char *path, char out[static PC_OS_PATH_BYTES]) {
    struct pc_windows_path wide;
    HANDLE file = pc_windows_path_init(&wide, path) ? open_existing(wide.text, FILE_READ_ATTRIBUTES, 0)
                                                    : INVALID_HANDLE_VALUE;
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const bool found =
        final_path(file, &wide) || (pc_windows_path_init(&wide, path) && passes_no_link(wide.text));
    CloseHandle(file);
    if (!found)
        return false;
    wchar_t *plain = wide.text + strlen("\\\\?\\");
    if (wcsncmp(plain, L"UNC\\", 4) == 0)
        *(plain += 2) = L'\\';
    for (wchar_t *at = plain; (at = wcschr(at, L'\\'));)
        *at = L'/';
    return WideCharToMultiByte(CP_UTF8, 0, plain, -1, out, PC_OS_PATH_BYTES, NULL, NULL) || pc_windows_fail();
}

/** The names that scripts use for the standard streams work here too. A link has to lead to a file that
 * exists. */
bool pc_os_follow_links(const char *path, char out[static PC_OS_PATH_BYTES], int *descriptor_out) {
    *descriptor_out = strcmp(path, "/dev/stdout") == 0   ? 1
                      : strcmp(path, "/dev/stderr") == 0 ? 2
                                                         : PC_OS_NO_DESCRIPTOR;
    struct pc_os_status status;
    if (*descriptor_out == PC_OS_NO_DESCRIPTOR && pc_os_link_status(path, &status) &&
        status.kind == PC_OS_LINK)
        return pc_os_real_path(path, out);
    errno = ENAMETOOLONG;
    return snprintf(out, PC_OS_PATH_BYTES, "%s", path) < PC_OS_PATH_BYTES;
}

bool pc_os_may_write(const char *path) {
    struct pc_os_status status;
    return pc_os_status(path, &status) && status.mode & 0200;
}

bool pc_os_list(const char *path, bool (*visit)(void *user, const char *name), void *user) {
    struct pc_windows_path *pattern = malloc(sizeof *pattern); // Callers recurse, so it is not on the stack.
    WIN32_FIND_DATAW found;
    HANDLE search = INVALID_HANDLE_VALUE;
    bool is_empty = false;
    if (pattern && pc_windows_path_init(pattern, path)) {
        wcscat(pattern->text, pattern->text[wcslen(pattern->text) - 1] == L'\\' ? L"*" : L"\\*");
        search = FindFirstFileExW(pattern->text, FindExInfoBasic, &found, FindExSearchNameMatch, NULL, 0);
        is_empty = GetLastError() == ERROR_FILE_NOT_FOUND; // The root of a drive has no `.`.
        pc_windows_fail();
    }
    free(pattern);
    if (search == INVALID_HANDLE_VALUE)
        return is_empty;
    bool go_on = true;
    do {
        char name[3 * ARRAYSIZE(found.cFileName)];
        WideCharToMultiByte(CP_UTF8, 0, found.cFileName, -1, name, sizeof name, NULL, NULL);
        go_on = strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || visit(user, name);
    } while (go_on && FindNextFileW(search, &found));
    const bool listed = !go_on || GetLastError() == ERROR_NO_MORE_FILES || pc_windows_fail();
    FindClose(search);
    return listed;
}

/* ---- Opening ---- */

int pc_os_open_to_read(const char *path) {
    struct pc_windows_path wide;
    return pc_windows_path_init(&wide, path) ? descriptor_of(open_existing(wide.text, GENERIC_READ, 0)) : -1;
}

static int open_to_write(const char *path, DWORD access, DWORD disposition, DWORD flags, unsigned mode) {
    struct pc_windows_path wide;
    if (!pc_windows_path_init(&wide, path))
        return -1;
    HANDLE file = open_wide(wide.text, access, disposition, flags, mode);
    if (file != INVALID_HANDLE_VALUE || wide.is_device)
        return descriptor_of(file);
    const DWORD attributes = GetFileAttributesW(wide.text);
    if (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY)
        errno = disposition == CREATE_NEW ? EEXIST : EISDIR;
    tell_missing_from_blocked(&wide);
    return -1;
}

int pc_os_open_to_append(const char *path) {
    return open_to_write(path, GENERIC_WRITE, OPEN_EXISTING, 0, 0666);
}

int pc_os_open_to_overwrite(const char *path, unsigned mode) {
    return open_to_write(path, GENERIC_WRITE, CREATE_ALWAYS, 0, mode);
}

int pc_os_open_log(const char *path, unsigned mode) {
    // Without the right to write just anywhere, every write goes to the end.
    const DWORD access = FILE_GENERIC_READ | (FILE_GENERIC_WRITE & ~(DWORD)FILE_WRITE_DATA);
    const int fd = open_to_write(path, access, OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT, mode);
    struct pc_os_status status;
    if (fd < 0 || (pc_os_open_status(fd, &status) && status.kind != PC_OS_LINK))
        return fd;
    pc_os_close(fd);
    errno = ELOOP;
    return -1;
}

/** Windows locks no folders. So the lock is a file beside the folder, which is open for no one else, and
 * which goes when its process does. */
int pc_os_lock_folder(const char *path, struct pc_os_status *status_out) {
    struct pc_windows_path lock;
    if (!pc_windows_path_init(&lock, path))
        return -1;
    wcscat(lock.text, L".lock");
    HANDLE file =
        CreateFileW(lock.text, GENERIC_READ | DELETE, 0, NULL, OPEN_ALWAYS,
                    FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        pc_windows_fail();
        return -1;
    }
    const bool exists = pc_os_link_status(path, status_out);
    if (exists && status_out->kind == PC_OS_FOLDER)
        return descriptor_of(file);
    CloseHandle(file);
    errno = exists ? ENOTDIR : ENOENT;
    return -1;
}

int pc_os_create(const char *path, unsigned mode) {
    return open_to_write(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, 0, mode);
}

int pc_os_create_scratch(const char *folder) {
    for (;;) {
        char path[PC_OS_PATH_BYTES];
        errno = ENAMETOOLONG;
        if (snprintf(path, sizeof path, "%s/perfconv-%lx-%llx", folder, GetCurrentThreadId(),
                     (unsigned long long)pc_os_monotonic_ns()) >= PC_OS_PATH_BYTES)
            return -1;
        const int fd = open_to_write(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                                     FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, 0600);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

int pc_os_create_unnamed(const char *folder, unsigned mode) {
    (void)folder, (void)mode;
    errno = ENOTSUP;
    return -1;
}

bool pc_os_name_file(int fd, const char *path) {
    (void)fd, (void)path;
    errno = ENOTSUP;
    return false;
}

bool pc_os_close(int fd) {
    errno = EBADF;
    return fd >= 0 && _close(fd) == 0;
}

/* ---- Reading and writing. These go past the C runtime, so no descriptor is ever in text mode. ---- */

static DWORD at_most(size_t size) {
    enum { MOST_BYTES = 16 << 20 }; // A network drive may refuse more.
    return size < MOST_BYTES ? (DWORD)size : MOST_BYTES;
}

static ptrdiff_t read_some(HANDLE file, void *data, size_t size, OVERLAPPED *place) {
    DWORD done = 0;
    if (ReadFile(file, data, at_most(size), &done, place) || GetLastError() == ERROR_HANDLE_EOF ||
        GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_MORE_DATA)
        return (ptrdiff_t)done;
    pc_windows_fail();
    return -1;
}

static ptrdiff_t write_some(HANDLE file, const void *data, size_t size, OVERLAPPED *place) {
    DWORD done = 0;
    return WriteFile(file, data, at_most(size), &done, place) || pc_windows_fail() ? (ptrdiff_t)done : -1;
}

ptrdiff_t pc_os_read(int fd, void *data, size_t size) {
    return read_some(pc_windows_handle_of(fd), data, size, NULL);
}

ptrdiff_t pc_os_write(int fd, const void *data, size_t size) {
    return write_some(pc_windows_handle_of(fd), data, size, NULL);
}

/** Unlike pread() and pwrite(), Windows moves the position, so it is put back. One of the buffers is NULL. */
static ptrdiff_t transfer_at(int fd, uint64_t offset, void *to, const void *from, size_t size) {
    HANDLE file = pc_windows_handle_of(fd);
    uint64_t position = 0;
    if (!pc_os_position(fd, &position))
        return -1;
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    const ptrdiff_t done = to ? read_some(file, to, size, &place) : write_some(file, from, size, &place);
    SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = (LONGLONG)position}, NULL, FILE_BEGIN);
    return done;
}

ptrdiff_t pc_os_read_at(int fd, uint64_t offset, void *data, size_t size) {
    return transfer_at(fd, offset, data, NULL, size);
}

ptrdiff_t pc_os_write_at(int fd, uint64_t offset, const void *data, size_t size) {
    return transfer_at(fd, offset, NULL, data, size);
}

bool pc_os_position(int fd, uint64_t *out) {
    HANDLE file = pc_windows_handle_of(fd);
    LARGE_INTEGER position = {0};
    errno = ESPIPE;
    const bool found = GetFileType(file) == FILE_TYPE_DISK &&
                       (SetFilePointerEx(file, position, &position, FILE_CURRENT) || pc_windows_fail());
    *out = (uint64_t)position.QuadPart;
    return found;
}

/** A pipe cannot be waited for, only looked into. It holds 4 KiB and a sleep takes 15 ms, so as long as the
 *  writer seems busy, this only makes way for it. */
bool pc_os_wait_until_ready(int fd, bool writing, unsigned timeout_ms) {
    enum { BUSY_NS = 2000000 };
    HANDLE file = pc_windows_handle_of(fd);
    if (writing || GetFileType(file) != FILE_TYPE_PIPE)
        return true;
    const uint64_t start_ns = pc_os_monotonic_ns();
    for (DWORD available = 0; PeekNamedPipe(file, NULL, 0, NULL, &available, NULL) && !available;) {
        const uint64_t waited_ns = pc_os_monotonic_ns() - start_ns;
        if (waited_ns / 1000000 >= timeout_ms)
            return false;
        Sleep(waited_ns > BUSY_NS);
    }
    return true; // After an error, the read will tell of it.
}

void pc_os_start_sync(int fd) {
    (void)fd;
}

bool pc_os_sync(int fd) {
    struct pc_os_status status;
    if (FlushFileBuffers(pc_windows_handle_of(fd)) || GetLastError() == ERROR_INVALID_FUNCTION)
        return true;
    if (GetLastError() != ERROR_ACCESS_DENIED)
        return pc_windows_fail();
    if (pc_os_open_status(fd, &status) && status.kind == PC_OS_FOLDER) // Its entries are in the journal.
        return true;
    HANDLE writable = reopen(fd, GENERIC_WRITE);
    if (writable == INVALID_HANDLE_VALUE)
        return false;
    const bool synced = FlushFileBuffers(writable) || pc_windows_fail();
    CloseHandle(writable);
    return synced;
}

bool pc_os_sync_file_system(int fd) {
    (void)fd;
    errno = ENOTSUP;
    return false;
}

/** A lock keeps others from reading its bytes, so it is on one that no file reaches. */
bool pc_os_try_lock(int fd) {
    OVERLAPPED place = {.OffsetHigh = INT32_MAX};
    return LockFileEx(pc_windows_handle_of(fd), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                      &place) ||
           GetLastError() != ERROR_LOCK_VIOLATION;
}

/* ---- Changing ---- */

/** A file that others may read is left with what its folder hands down. */
bool pc_os_set_mode(int fd, unsigned mode) {
    if (mode & 04)
        return true;
    HANDLE file = reopen(fd, READ_CONTROL | WRITE_DAC);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    const bool done = pc_windows_make_private(file);
    CloseHandle(file);
    return done;
}

bool pc_os_set_group(int fd, uint32_t group) {
    (void)fd, (void)group;
    errno = ENOTSUP;
    return false;
}

bool pc_os_make_folder(const char *path, unsigned mode) {
    struct pc_windows_path wide;
    SECURITY_ATTRIBUTES attributes;
    if (!pc_windows_path_init(&wide, path))
        return false;
    const bool made =
        pc_windows_attributes_init(&attributes, mode) && CreateDirectoryW(wide.text, &attributes);
    pc_windows_attributes_deinit(&attributes);
    if (made)
        return true;
    pc_windows_fail();
    if (GetFileAttributesW(wide.text) != INVALID_FILE_ATTRIBUTES) // For a drive, Windows says "denied".
        errno = EEXIST;
    return tell_missing_from_blocked(&wide);
}

/** Virus scanners and indexers open every new file for a moment, and until they close it, nothing can replace
 *  it or move its folder. */
bool pc_os_rename(const char *from, const char *to) {
    enum { LONGEST_PAUSE_MS = 512 };
    struct pc_windows_path old_name, new_name;
    if (!pc_windows_path_init(&old_name, from) || !pc_windows_path_init(&new_name, to))
        return false;
    for (DWORD pause_ms = 1; !MoveFileExW(old_name.text, new_name.text, MOVEFILE_REPLACE_EXISTING);
         pause_ms *= 2) {
        pc_windows_fail();
        if ((errno != EACCES && errno != EBUSY) || pause_ms > LONGEST_PAUSE_MS)
            return false;
        Sleep(pause_ms);
    }
    pc_windows_inherit_anew(new_name.text);
    return true;
}

bool pc_os_remove(const char *path) {
    struct pc_windows_path wide;
    if (!pc_windows_path_init(&wide, path))
        return false;
    const DWORD attributes = GetFileAttributesW(wide.text);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return pc_windows_fail();
    return (attributes & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW(wide.text) : DeleteFileW(wide.text)) ||
           pc_windows_fail();
}

/** `path` is a buffer of PC_OS_PATH_BYTES with the folder's name, and is left so. */
static bool remove_entry(void *path, const char *name) {
    const size_t length = strlen(path), room = PC_OS_PATH_BYTES - length;
    char *end = (char *)path + length;
    struct pc_os_status status;
    if ((size_t)snprintf(end, room, "%s%s", length ? "/" : "", name) < room &&
        pc_os_link_status(path, &status)) {
        if (status.kind == PC_OS_FOLDER)
            pc_os_list(path, remove_entry, path);
        pc_os_remove(path);
    }
    *end = '\0';
    return true;
}

void pc_os_remove_tree(const char *path) {
    remove_entry((char[PC_OS_PATH_BYTES]){0}, path);
}
