// Files and folders, as the operating system has them.
//
// core/os is the only part of the library that includes a system header. Each system implements the headers
// of this folder in files of its name, such as posix.c, so a port touches nothing else. These functions know
// no budget and no job: most code wants core/io/file.h, which obeys `no_files` and cancellation.
//
// A file is an int descriptor, as in the public API. A function that fails returns false, -1 or NULL, and
// sets `errno`. Paths are in UTF-8 or the system's own bytes, with `/` between their parts; core/io/path.h
// takes them apart.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PC_OS_PATH_BYTES = 4096 };

#ifdef _WIN32
#define PC_OS_HAS_WINDOWS_PATHS true
#elif defined __EMSCRIPTEN__ // One module runs on any system.
bool pc_os_runs_on_windows(void);
#define PC_OS_HAS_WINDOWS_PATHS pc_os_runs_on_windows()
#else
#define PC_OS_HAS_WINDOWS_PATHS false
#endif

enum pc_os_file_kind { PC_OS_REGULAR, PC_OS_FOLDER, PC_OS_LINK, PC_OS_OTHER };

struct pc_os_status {
    enum pc_os_file_kind kind;
    uint64_t device, inode; // Together they tell files apart, whatever their names.
    uint64_t size;
    uint64_t modified_ns; // Of the content, since 1970. Programs can set it.
    uint64_t changed_ns;  // Of the content or the attributes. Only the system sets it.
    unsigned mode;        // The nine permission bits.
    uint32_t owner, group;
    uint32_t links; // The number of names that the file has.
};

static inline bool pc_os_same_file(const struct pc_os_status *a, const struct pc_os_status *b) {
    return a->device == b->device && a->inode == b->inode;
}

/* ---- Looking ---- */

/** Follows symbolic links. */
bool pc_os_status(const char *path, struct pc_os_status *out);
/** Of the link itself, if `path` is one. */
bool pc_os_link_status(const char *path, struct pc_os_status *out);
bool pc_os_open_status(int fd, struct pc_os_status *out);
/** The number by which a file system tells apart the files that have had one inode. Not all have one. */
bool pc_os_inode_generation(int fd, uint32_t *out);
/** False if the file was found only because the file system ignores the case of its name. */
bool pc_os_has_exact_name(const char *path);
/** The absolute path without links, `.` or `..`. The file has to exist. */
bool pc_os_real_path(const char *path, char out[static PC_OS_PATH_BYTES]);
enum { PC_OS_NO_DESCRIPTOR = -1, PC_OS_FOREIGN_DESCRIPTOR = -2 };
/** Follows `path` for as long as it is a symbolic link, to a name that need not exist. It stops at a name for
 * an open descriptor, such as /dev/stderr: `descriptor_out` is then its number, if this process is meant. */
bool pc_os_follow_links(const char *path, char out[static PC_OS_PATH_BYTES], int *descriptor_out);
/** False also for a file that only root's privilege would let us write. */
bool pc_os_may_write(const char *path);
/** Whether an access control list keeps a user or a group from reading, which the mode need not show. */
bool pc_os_access_list_bars_reading(const char *path);
bool pc_os_open_access_list_bars_reading(int fd);
/** Calls `visit` with each name in the folder but `.` and `..`, in any order, until it returns false. */
bool pc_os_list(const char *path, bool (*visit)(void *user, const char *name), void *user);

/* ---- Opening. No descriptor is inherited by a child process. ---- */

/** Does not wait for the writer of a FIFO. */
int pc_os_open_to_read(const char *path);
/** For a device or FIFO that exists. */
int pc_os_open_to_append(const char *path);
/** Empties a file, or creates it. Those who have it open see what is written. */
int pc_os_open_to_overwrite(const char *path, unsigned mode);
/** For reading, and for writing at the end. Creates the file if need be, and follows no link. */
int pc_os_open_log(const char *path, unsigned mode);
/** Locks a folder, following no link, until the descriptor is closed or the process ends. Fails with EBUSY if
 * someone else has the lock. The descriptor is on the folder's file system, but need not be the folder's. */
int pc_os_lock_folder(const char *path, struct pc_os_status *status_out);
/** For reading and writing. Fails with EEXIST if the name is taken. The umask narrows `mode`. */
int pc_os_create(const char *path, unsigned mode);
/** A private scratch file in `folder`, which goes when it is closed. */
int pc_os_create_scratch(const char *folder);
/** A file in `folder` without a name, so that not even a kill leaves it behind. Not all systems can. */
int pc_os_create_unnamed(const char *folder, unsigned mode);
/** Gives such a file a name that does not exist yet. */
bool pc_os_name_file(int fd, const char *path);
bool pc_os_close(int fd);

/* ---- Reading and writing. Each returns the number of bytes, which may be fewer than `size`. ---- */

ptrdiff_t pc_os_read(int fd, void *data, size_t size);
ptrdiff_t pc_os_read_at(int fd, uint64_t offset, void *data, size_t size);
ptrdiff_t pc_os_write(int fd, const void *data, size_t size);
ptrdiff_t pc_os_write_at(int fd, uint64_t offset, const void *data, size_t size);
/** Where the next pc_os_read() begins. Fails for a pipe. */
bool pc_os_position(int fd, uint64_t *out);
/** Waits until a pipe can be read or written. False if the time ran out or a signal came. */
bool pc_os_wait_until_ready(int fd, bool writing, unsigned timeout_ms);

/** Asks the system to begin writing a file to disk, and does not wait. */
void pc_os_start_sync(int fd);
/** Waits until a file or folder is on disk. */
bool pc_os_sync(int fd);
/** Waits until all of the file system that `fd` is on is on disk. Not all systems can. */
bool pc_os_sync_file_system(int fd);
/** Locks a file until `fd` is closed or the process ends. False if someone else has the lock. Where
 *  the file system has no locks, there is nothing to wait for, and the answer is true. */
bool pc_os_try_lock(int fd);

/* ---- Changing ---- */

bool pc_os_set_mode(int fd, unsigned mode);
bool pc_os_set_group(int fd, uint32_t group);
bool pc_os_make_folder(const char *path, unsigned mode);
/** Replaces a file at `to` in one step. */
bool pc_os_rename(const char *from, const char *to);
/** Removes a file, a link or an empty folder. */
bool pc_os_remove(const char *path);
/** Removes a folder with all that it holds, as far as it can. It follows no link. */
void pc_os_remove_tree(const char *path);
