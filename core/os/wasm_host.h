// What the WebAssembly module asks of the JavaScript around it. bindings/js/src/host.js is the other side.
//
// In Node these reach the machine's files, and in a browser the files that the page has handed over. A
// function that returns an int or a double gives minus an `errno` on failure. Offsets are doubles, which hold
// any size that a file can have, and are what JavaScript counts in.
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __wasm__
#define PC_IMPORT(name) __attribute__((import_module("host"), import_name(#name))) pc_wasm_##name
#define PC_EXPORT(name) __attribute__((export_name(#name))) name
#else // For clang-tidy.
#define PC_IMPORT(name) pc_wasm_##name
#define PC_EXPORT(name) name
#endif

/** Turns a result of the host's into that of a system call: -1 with `errno` set, on failure. */
static inline int pc_wasm_result(int result) {
    if (result < 0)
        errno = -result;
    return result < 0 ? -1 : result;
}

/** The mode has POSIX's bits for the kind of file. */
struct pc_wasm_status {
    uint64_t mode, device, inode, size, modified_ns, changed_ns, owner, group, links;
};

enum {
    PC_WASM_KIND_BITS = 0170000,
    PC_WASM_FIFO = 0010000,
    PC_WASM_CHARACTER_DEVICE = 0020000,
    PC_WASM_FOLDER = 0040000,
    PC_WASM_REGULAR = 0100000,
    PC_WASM_LINK = 0120000,
    PC_WASM_SOCKET = 0140000,
};

/* A function with `out` and `room` returns the size of its answer, and stores it only if there is room. */

int PC_IMPORT(status)(const char *path, bool follows_links, struct pc_wasm_status *out);
int PC_IMPORT(open_status)(int fd, struct pc_wasm_status *out);
int PC_IMPORT(real_path)(const char *path, char *out, size_t room);
int PC_IMPORT(follow_links)(const char *path, char *out, size_t room);
/** Of a name such as /dev/fd/3. Fails with EPERM for another process's, and with ENOENT for any other name.
 */
int PC_IMPORT(descriptor_named)(const char *path);
int PC_IMPORT(has_exact_name)(const char *path);
int PC_IMPORT(check_writable)(const char *path);
/** Each name ends in a zero byte. */
int PC_IMPORT(list)(const char *path, char *out, size_t room);

/** `flags` are those of open(), by name: "O_WRONLY O_APPEND". */
int PC_IMPORT(open)(const char *path, const char *flags, unsigned mode);
int PC_IMPORT(open_scratch)(const char *folder);
/** Until `fd` is closed. Fails with EBUSY if someone else has the lock. */
int PC_IMPORT(lock)(int fd);
int PC_IMPORT(close)(int fd);
/** An offset of -1 stands for the descriptor's position. */
int PC_IMPORT(read)(int fd, double offset, void *data, size_t size);
int PC_IMPORT(write)(int fd, double offset, const void *data, size_t size);
double PC_IMPORT(position)(int fd);
int PC_IMPORT(sync)(int fd);

int PC_IMPORT(set_mode)(int fd, unsigned mode);
int PC_IMPORT(set_group)(int fd, uint32_t group);
int PC_IMPORT(make_folder)(const char *path, unsigned mode);
int PC_IMPORT(rename)(const char *from, const char *to);
int PC_IMPORT(remove)(const char *path, bool with_content);

uint64_t PC_IMPORT(clock_ns)(bool is_monotonic);
void PC_IMPORT(sleep)(unsigned milliseconds);
/** Fails with ENOENT if it is empty or not set. */
int PC_IMPORT(variable)(const char *name, char *out, size_t room);
/** By the names of `Facts` in host.js. Fails with ENOENT for one that the host does not know. */
int PC_IMPORT(fact)(const char *name, char *out, size_t room);
int PC_IMPORT(vdso)(void *out, size_t room);

/* For the command. */

/** The width of a terminal, or 0 if that is unknown. Fails for anything else. */
int PC_IMPORT(terminal_columns)(int fd);
/** `words` ends in NULL. */
int PC_IMPORT(start_command)(const char *const *words);
int PC_IMPORT(open_file)(const char *path);
