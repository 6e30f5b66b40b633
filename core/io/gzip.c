#include "core/io/gzip.h"

#include "core/base/pool.h"
#include "core/base/sanitizer.h"

#define ZLIB_CONST
#include <zlib.h>
#if PC_HAVE_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#endif

static void *allocate(void *arena, unsigned count, unsigned size) {
    return pc_arena_array(arena, count, size);
}

static void keep(void *arena, void *block) {
    (void)arena;
    (void)block;
}

/* ---- Reading ---- */

struct pc_gzip_reader {
    z_stream stream;
    bool at_member_end;
};

static struct pc_gzip_reader *create_reader(struct pc_arena *arena, int window_bits) {
    struct pc_gzip_reader *reader = PC_NEW(arena, struct pc_gzip_reader);
    if (!reader)
        return NULL;
    reader->stream = (z_stream){.zalloc = allocate, .zfree = keep, .opaque = arena};
    return inflateInit2(&reader->stream, window_bits) == Z_OK ? reader : NULL;
}

struct pc_gzip_reader *pc_gzip_reader_create(struct pc_arena *arena) {
    return create_reader(arena, 16 + MAX_WBITS);
}

struct pc_gzip_reader *pc_zlib_reader_create(struct pc_arena *arena) {
    return create_reader(arena, MAX_WBITS);
}

size_t pc_gzip_read(struct pc_gzip_reader *reader, struct pc_bytes *input, uint8_t *out, size_t capacity,
                    const char **error) {
    z_stream *stream = &reader->stream;
    if (reader->at_member_end) {
        while (input->size && input->data[0] == 0) // Padding, which gzip itself accepts.
            *input = pc_bytes_after(*input, 1);
        if (input->size == 0)
            return 0;
        inflateReset(stream);
    }
    stream->next_in = input->data;
    stream->avail_in = (unsigned)PC_MIN(input->size, INT32_MAX);
    stream->next_out = out;
    stream->avail_out = (unsigned)PC_MIN(capacity, INT32_MAX);
    int result = inflate(stream, Z_NO_FLUSH);
    reader->at_member_end = result == Z_STREAM_END;
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        *error = stream->msg ? stream->msg : "bad data";
    *input = pc_bytes_after(*input, (size_t)(stream->next_in - input->data));
    PC_WRITTEN_BY_LIBRARY(out, (size_t)(stream->next_out - out));
    return (size_t)(stream->next_out - out);
}

bool pc_gzip_at_member_end(const struct pc_gzip_reader *reader) {
    return reader->at_member_end;
}

static bool has_magic(struct pc_bytes head) {
    return pc_bytes_starts(head, "\x1f\x8b\x08");
}

static void *create(struct pc_arena *arena) {
    return pc_gzip_reader_create(arena);
}

static size_t read_some(void *reader, struct pc_bytes *input, uint8_t *out, size_t capacity,
                        const char **error) {
    return pc_gzip_read(reader, input, out, capacity, error);
}

static bool at_part_end(const void *reader) {
    return pc_gzip_at_member_end(reader);
}

/** A member ends with its unpacked size. If the file ends with a number near the size that came out, it is
 * whole, and the decoder took that end for data. The last bytes of a file that was cut are all but random. */
static bool may_have_gone_astray(const void *reader, uint64_t unpacked_bytes, uint32_t last_word) {
    enum { LEAST_MARGIN_BYTES = 256 << 10, MOST_MARGIN_BYTES = 2 << 20 };
    (void)reader;
    const uint32_t margin = (uint32_t)PC_MIN(PC_MAX(unpacked_bytes, LEAST_MARGIN_BYTES), MOST_MARGIN_BYTES);
    const uint32_t after_flush = 0xffff0000; // How the file ends when a writer that flushes is killed.
    const uint64_t least = unpacked_bytes - PC_MIN(unpacked_bytes, margin);
    return last_word != 0 && last_word != after_flush &&
           (uint32_t)(last_word - least) <= unpacked_bytes + margin - least;
}

