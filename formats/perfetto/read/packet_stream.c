#include "formats/perfetto/read/packet_stream.h"

#include "core/base/plural.h"
#include "core/io/gzip.h"
#include "core/io/zstd.h"

#include <inttypes.h>

enum {
    UNPACK_STEP_BYTES = 128 << 10,
    MOST_DEFLATE_RATIO = 1032,
    /* The search looks at no larger packet. The tracing service keeps compressed ones below half of this. */
    SEARCH_PACKET_BYTES = 1 << 20,
};

void pc_perfetto_packet_stream_init(struct pc_perfetto_packet_stream *stream, struct pc_job *job,
                                    struct pc_source *source, struct pc_arena *arena) {
    *stream = (struct pc_perfetto_packet_stream){.job = job, .source = source, .unpacked.arena = arena};
}

static void lose(struct pc_perfetto_packet_stream *stream, uint64_t bytes) {
    stream->lost_bytes = pc_saturating_add(stream->lost_bytes, bytes);
}

/* ---- Compressed packets ---- */

static bool is_compressed(uint64_t kind) {
    return kind == PC_PERFETTO_DEFLATED || kind == PC_PERFETTO_ZSTD;
}

/** Fills `unpacked`, and returns what is wrong with the bytes or NULL. `*is_whole` says that their stream
 * ends. */
static const char *unpack(struct pc_perfetto_packet_stream *stream, uint64_t kind, struct pc_bytes packed,
                          bool *is_whole) {
    struct pc_context *ctx = stream->job->ctx;
    struct pc_arena scratch = {.ctx = ctx};
    struct pc_gzip_reader *zlib = kind == PC_PERFETTO_DEFLATED ? pc_zlib_reader_create(&scratch) : NULL;
    struct pc_zstd_reader *zstd = kind == PC_PERFETTO_ZSTD ? pc_zstd_reader_create(&scratch) : NULL;
    const char *error = NULL;
    stream->unpacked.size = 0;
    *is_whole = false;
    for (bool moves = zlib || zstd; moves && !error && pc_poll(ctx);) {
        uint8_t *to = pc_buffer_reserve(&stream->unpacked, UNPACK_STEP_BYTES);
        if (!to)
            break;
        const size_t before = packed.size;
        const size_t got = zlib ? pc_gzip_read(zlib, &packed, to, UNPACK_STEP_BYTES, &error)
                                : pc_zstd_read(zstd, &packed, to, UNPACK_STEP_BYTES, &error);
        stream->unpacked.size += got;
        *is_whole = zlib ? pc_gzip_at_member_end(zlib) : pc_zstd_at_frame_end(zstd);
        moves = (got || packed.size < before) && pc_expand(ctx, 1, got);
    }
    if (error == pc_zstd_window_too_large)
        pc_fail_at(ctx, PC_E_LIMIT, stream->offset, "%s", error);
    pc_arena_release(&scratch);
    return error;
}

/** A decompressor that meets damage puts out bytes that look real, so none are used unless all is well. */
static void open_compressed(struct pc_perfetto_packet_stream *stream,
                            const struct pc_perfetto_packet *packet) {
    bool is_whole = false;
    const char *error = unpack(stream, packet->kind, packet->payload, &is_whole);
    if (!error && (is_whole || packet->payload.size == 0)) {
        stream->unpacked_rest = pc_buffer_view(&stream->unpacked);
    } else if (pc_ok(stream->job->ctx)) {
        pc_report_damage(stream->job->report, stream->job->ctx, stream->offset,
                         "compressed packets are broken (%s), and were skipped",
                         error ? error : "they do not end");
        lose(stream, (uint64_t)packet->payload.size * MOST_DEFLATE_RATIO);
    }
}

/** All that comes out of a stream that is merely cut short is right. `rest` is the file's last, partial
 * packet. */
static void open_cut_compressed(struct pc_perfetto_packet_stream *stream, struct pc_bytes rest) {
    struct pc_cursor c = pc_cursor_over(pc_bytes_after(rest, 1), false);
    pc_cursor_varint(&c);
    const uint64_t key = pc_cursor_varint(&c);
    const uint64_t size = pc_cursor_varint(&c);
    struct pc_bytes packed = pc_bytes_of(c.pos, c.left);
    while (packed.size && packed.data[packed.size - 1] == 0) // A crash can leave zeros, which unpack too.
        packed.size--;
    bool is_whole = false;
    if ((key & 7) != PC_WIRE_BYTES || !is_compressed(key >> 3) || size <= packed.size ||
        unpack(stream, key >> 3, packed, &is_whole))
        return;
    const struct pc_bytes all = pc_buffer_view(&stream->unpacked);
    size_t whole = 0;
    struct pc_perfetto_packet packet;
    for (size_t next = 0; pc_perfetto_frame(pc_bytes_after(all, whole), &packet, &next) == PC_PERFETTO_WHOLE;)
        whole += next;
    stream->unpacked_rest = pc_bytes_first(all, whole);
}

