// The only door to the file system, so that `no_files` holds and untrusted paths do no harm.
#pragma once

#include "core/base/buffer.h"

/** Opens a regular file for reading; never a device, and never waits on a FIFO. Returns -1 with
 *  `errno` set, without failing the context. `size_out` may be NULL. */
int pc_file_open(struct pc_context *ctx, const char *path, uint64_t *size_out);
/** Reads exactly `size` bytes. Does not fail the context. */
bool pc_file_read_at(int fd, uint64_t offset, void *data, size_t size);
/** Appends a whole regular file, also one of unknown size as in /proc. False with `errno` set; only
 *  a lack of memory fails the context. */
bool pc_file_read_all(const char *path, struct pc_buffer *out);
/** Writes all of `data` at `offset`, or at the position if that is PC_NO_OFFSET. False with `errno` set. */
bool pc_file_write(struct pc_context *ctx, int fd, uint64_t offset, struct pc_bytes data);
/** Waits until a pipe is ready, without missing a cancellation. False if the context failed. */
bool pc_file_wait(struct pc_context *ctx, int fd, bool writing);
/** After a failed read or write: whether `errno` only says to try again. If so it also waits. */
bool pc_file_try_again(struct pc_context *ctx, int fd, bool writing);
bool pc_file_is_directory(struct pc_context *ctx, const char *path);

typedef PC_VEC(const char *) pc_name_vec;
/** Appends the names in a directory, without . and .., sorted. False with `errno` set. */
bool pc_file_list(struct pc_arena *arena, const char *path, pc_name_vec *out);

/** `root`/`path`, with the . and .. in `path` resolved so that it cannot lead above `root`. */
const char *pc_path_under(struct pc_arena *arena, const char *root, struct pc_bytes path);

/** strerror() for any thread; the text lives in `storage`. */
const char *pc_errno_text(int number, char storage[static 96]);
#define PC_ERRNO_TEXT(number) pc_errno_text(number, (char[96]){0})
