#include "core/io/zstd.h"

#include "core/base/sanitizer.h"

#include <zstd.h>
#include <zstd_errors.h>

const char pc_zstd_window_too_large[] =
    "the window of a zstd frame needs more memory; --max-memory raises the limit";

const char pc_zstd_wrong_checksum[] = "its checksum is wrong";

/** zstd's stable interface takes no allocator. So what it has allocated is charged to the arena afterwards.
 */
static bool charge_growth(struct pc_arena *arena, size_t *charged_bytes, size_t bytes) {
    size_t growth = bytes - PC_MIN(bytes, *charged_bytes);
    *charged_bytes += growth;
    return growth == 0 || pc_arena_charge(arena, growth);
}

static bool own(struct pc_arena *arena, void *stream, void (*end)(void *stream)) {
    return stream ? pc_arena_own(arena, stream, end) : pc_fail(arena->ctx, PC_E_NOMEM, "out of memory");
}

/* ---- Reading ---- */

struct pc_zstd_reader {
    struct pc_arena *arena;
    ZSTD_DCtx *stream;
    size_t charged_bytes;
    bool at_frame_end;
    size_t wanted_bytes;
};

static void end_reader(void *stream) {
    ZSTD_freeDCtx(stream);
}

/** A frame's window is allocated before it can be charged, so one that cannot fit is refused beforehand. */
static void limit_window(struct pc_zstd_reader *reader) {
    const ZSTD_bounds bounds = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax);
    const uint64_t left = pc_budget_left(reader->arena->ctx);
    int log = bounds.upperBound;
    while (log > bounds.lowerBound && UINT64_C(1) << log > left)
        log--;
    ZSTD_DCtx_setParameter(reader->stream, ZSTD_d_windowLogMax, log);
}

struct pc_zstd_reader *pc_zstd_reader_create(struct pc_arena *arena) {
    struct pc_zstd_reader *reader = PC_NEW(arena, struct pc_zstd_reader);
    if (!reader)
        return NULL;
    *reader = (struct pc_zstd_reader){.arena = arena, .stream = ZSTD_createDCtx()};
    if (!own(arena, reader->stream, end_reader))
        return NULL;
    limit_window(reader);
    return reader;
}

size_t pc_zstd_read(struct pc_zstd_reader *reader, struct pc_bytes *input, uint8_t *out, size_t capacity,
                    const char **error) {
    ZSTD_inBuffer from = {.src = input->data, .size = input->size};
    ZSTD_outBuffer to = {.dst = out, .size = capacity};
    size_t result = ZSTD_decompressStream(reader->stream, &to, &from);
    const ZSTD_ErrorCode code = ZSTD_getErrorCode(result);
    if (code == ZSTD_error_memory_allocation)
        pc_fail(reader->arena->ctx, PC_E_NOMEM, "out of memory");
    if (code != ZSTD_error_no_error)
        *error = code == ZSTD_error_frameParameter_windowTooLarge ? pc_zstd_window_too_large
                 : code == ZSTD_error_checksum_wrong              ? pc_zstd_wrong_checksum
                                                                  : ZSTD_getErrorName(result);
    if (from.pos || to.pos || *error) {
        reader->at_frame_end = result == 0;
        reader->wanted_bytes = result;
    }
    *input = pc_bytes_after(*input, from.pos);
    PC_WRITTEN_BY_LIBRARY(out, to.pos);
    charge_growth(reader->arena, &reader->charged_bytes, ZSTD_sizeof_DCtx(reader->stream));
    return to.pos;
}

bool pc_zstd_at_frame_end(const struct pc_zstd_reader *reader) {
    return reader->at_frame_end;
}

size_t pc_zstd_wanted_bytes(const struct pc_zstd_reader *reader) {
    return reader->wanted_bytes;
}

bool pc_zstd_at_block_end(const struct pc_zstd_reader *reader) {
    enum { BLOCK_HEADER_BYTES = 3 };
    return reader->wanted_bytes == 0 || reader->wanted_bytes == BLOCK_HEADER_BYTES;
}

void pc_zstd_reader_reset(struct pc_zstd_reader *reader) {
    reader->wanted_bytes = 0;
    ZSTD_DCtx_reset(reader->stream, ZSTD_reset_session_only);
}

/* ---- Writing ---- */

struct pc_zstd_writer {
    struct pc_arena *arena;
    ZSTD_CCtx *stream;
    size_t charged_bytes;
};

static void end_writer(void *stream) {
    ZSTD_freeCCtx(stream);
}

struct pc_zstd_writer *pc_zstd_writer_create(struct pc_arena *arena) {
    struct pc_zstd_writer *writer = PC_NEW(arena, struct pc_zstd_writer);
    if (!writer)
        return NULL;
    *writer = (struct pc_zstd_writer){.arena = arena, .stream = ZSTD_createCCtx()};
    if (!own(arena, writer->stream, end_writer))
        return NULL;
    ZSTD_CCtx_setParameter(writer->stream, ZSTD_c_compressionLevel, 1);
    return writer;
}

bool pc_zstd_write(struct pc_zstd_writer *writer, struct pc_bytes input, bool end_frame,
                   struct pc_buffer *out) {
    ZSTD_inBuffer from = {.src = input.data, .size = input.size};
    for (size_t pending = 1; pending;) {
        ZSTD_outBuffer to = {.dst = pc_buffer_reserve(out, ZSTD_CStreamOutSize()),
                             .size = ZSTD_CStreamOutSize()};
        if (!to.dst)
            return false;
        pending = ZSTD_compressStream2(writer->stream, &to, &from, end_frame ? ZSTD_e_end : ZSTD_e_flush);
        if (ZSTD_isError(pending))
            return pc_fail(out->arena->ctx, PC_E_NOMEM, "zstd: %s", ZSTD_getErrorName(pending));
        PC_WRITTEN_BY_LIBRARY(to.dst, to.pos);
        out->size += to.pos;
    }
    return charge_growth(writer->arena, &writer->charged_bytes, ZSTD_sizeof_CCtx(writer->stream));
}
