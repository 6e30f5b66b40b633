#include "core/io/gzip_writer.h"

#include "core/base/pool.h"
#include "core/base/sanitizer.h"
#include "core/io/gzip.h"

#define ZLIB_CONST
#include <zlib.h>
#if PC_HAVE_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#endif

/* ---- One piece ---- */

#if PC_HAVE_ISAL
struct pc_compressor {
    struct isal_zstream stream;
    uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
};

static struct pc_compressor *create_compressor(struct pc_arena *arena) {
    return pc_arena_resize(arena, NULL, 1, sizeof(struct pc_compressor));
}

/** Without history, isa-l 2.30 lets the address of its state into the first hash, and its output varies from
 * run to run. So the first bytes are stored as they are, and given to it as history. */
static bool compress_plain(struct pc_gzip_piece *piece) {
    enum { HISTORY_BYTES = 16, STORED_HEADER_BYTES = 5 };
    uint16_t stored = (uint16_t)PC_MIN(piece->plain.size, HISTORY_BYTES);
    uint8_t *out = piece->packed.data;
    out[0] = 0;
    pc_store_le16(out + 1, stored);
    pc_store_le16(out + 3, (uint16_t)~stored);
    memcpy(out + STORED_HEADER_BYTES, piece->plain.data, stored);

    struct isal_zstream *stream = &piece->compressor->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = piece->compressor->level_buffer;
    stream->level_buf_size = sizeof piece->compressor->level_buffer;
    stream->flush = SYNC_FLUSH;
    stream->next_in = piece->plain.data + stored;
    stream->avail_in = (uint32_t)piece->plain.size - stored;
    stream->next_out = out + STORED_HEADER_BYTES + stored;
    stream->avail_out = (uint32_t)piece->packed.capacity - STORED_HEADER_BYTES - stored;
    const bool failed =
        stream->avail_in && (isal_deflate_set_dict(stream, piece->plain.data, stored) != COMP_OK ||
                             isal_deflate(stream) != COMP_OK || stream->avail_in || stream->avail_out == 0);
    piece->packed.size = piece->packed.capacity - stream->avail_out;
    piece->crc = crc32_gzip_refl(0, piece->plain.data, piece->plain.size);
    return !failed;
}
#else
struct pc_compressor {
    z_stream stream;
};

static struct pc_compressor *create_compressor(struct pc_arena *arena) {
    struct pc_compressor *compressor = PC_NEW(arena, struct pc_compressor);
    if (!compressor)
        return NULL;
    compressor->stream = (z_stream){.zalloc = pc_zlib_allocate, .zfree = pc_zlib_keep, .opaque = arena};
    return deflateInit2(&compressor->stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK
               ? compressor
               : NULL;
}

static bool compress_plain(struct pc_gzip_piece *piece) {
    z_stream *stream = &piece->compressor->stream;
    deflateReset(stream);
    stream->next_in = piece->plain.data;
    stream->avail_in = (unsigned)piece->plain.size;
    stream->next_out = piece->packed.data;
    stream->avail_out = (unsigned)piece->packed.capacity;
    const bool failed = deflate(stream, Z_SYNC_FLUSH) != Z_OK || stream->avail_out == 0;
    piece->packed.size = piece->packed.capacity - stream->avail_out;
    piece->crc = (uint32_t)crc32(0, piece->plain.data, (unsigned)piece->plain.size);
    return !failed;
}
#endif

void pc_gzip_piece_init(struct pc_gzip_piece *piece, struct pc_context *ctx) {
    *piece =
        (struct pc_gzip_piece){.arena.ctx = ctx, .plain.arena = &piece->arena, .packed.arena = &piece->arena};
}

void pc_gzip_piece_deinit(struct pc_gzip_piece *piece) {
    pc_arena_release(&piece->arena);
}

void pc_gzip_piece_compress(struct pc_gzip_piece *piece) {
    const size_t size = piece->plain.size;
    if (size == 0 || !pc_ok(piece->arena.ctx))
        return;
    piece->compressor = piece->compressor ? piece->compressor : create_compressor(&piece->arena);
    if (size > INT32_MAX || !piece->compressor ||
        !pc_buffer_reserve(&piece->packed, size + size / 8 + 1024) || !compress_plain(piece))
        pc_fail(piece->arena.ctx, PC_E_IO, "gzip failed");
    PC_WRITTEN_BY_LIBRARY(piece->packed.data, piece->packed.size);
}

/* ---- The member ---- */

enum { PIECE_BYTES = 256 << 10, MOST_PIECES = 16 };

struct pc_gzip_writer {
    struct pc_arena arena;
    void (*emit)(void *user, struct pc_bytes bytes);
    void *user;
    struct pc_gzip_piece
        pieces[MOST_PIECES]; // A ring; `current` is being filled, and the next is the oldest.
    struct pc_task tasks[MOST_PIECES];
    size_t piece_count, current;
    uint32_t crc, size;
};

struct pc_gzip_writer *pc_gzip_writer_create(struct pc_context *ctx, void (*emit)(void *, struct pc_bytes),
                                             void *user) {
    struct pc_gzip_writer *writer = pc_arena_create(ctx, sizeof *writer);
    if (!writer)
        return NULL;
    writer->emit = emit;
    writer->user = user;
    writer->piece_count = ctx->pool ? PC_MIN(pc_pool_workers(ctx->pool) + 2, MOST_PIECES) : 1;
    for (size_t i = 0; i < writer->piece_count; i++)
        pc_gzip_piece_init(&writer->pieces[i], ctx);
    static const uint8_t header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xff};
    emit(user, pc_bytes_of(header, sizeof header));
    return writer;
}

