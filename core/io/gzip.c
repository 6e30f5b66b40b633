#include "core/io/gzip.h"

#include "core/base/sanitizer.h"

#define ZLIB_CONST
#include <zlib.h>

void *pc_zlib_allocate(void *arena, unsigned count, unsigned size) {
    return pc_arena_array(arena, count, size);
}

void pc_zlib_keep(void *arena, void *block) {
    (void)arena;
    (void)block;
}

struct pc_gzip_reader {
    z_stream stream;
    bool at_member_end;
};

static struct pc_gzip_reader *create_reader(struct pc_arena *arena, int window_bits) {
    struct pc_gzip_reader *reader = PC_NEW(arena, struct pc_gzip_reader);
    if (!reader)
        return NULL;
    reader->stream = (z_stream){.zalloc = pc_zlib_allocate, .zfree = pc_zlib_keep, .opaque = arena};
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
                       .zalloc = pc_zlib_allocate,
                       .zfree = pc_zlib_keep,
                       .opaque = &scratch};
    stream.next_out = out;
    bool done = inflateInit(&stream) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    PC_WRITTEN_BY_LIBRARY(out, size);
    pc_arena_release(&scratch);
    return done && stream.avail_out == 0;
}