const struct pc_codec pc_gzip_codec = {.name = "gzip",
                                       .has_magic = has_magic,
                                       .create = create,
                                       .read = read_some,
                                       .at_part_end = at_part_end,
                                       .may_have_gone_astray = may_have_gone_astray};

bool pc_zlib_unpack(struct pc_context *ctx, struct pc_bytes packed, uint8_t *out, size_t size) {
    if ((uint64_t)packed.size >> 32 || (uint64_t)size >> 32)
        return false;
    struct pc_arena scratch = {.ctx = ctx};
    z_stream stream = {.next_in = packed.data,
                       .avail_in = (unsigned)packed.size,
                       .avail_out = (unsigned)size,
                       .zalloc = allocate,
                       .zfree = keep,
                       .opaque = &scratch};
    stream.next_out = out;
    bool done = inflateInit(&stream) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    PC_WRITTEN_BY_LIBRARY(out, size);
    pc_arena_release(&scratch);
    return done && stream.avail_out == 0;
}

/* ---- Writing ---- */

enum { PIECE_BYTES = 256 << 10, MOST_PIECES = 16 };

/** Everything that its task needs is allocated beforehand, since arenas are for one thread. */
struct piece {
    struct pc_task task;
    struct pc_buffer plain, packed;
    uint32_t crc;
    bool started, failed;
#if PC_HAVE_ISAL
    struct isal_zstream *stream;
    uint8_t *level_buffer;
#else
    z_stream *stream;
#endif
};

struct pc_gzip_writer {
    struct pc_arena arena;
    void (*emit)(void *user, struct pc_bytes bytes);
    void *user;
    struct piece pieces[MOST_PIECES]; // A ring; `current` is being filled, and the next is the oldest.
    size_t piece_count, current;
    uint32_t crc, size;
};

#if PC_HAVE_ISAL
static bool prepare_compressor(struct pc_arena *arena, struct piece *piece) {
    piece->stream = pc_arena_resize(arena, NULL, 1, sizeof *piece->stream);
    piece->level_buffer = pc_arena_resize(arena, NULL, ISAL_DEF_LVL1_DEFAULT, 1);
    return piece->stream && piece->level_buffer;
}

/** Without history, isa-l 2.30 lets the address of its state into the first hash, and its output varies from
 * run to run. So the first bytes are stored as they are, and given to it as history. */
static void compress_piece(void *argument) {
    enum { HISTORY_BYTES = 16, STORED_HEADER_BYTES = 5 };
    struct piece *piece = argument;
    uint16_t stored = (uint16_t)PC_MIN(piece->plain.size, HISTORY_BYTES);
    uint8_t *out = piece->packed.data;
    out[0] = 0;
    pc_store_le16(out + 1, stored);
    pc_store_le16(out + 3, (uint16_t)~stored);
    memcpy(out + STORED_HEADER_BYTES, piece->plain.data, stored);

    struct isal_zstream *stream = piece->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = piece->level_buffer;
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->flush = SYNC_FLUSH;
    stream->next_in = piece->plain.data + stored;
    stream->avail_in = (uint32_t)piece->plain.size - stored;
    stream->next_out = out + STORED_HEADER_BYTES + stored;
    stream->avail_out = (uint32_t)piece->packed.capacity - STORED_HEADER_BYTES - stored;
    piece->failed =
        stream->avail_in && (isal_deflate_set_dict(stream, piece->plain.data, stored) != COMP_OK ||
                             isal_deflate(stream) != COMP_OK || stream->avail_in || stream->avail_out == 0);
    piece->packed.size = piece->packed.capacity - stream->avail_out;
    piece->crc = crc32_gzip_refl(0, piece->plain.data, piece->plain.size);
}
#else
static bool prepare_compressor(struct pc_arena *arena, struct piece *piece) {
    piece->stream = PC_NEW(arena, z_stream);
    if (!piece->stream)
        return false;
    *piece->stream = (z_stream){.zalloc = allocate, .zfree = keep, .opaque = arena};
    return deflateInit2(piece->stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK;
}

static void compress_piece(void *argument) {
    struct piece *piece = argument;
    z_stream *stream = piece->stream;
    deflateReset(stream);
    stream->next_in = piece->plain.data;
    stream->avail_in = (unsigned)piece->plain.size;
    stream->next_out = piece->packed.data;
    stream->avail_out = (unsigned)piece->packed.capacity;
    piece->failed = deflate(stream, Z_SYNC_FLUSH) != Z_OK || stream->avail_out == 0;
    piece->packed.size = piece->packed.capacity - stream->avail_out;
    piece->crc = (uint32_t)crc32(0, piece->plain.data, (unsigned)piece->plain.size);
}
#endif

struct pc_gzip_writer *pc_gzip_writer_create(struct pc_context *ctx, void (*emit)(void *, struct pc_bytes),
                                             void *user) {
    struct pc_gzip_writer *writer = pc_arena_create(ctx, sizeof *writer);
    if (!writer)
        return NULL;
    writer->emit = emit;
    writer->user = user;
    writer->piece_count = ctx->pool ? PC_MIN(pc_pool_workers(ctx->pool) + 2, MOST_PIECES) : 1;
    for (size_t i = 0; i < writer->piece_count; i++)
        writer->pieces[i].plain.arena = writer->pieces[i].packed.arena = &writer->arena;
    static const uint8_t header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xff};
    emit(user, pc_bytes_of(header, sizeof header));
    return writer;
}