void pc_gzip_writer_destroy(struct pc_gzip_writer *writer) {
    for (size_t i = 0; writer && i < writer->piece_count; i++) {
        pc_task_wait(&writer->tasks[i]);
        pc_gzip_piece_deinit(&writer->pieces[i]);
    }
    pc_arena_destroy(writer);
}

void pc_gzip_write_piece(struct pc_gzip_writer *writer, struct pc_gzip_piece *piece) {
    if (piece->plain.size && pc_ok(writer->arena.ctx)) {
        writer->emit(writer->user, pc_buffer_view(&piece->packed));
        writer->crc = (uint32_t)crc32_combine(writer->crc, piece->crc, (z_off_t)piece->plain.size);
        writer->size += (uint32_t)piece->plain.size;
    }
    piece->plain.size = piece->packed.size = 0;
}

static void compress_piece(void *piece) {
    pc_gzip_piece_compress(piece);
}

/** Starts on the current piece, and makes the next one free. */
static void turn(struct pc_gzip_writer *writer, struct pc_pool *pool) {
    pc_task_start(pool, &writer->tasks[writer->current], compress_piece, &writer->pieces[writer->current]);
    writer->current = (writer->current + 1) % writer->piece_count;
    pc_task_wait(&writer->tasks[writer->current]);
    pc_gzip_write_piece(writer, &writer->pieces[writer->current]);
}

void pc_gzip_write(struct pc_gzip_writer *writer, struct pc_bytes bytes) {
    while (bytes.size && pc_ok(writer->arena.ctx)) {
        struct pc_buffer *plain = &writer->pieces[writer->current].plain;
        size_t taken = PC_MIN(bytes.size, PIECE_BYTES - plain->size);
        pc_buffer_add(plain, bytes.data, taken);
        bytes = pc_bytes_after(bytes, taken);
        if (plain->size == PIECE_BYTES)
            turn(writer, writer->arena.ctx->pool);
    }
}

void pc_gzip_flush(struct pc_gzip_writer *writer) {
    for (size_t i = 0; i < writer->piece_count; i++)
        turn(writer, NULL);
}

void pc_gzip_finish(struct pc_gzip_writer *writer) {
    pc_gzip_flush(writer);
    uint8_t trailer[10] = {0x03, 0x00}; // An empty last block.
    pc_store_le32(trailer + 2, writer->crc);
    pc_store_le32(trailer + 6, writer->size);
    writer->emit(writer->user, pc_bytes_of(trailer, sizeof trailer));
}
