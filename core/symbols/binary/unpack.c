#include "core/symbols/binary/unpack.h"

#include "core/base/sanitizer.h"
#include "core/symbols/binary/byte_range.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#if PC_HAVE_LZMA
#include <lzma.h>
#endif

// In one call zstd needs no window, so a frame cannot ask for memory.
bool pc_unpack_zstd(struct pc_context *ctx, struct pc_bytes packed, uint8_t *out, size_t size) {
    struct pc_arena scratch = {.ctx = ctx};
    size_t state_bytes = ZSTD_estimateDCtxSize();
    void *state = pc_arena_array(&scratch, state_bytes, 1);
    ZSTD_DCtx *decoder = state ? ZSTD_initStaticDCtx(state, state_bytes) : NULL;
    bool done = decoder && ZSTD_decompressDCtx(decoder, out, size, packed.data, packed.size) == size;
    PC_WRITTEN_BY_LIBRARY(out, size);
    pc_arena_release(&scratch);
    return done;
}

#if PC_HAVE_LZMA
enum { XZ_STEP_BYTES = 64 << 10, XZ_MAX_RATIO = 200 };

static void *xz_allocate(void *arena, size_t count, size_t item_bytes) {
    return pc_symbols_allocate(arena, count, item_bytes);
}

static void xz_free(void *arena, void *block) {
    pc_arena_free(arena, block);
}

static bool xz_run(lzma_stream *stream, struct pc_buffer *out) {
    uint64_t most = XZ_STEP_BYTES + (uint64_t)stream->avail_in * XZ_MAX_RATIO;
    lzma_ret status = LZMA_OK;
    while (status == LZMA_OK && out->size < most && pc_symbols_may_unpack(out->arena->ctx, out->size) &&
           pc_symbols_can_afford(out->arena->ctx, 2 * out->size)) {
        stream->next_out = pc_buffer_reserve(out, XZ_STEP_BYTES);
        if (!stream->next_out)
            return false;
        PC_WRITTEN_BY_LIBRARY(stream->next_out, XZ_STEP_BYTES);
        stream->avail_out = XZ_STEP_BYTES;
        status = lzma_code(stream, LZMA_FINISH);
        out->size += XZ_STEP_BYTES - stream->avail_out;
    }
    return status == LZMA_STREAM_END;
}

struct pc_bytes pc_unpack_xz(struct pc_arena *arena, struct pc_bytes packed) {
    struct pc_arena scratch = {.ctx = arena->ctx};
    const lzma_allocator allocator = {.alloc = xz_allocate, .free = xz_free, .opaque = &scratch};
    lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size, .allocator = &allocator};
    struct pc_buffer out = {.arena = arena};
    bool done = lzma_stream_decoder(&stream, UINT64_MAX, 0) == LZMA_OK && xz_run(&stream, &out);
    lzma_end(&stream);
    pc_arena_release(&scratch);
    if (done)
        return pc_buffer_view(&out);
    pc_arena_free(arena, out.data);
    return pc_bytes_str("");
}
#else
struct pc_bytes pc_unpack_xz(struct pc_arena *arena, struct pc_bytes packed) {
    (void)arena;
    (void)packed;
    return pc_bytes_str("");
}
#endif
