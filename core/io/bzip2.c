#include "core/io/bzip2.h"

#if PC_HAVE_BZIP2
#include "core/base/sanitizer.h"

#include <bzlib.h>

struct decoder {
    bz_stream stream;
    bool at_stream_end;
};

static void *allocate(void *arena, int count, int size) {
    return pc_arena_resize(arena, NULL, (size_t)count, (size_t)size);
}

static void release(void *arena, void *block) {
    pc_arena_free(arena, block);
}

static bool has_magic(struct pc_bytes head) {
    return pc_bytes_starts(head, "BZh") && pc_bytes_starts(pc_bytes_after(head, 4), "1AY&SY");
}

static void *create(struct pc_arena *arena) {
    struct decoder *decoder = PC_NEW(arena, struct decoder);
    if (!decoder)
        return NULL;
    decoder->stream = (bz_stream){.bzalloc = allocate, .bzfree = release, .opaque = arena};
    return BZ2_bzDecompressInit(&decoder->stream, 0, 0) == BZ_OK ? decoder : NULL;
}

static size_t read_some(void *state, struct pc_bytes *input, uint8_t *out, size_t capacity,
                        const char **error) {
    struct decoder *decoder = state;
    bz_stream *stream = &decoder->stream;
    if (decoder->at_stream_end && input->size == 0)
        return 0;
    int result = BZ_OK;
    if (decoder->at_stream_end) { // Parallel compressors write one stream after another.
        BZ2_bzDecompressEnd(stream);
        result = BZ2_bzDecompressInit(stream, 0, 0);
    }
    const unsigned given = (unsigned)PC_MIN(input->size, INT32_MAX),
                   room = (unsigned)PC_MIN(capacity, INT32_MAX);
    memcpy(&stream->next_in, &input->data, sizeof stream->next_in); // Its type lacks `const`.
    stream->avail_in = given;
    stream->next_out = (char *)out;
    stream->avail_out = room;
    if (result == BZ_OK)
        result = BZ2_bzDecompress(stream);
    decoder->at_stream_end = result == BZ_STREAM_END;
    if (result < BZ_OK)
        *error = "bad data";
    *input = pc_bytes_after(*input, given - stream->avail_in);
    PC_WRITTEN_BY_LIBRARY(out, room - stream->avail_out);
    return room - stream->avail_out;
}

static bool at_part_end(const void *state) {
    return ((const struct decoder *)state)->at_stream_end;
}

/** Each block has a checksum of its own, and nothing comes out of a block before all of it has been read. */
static bool may_have_gone_astray(const void *state, uint64_t unpacked_bytes, uint32_t last_word) {
    (void)state, (void)unpacked_bytes, (void)last_word;
    return false;
}

const struct pc_codec pc_bzip2_codec = {.name = "bzip2",
                                        .has_magic = has_magic,
                                        .create = create,
                                        .read = read_some,
                                        .at_part_end = at_part_end,
                                        .may_have_gone_astray = may_have_gone_astray};
#endif
