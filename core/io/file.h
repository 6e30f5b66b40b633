// Reading and writing files on behalf of a job: these obey `no_files`, notice a cancellation, and do no harm
// with a path that an input chose. They stand on core/os/file.h.
#pragma once

#include "core/base/buffer.h"
#include "core/io/path.h"
#include "core/os/system.h"

/** Opens a regular file for reading; never a device, and never waits on a FIFO. Returns -1 with
 *  `errno` set, without failing the context. `status_out` may be NULL. */
int pc_file_open(struct pc_context *ctx, const char *path, struct pc_os_status *status_out);
/** Reads exactly `size` bytes. Does not fail the context. */
bool pc_file_read_at(int fd, uint64_t offset, void *data, size_t size);
/** Appends a whole regular file, also one of unknown size as in /proc. False with `errno` set; only
 *  a lack of memory fails the context. */
bool pc_file_read_all(const char *path, struct pc_buffer *out);
/** Writes all of `data` at `offset`, or at the position if that is PC_NO_OFFSET. False with `errno` set. */
bool pc_file_write(struct pc_context *ctx, int fd, uint64_t offset, struct pc_bytes data);
/** Waits until a pipe is ready, without missing a cancellation. False if the context failed. */
bool pc_file_wait(struct pc_context *ctx, int fd, bool writing);
bool pc_file_is_directory(struct pc_context *ctx, const char *path);

typedef PC_VEC(const char *) pc_name_vec;
/** Appends the names in a directory, without . and .., sorted. False with `errno` set. */
bool pc_file_list(struct pc_arena *arena, const char *path, pc_name_vec *out);
