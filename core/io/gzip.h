// Reads gzip and zlib streams, with memory that is within the budget.
#pragma once

#include "core/base/buffer.h"
#include "core/io/codec.h"

extern const struct pc_codec pc_gzip_codec;

/** Goes with its arena. */
struct pc_gzip_reader;

struct pc_gzip_reader *pc_gzip_reader_create(struct pc_arena *arena);
/** The same, for streams with zlib's header in place of gzip's. */
struct pc_gzip_reader *pc_zlib_reader_create(struct pc_arena *arena);
/** As pc_zstd_read. Members may follow each other. */
size_t pc_gzip_read(struct pc_gzip_reader *reader, struct pc_bytes *input, uint8_t *out, size_t capacity,
                    const char **error);
bool pc_gzip_at_member_end(const struct pc_gzip_reader *reader);

/** Unpacks a whole zlib stream. False unless it gives exactly `size` bytes. */
bool pc_zlib_unpack(struct pc_context *ctx, struct pc_bytes packed, uint8_t *out, size_t size);

/** zlib's `zalloc` and `zfree`, for an arena. */
void *pc_zlib_allocate(void *arena, unsigned count, unsigned size);
void pc_zlib_keep(void *arena, void *block);
