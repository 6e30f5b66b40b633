// zstd streams whose memory is within the budget and goes with the arena; they need no destroying.
#pragma once

#include "core/base/buffer.h"
#include "core/io/codec.h"

extern const struct pc_codec pc_zstd_codec;
/** The error for a frame that may be sound, but refers further back than the budget allows to keep. */
extern const char pc_zstd_window_too_large[];
extern const char pc_zstd_wrong_checksum[];

struct pc_zstd_reader;
struct pc_zstd_writer;

struct pc_zstd_reader *pc_zstd_reader_create(struct pc_arena *arena);
/** Unpacks from the front of `input` into `out`, which gets at most `capacity` bytes, and returns how
 *  many. Frames may follow each other, and the last need not end. Sets `*error` for bad data. */
size_t pc_zstd_read(struct pc_zstd_reader *reader, struct pc_bytes *input, uint8_t *out, size_t capacity,
                    const char **error);
/** Whether what was read so far ends with a whole frame. */
bool pc_zstd_at_frame_end(const struct pc_zstd_reader *reader);
/** What zstd asks for next: the rest of a block, with the header after it. 0 between frames. */
size_t pc_zstd_wanted_bytes(const struct pc_zstd_reader *reader);
/** Whether it ends with a whole block, as a stream that was flushed does. */
bool pc_zstd_at_block_end(const struct pc_zstd_reader *reader);

/** Forgets an error, so that the next input can begin a frame. */
void pc_zstd_reader_reset(struct pc_zstd_reader *reader);

struct pc_zstd_writer *pc_zstd_writer_create(struct pc_arena *arena);
/** Appends `input`, compressed and flushed, to `out`; `end_frame` also closes the frame. */
bool pc_zstd_write(struct pc_zstd_writer *writer, struct pc_bytes input, bool end_frame,
                   struct pc_buffer *out);
