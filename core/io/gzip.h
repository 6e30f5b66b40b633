// gzip and zlib streams whose memory is within the budget.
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

/** Writes one member, since browsers read no second. Its pieces are compressed independently, on other
 *  threads if there may be any, and the bytes are the same either way. */
struct pc_gzip_writer;

struct pc_gzip_writer *pc_gzip_writer_create(struct pc_context *ctx,
                                             void (*emit)(void *user, struct pc_bytes bytes), void *user);
void pc_gzip_write(struct pc_gzip_writer *writer, struct pc_bytes bytes);
void pc_gzip_finish(struct pc_gzip_writer *writer);
void pc_gzip_writer_destroy(struct pc_gzip_writer *writer);