void pc_gzip_writer_destroy(struct pc_gzip_writer *writer) {
    for (size_t i = 0; writer && i < writer->piece_count; i++)
        pc_task_wait(&writer->pieces[i].task);
    pc_arena_destroy(writer);
}

static void emit_piece(struct pc_gzip_writer *writer, struct piece *piece) {
    if (piece->started) {
        pc_task_wait(&piece->task);
        if (piece->failed)
            pc_fail(writer->arena.ctx, PC_E_IO, "gzip failed");
        PC_WRITTEN_BY_LIBRARY(piece->packed.data, piece->packed.size);
        writer->emit(writer->user, pc_buffer_view(&piece->packed));
        writer->crc = (uint32_t)crc32_combine(writer->crc, piece->crc, (z_off_t)piece->plain.size);
        writer->size += (uint32_t)piece->plain.size;
    }
    piece->started = false;
    piece->plain.size = piece->packed.size = 0;
}

/** Starts on the current piece, and makes the next one free. */
static void turn(struct pc_gzip_writer *writer, bool last) {
    struct piece *piece = &writer->pieces[writer->current];
    piece->started = piece->plain.size && pc_ok(writer->arena.ctx) &&
                     (piece->stream || prepare_compressor(&writer->arena, piece)) &&
                     pc_buffer_reserve(&piece->packed, piece->plain.size + piece->plain.size / 8 + 1024);
    if (piece->started && last)
        compress_piece(piece);
    else if (piece->started)
        pc_task_start(writer->arena.ctx->pool, &piece->task, compress_piece, piece);
    writer->current = (writer->current + 1) % writer->piece_count;
    emit_piece(writer, &writer->pieces[writer->current]);
}

void pc_gzip_write(struct pc_gzip_writer *writer, struct pc_bytes bytes) {
    while (bytes.size && pc_ok(writer->arena.ctx)) {
        struct pc_buffer *plain = &writer->pieces[writer->current].plain;
        size_t taken = PC_MIN(bytes.size, PIECE_BYTES - plain->size);
        pc_buffer_add(plain, bytes.data, taken);
        bytes = pc_bytes_after(bytes, taken);
        if (plain->size == PIECE_BYTES)
            turn(writer, false);
    }
}

void pc_gzip_finish(struct pc_gzip_writer *writer) {
    for (size_t i = 0; i < writer->piece_count; i++)
        turn(writer, true);
    uint8_t trailer[10] = {0x03, 0x00}; // An empty last block.
    pc_store_le32(trailer + 2, writer->crc);
    pc_store_le32(trailer + 6, writer->size);
    writer->emit(writer->user, pc_bytes_of(trailer, sizeof trailer));
}
