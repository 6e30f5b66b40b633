// Where a binary's bytes are: in memory, or in a range of a file. A file is opened for each read, so
// thousands of binaries hold no descriptor, and one that has changed since it was found reads as damaged.
#pragma once

#include "core/base/buffer.h"

/** What tells one file, and one version of it, from another. */
struct pc_file_identity {
    uint64_t device, inode, size, modified_ns;
};

struct pc_byte_range {
    const uint8_t *memory; // Unless `path` is set.
    const char *path;
    struct pc_file_identity identity;
    uint64_t offset, size;
};

static inline struct pc_byte_range pc_byte_range_of(struct pc_bytes bytes) {
    return (struct pc_byte_range){.memory = bytes.data, .size = bytes.size};
}

/** All of a regular file. Borrows `path`. False with `errno` set. */
bool pc_byte_range_of_file(struct pc_context *ctx, const char *path, struct pc_byte_range *out);
/** False unless the whole range is inside. */
bool pc_byte_range_part(const struct pc_byte_range *range, uint64_t offset, uint64_t size,
                        struct pc_byte_range *out);

/** Reads exactly that range. Does not fail the context. */
bool pc_byte_range_read(struct pc_context *ctx, const struct pc_byte_range *range, uint64_t offset,
                        void *data, size_t size);
/** The range, as a view of the memory or a copy in `arena`. Empty if it is not all there, or is more than
 *  pc_symbols_can_afford(). */
struct pc_bytes pc_byte_range_load(struct pc_arena *arena, const struct pc_byte_range *range, uint64_t offset,
                                   uint64_t size);

/** Whether one piece of a binary may take that much: half of what is left of the budget. A huge binary
 *  then costs its own names and not the job, whose report tells of it. */
bool pc_symbols_can_afford(struct pc_context *ctx, uint64_t size);
/** Likewise for the limit on unpacked size. */
bool pc_symbols_may_unpack(struct pc_context *ctx, uint64_t size);
/** A block that is not zeroed. NULL for a count of 0, and, without failing, if it cannot be afforded. */
void *pc_symbols_allocate(struct pc_arena *arena, uint64_t count, size_t item_bytes);
