// Writes gzip as one member, since browsers read no second.
//
// The member is made of pieces that are compressed independently, on other threads if there may be any. Where
// a piece ends follows from the data alone, so the bytes are the same either way.
#pragma once

#include "core/base/buffer.h"

struct pc_gzip_writer;

struct pc_gzip_writer *pc_gzip_writer_create(struct pc_context *ctx,
                                             void (*emit)(void *user, struct pc_bytes bytes), void *user);
void pc_gzip_write(struct pc_gzip_writer *writer, struct pc_bytes bytes);
/** Ends the current piece, and emits all. */
void pc_gzip_flush(struct pc_gzip_writer *writer);
void pc_gzip_finish(struct pc_gzip_writer *writer);
void pc_gzip_writer_destroy(struct pc_gzip_writer *writer);

/** For a caller that makes pieces on several threads. It must not move. */
struct pc_gzip_piece {
    struct pc_arena arena;
    struct pc_buffer plain; // The caller fills it, with less than 2 GiB.
    struct pc_buffer packed;
    uint32_t crc;
    struct pc_compressor *compressor;
};

void pc_gzip_piece_init(struct pc_gzip_piece *piece, struct pc_context *ctx);
void pc_gzip_piece_deinit(struct pc_gzip_piece *piece);
void pc_gzip_piece_compress(struct pc_gzip_piece *piece);
/** Emits a compressed piece and empties it. The writer has been flushed. */
void pc_gzip_write_piece(struct pc_gzip_writer *writer, struct pc_gzip_piece *piece);
