// Where a binary's bytes are: in memory, in a part of a file, or in the scratch file that archives are
// unpacked to.
//
// A file is opened anew for each read, so thousands of binaries hold no descriptor. Each read checks that it
// is still the version of the file that was found, so that no name is pieced together from two builds.
#pragma once

#include "core/base/buffer.h"
#include "core/io/source.h"

/** What tells one file, and one version of it, from another. */
struct pc_file_identity {
    uint64_t device, inode, size, modified_ns;
    uint64_t changed_ns; // `cp -p` can restore all the others, but not this.
};

struct pc_file_identity pc_file_identity_of(const struct pc_os_status *status);
/** Whether the file was written so recently that it could be written again within one tick of the file
 *  system's clock, and keep its identity. What is read from such a file must not be kept for later jobs. */
bool pc_file_is_unsettled(const struct pc_file_identity *identity);

struct pc_byte_range {
    const uint8_t *memory; // Unless `path` is set.
    const char *path;      // For an unpacked entry of an archive, it only serves in messages.
    struct pc_file_identity identity;
    uint64_t offset, size;
    bool has_other_names; // Hard links.
    bool is_unpacked;
    int scratch_fd; // If `is_unpacked`; borrowed.
};

static inline struct pc_byte_range pc_byte_range_of(struct pc_bytes bytes) {
    return (struct pc_byte_range){.memory = bytes.data, .size = bytes.size};
}

/** After `path` could not be opened: fails the context if `errno` says that the process is short of
 * descriptors or memory. That says nothing about the file, so it must not pass for "not found". */
void pc_fail_if_exhausted(struct pc_context *ctx, const char *path);
/** All of a regular file. Borrows `path`. False with `errno` set; see pc_fail_if_exhausted(). */
bool pc_byte_range_of_file(struct pc_context *ctx, const char *path, struct pc_byte_range *out);
/** Appends a small file of unknown size, as those in /proc are. False likewise. */
bool pc_read_small_file(const char *path, struct pc_buffer *out);
/** False unless the whole part is inside the range. */
bool pc_byte_range_part(const struct pc_byte_range *range, uint64_t offset, uint64_t size,
                        struct pc_byte_range *out);
/** Appends bytes that are equal for two ranges of files just if they are the same part of the same version.
 */
void pc_byte_range_key(struct pc_buffer *key, const struct pc_byte_range *range);

/** Reads exactly that part. A file that has changed since it was found reads as damaged. */
bool pc_byte_range_read(struct pc_context *ctx, const struct pc_byte_range *range, uint64_t offset,
                        void *data, size_t size);
/** The part, as a view of the memory or a copy in `arena`. Empty if it is not all there, or if
 *  pc_symbols_can_afford() refuses it. */
struct pc_bytes pc_byte_range_load(struct pc_arena *arena, const struct pc_byte_range *range, uint64_t offset,
                                   uint64_t size);

/** A range as the input of a source, for files that are read from front to back. The file is opened only
 * once, and may grow meanwhile, as those of a running JIT compiler do. It must not move. */
struct pc_range_input {
    struct pc_input input;
    struct pc_byte_range rest;
    int fd;
};

/** Always succeeds: if the file cannot be opened, the first read fails. */
void pc_range_input_init(struct pc_range_input *reader, struct pc_context *ctx,
                         const struct pc_byte_range *range);
void pc_range_input_deinit(struct pc_range_input *reader);

/* ---- Going without ---- */

/** Whether one piece of a binary may take that much memory. If not, the context does not fail, but remembers
 *  that something was left out. A huge section then costs its own content, and not all the binary's names. */
bool pc_symbols_can_afford(struct pc_context *ctx, uint64_t size);
/** Likewise for the limit on unpacked size. */
bool pc_symbols_may_unpack(struct pc_context *ctx, uint64_t size);
/** A block that is not zeroed. NULL for a count of 0, and, without failing, if it cannot be afforded. */
void *pc_symbols_allocate(struct pc_arena *arena, uint64_t count, size_t item_bytes);