static bool next_unpacked(struct pc_perfetto_packet_stream *stream, struct pc_perfetto_packet *out) {
    size_t size = 0;
    if (pc_perfetto_frame(stream->unpacked_rest, out, &size) == PC_PERFETTO_WHOLE &&
        !is_compressed(out->kind)) {
        stream->unpacked_rest = pc_bytes_after(stream->unpacked_rest, size);
        return true;
    }
    pc_report_damage(stream->job->report, stream->job->ctx, stream->offset,
                     "a packet among compressed ones is broken; skipped the rest of them");
    lose(stream, stream->unpacked_rest.size);
    stream->unpacked_rest.size = 0;
    return false;
}

/* ---- Damage ---- */

/** Whether the packet of `size` bytes that `window` begins with ends where it should. Zeros may follow it, as
 * after a crash, unless they begin within it. */
static bool ends_well(struct pc_bytes window, size_t size) {
    return window.size == size || window.data[size] == PC_PERFETTO_PACKET_KEY ||
           (window.data[size] == 0 && window.data[size - 1] != 0);
}

static bool begins_sound_packets(struct pc_bytes window) {
    struct pc_perfetto_packet packet;
    size_t size = 0;
    return pc_perfetto_frame(pc_bytes_first(window, SEARCH_PACKET_BYTES), &packet, &size) ==
               PC_PERFETTO_WHOLE &&
           pc_perfetto_is_distinctive(&packet) &&
           pc_perfetto_frame(pc_bytes_after(window, size), &packet, &size) != PC_PERFETTO_BROKEN;
}

/** Moves on to the next sound packet, or to the end. The bytes that it leaves stay valid if the whole rest of
 * the input is in the window. */
static bool resume(struct pc_source *source) {
    pc_source_advance(source, 1);
    for (struct pc_bytes window; (window = pc_source_peek(source, SEARCH_PACKET_BYTES + 1)).size;) {
        if (begins_sound_packets(window))
            return true;
        const uint8_t *key = memchr(window.data + 1, PC_PERFETTO_PACKET_KEY, window.size - 1);
        pc_source_advance(source, key ? (size_t)(key - window.data) : window.size);
    }
    return false;
}

static void step_over_damage(struct pc_perfetto_packet_stream *stream, bool runs_past_end) {
    struct pc_source *source = stream->source;
    struct pc_job *job = stream->job;
    const struct pc_bytes rest = source->window;
    const bool resumed = resume(source);
    const uint64_t skipped = source->offset - stream->offset;
    if (!pc_ok(job->ctx))
        return;
    if (resumed) {
        pc_report_damage(job->report, job->ctx, stream->offset,
                         "a packet is broken; skipped %" PRIu64 " byte%s to the next sound one", skipped,
                         pc_plural(skipped));
        lose(stream, skipped * (stream->unpacked.capacity ? MOST_DEFLATE_RATIO : 1));
        return;
    }
    if (!source->wrapper_damage || !runs_past_end)
        pc_report_damage(job->report, job->ctx, stream->offset,
                         "the trace is cut short or broken; skipped %" PRIu64 " byte%s to the end", skipped,
                         pc_plural(skipped));
    if (runs_past_end)
        open_cut_compressed(stream, rest);
}

/* ---- The file's own packets ---- */

static bool next_in_file(struct pc_perfetto_packet_stream *stream, struct pc_perfetto_packet *out) {
    struct pc_source *source = stream->source;
    stream->offset = source->offset;
    size_t size = 0;
    enum pc_perfetto_framing framing = pc_perfetto_frame(source->window, out, &size);
    // The byte after the packet is needed too.
    for (size_t asked = 0; framing != PC_PERFETTO_BROKEN && source->window.size <= size && asked <= size;) {
        asked = size + 1;
        framing = pc_perfetto_frame(pc_source_peek(source, asked), out, &size);
    }
    if (framing != PC_PERFETTO_WHOLE || !ends_well(source->window, size)) {
        // Each false size may have the window hold and move that many bytes again.
        if (size > SEARCH_PACKET_BYTES && framing != PC_PERFETTO_SHORT)
            pc_expand(stream->job->ctx, 1, size);
        if (pc_ok(stream->job->ctx))
            step_over_damage(stream, framing == PC_PERFETTO_SHORT && source->window.size < size);
        return false;
    }
    pc_source_advance(source, size);
    if (is_compressed(out->kind))
        open_compressed(stream, out);
    return !is_compressed(out->kind);
}

bool pc_perfetto_next_packet(struct pc_perfetto_packet_stream *stream, struct pc_perfetto_packet *out) {
    while (pc_ok(stream->job->ctx) && (stream->unpacked_rest.size || pc_source_peek(stream->source, 1).size))
        if (stream->unpacked_rest.size ? next_unpacked(stream, out) : next_in_file(stream, out))
            return true;
    return false;
}
