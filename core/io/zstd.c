#include "core/io/zstd.h"

#include "core/base/sanitizer.h"

#define ZSTD_STATIC_LINKING_ONLY // For the constructors that take an allocator.
#include <zstd.h>

struct pc_zstd_reader {
    ZSTD_DCtx *stream;
    bool at_frame_end;
};

struct pc_zstd_writer {
    ZSTD_CCtx *stream;
};

static void *allocate(void *arena, size_t size) {
    return pc_arena_resize(arena, NULL, size, 1);
}

static void release(void *arena, void *block) {
    pc_arena_free(arena, block);
}

struct pc_zstd_reader *pc_zstd_reader_create(struct pc_arena *arena) {
    struct pc_zstd_reader *reader = PC_NEW(arena, struct pc_zstd_reader);
    if (reader)
        reader->stream = ZSTD_createDCtx_advanced((ZSTD_customMem){allocate, release, arena});
    return reader && reader->stream ? reader : NULL;
}

size_t pc_zstd_read(struct pc_zstd_reader *reader, struct pc_bytes *input, uint8_t *out, size_t capacity,
                    const char **error) {
    ZSTD_inBuffer from = {input->data, input->size, 0};
    ZSTD_outBuffer to = {out, capacity, 0};
    size_t result = ZSTD_decompressStream(reader->stream, &to, &from);
    if (ZSTD_isError(result))
        *error = ZSTD_getErrorName(result);
    if (from.pos || to.pos)
        reader->at_frame_end = result == 0;
    *input = pc_bytes_after(*input, from.pos);
    PC_WRITTEN_BY_LIBRARY(out, to.pos);
    return to.pos;
}

bool pc_zstd_at_frame_end(const struct pc_zstd_reader *reader) {
    return reader->at_frame_end;
}

void pc_zstd_reader_reset(struct pc_zstd_reader *reader) {
    ZSTD_DCtx_reset(reader->stream, ZSTD_reset_session_only);
}

struct pc_zstd_writer *pc_zstd_writer_create(struct pc_arena *arena) {
    struct pc_zstd_writer *writer = PC_NEW(arena, struct pc_zstd_writer);
    if (writer)
        writer->stream = ZSTD_createCCtx_advanced((ZSTD_customMem){allocate, release, arena});
    if (!writer || !writer->stream)
        return NULL;
    ZSTD_CCtx_setParameter(writer->stream, ZSTD_c_compressionLevel, 1);
    return writer;
}

bool pc_zstd_write(struct pc_zstd_writer *writer, struct pc_bytes input, bool end_frame,
                   struct pc_buffer *out) {
    ZSTD_inBuffer from = {input.data, input.size, 0};
    for (size_t pending = 1; pending;) {
        ZSTD_outBuffer to = {pc_buffer_reserve(out, ZSTD_CStreamOutSize()), ZSTD_CStreamOutSize(), 0};
        if (!to.dst)
            return false;
        pending = ZSTD_compressStream2(writer->stream, &to, &from, end_frame ? ZSTD_e_end : ZSTD_e_flush);
        if (ZSTD_isError(pending))
            return pc_fail(out->arena->ctx, PC_E_NOMEM, "zstd: %s", ZSTD_getErrorName(pending));
        PC_WRITTEN_BY_LIBRARY(to.dst, to.pos);
        out->size += to.pos;
    }
    return true;
}
