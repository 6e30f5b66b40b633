#include "core/io/compressed.h"

#include "core/io/bzip2.h"
#include "core/io/gzip.h"
#include "core/io/zstd.h"

struct compressed {
    const struct pc_codec *codec;
    void *decoder;
    bool keeps_unverified;
    bool ended;
    uint64_t verified_bytes; // Up to the end of the last whole part.
    uint64_t packed_bytes;   // Taken from the stream.
    uint64_t held_zeros;     // Taken from the stream, but not yet given to the decoder.
    uint32_t last_word;      // The last four bytes of the stream so far, as a little-endian number.
};

const struct pc_codec *pc_codec_of(struct pc_bytes head) {
    static const struct pc_codec *const codecs[] = {
        &pc_gzip_codec,
        &pc_zstd_codec,
#if PC_HAVE_BZIP2
        &pc_bzip2_codec
#endif
    };
    for (size_t i = 0; i < PC_COUNT(codecs); i++)
        if (codecs[i]->has_magic(head))
            return codecs[i];
    return NULL;
}

/* ---- Feeding the decoder ---- */

static size_t without_final_zeros(struct pc_bytes bytes) {
    while (bytes.size && bytes.data[bytes.size - 1] == 0)
        bytes.size--;
    return bytes.size;
}

static void advance(struct compressed *c, struct pc_source *inner, size_t size) {
    for (size_t i = size - PC_MIN(size, sizeof c->last_word); i < size; i++)
        c->last_word = c->last_word >> 8 | (uint32_t)inner->window.data[i] << 24;
    c->packed_bytes += size;
    pc_source_advance(inner, size);
}

/** A crash can leave a file whose end is all zeros, and zeros unpack to something too. So zeros are held back
 *  until another byte follows them. Returns the bytes up to the last other one; none at the end of the
 * stream. */
static struct pc_bytes peek_past_zeros(struct compressed *c, struct pc_source *inner) {
    for (;;) {
        struct pc_bytes packed = pc_source_peek(inner, 1);
        size_t kept = without_final_zeros(packed);
        if (kept || packed.size == 0)
            return pc_bytes_first(packed, kept);
        c->held_zeros += packed.size;
        advance(c, inner, packed.size);
    }
}

static size_t feed_zeros(struct compressed *c, uint8_t *to, size_t size, const char **error) {
    static const uint8_t zeros[4096];
    const size_t given = (size_t)PC_MIN(c->held_zeros, sizeof zeros);
    struct pc_bytes rest = pc_bytes_of(zeros, given);
    size_t got = c->codec->read(c->decoder, &rest, to, size, error);
    c->held_zeros -= given - rest.size;
    return got;
}

/** Zeros at the very end are believed if they are the last few bytes of a part, which its checksum then
 * confirms. */
static size_t feed_final_zeros(struct compressed *c, uint8_t *to, size_t size) {
    const char *error = NULL;
    size_t got = 0;
    for (bool moves = true; moves && !error && c->held_zeros && !c->codec->at_part_end(c->decoder);) {
        struct pc_bytes zero = pc_bytes_of("", 1);
        size_t more = c->codec->read(c->decoder, &zero, to + got, size - got, &error);
        c->held_zeros -= 1 - zero.size;
        got += more;
        moves = more || zero.size == 0;
    }
    return !error && c->codec->at_part_end(c->decoder) ? got : 0;
}

/* ---- Damage ---- */

/** Ends the source, whose last `got` bytes have not been given out yet. Returns how many of those to give. */
static size_t end_broken(struct compressed *c, struct pc_source *source, uint64_t offset, size_t got,
                         const char *error) {
    source->wrapper_damage =
        pc_arena_printf(&source->arena, "the %s stream is broken (%s)", c->codec->name, error);
    c->ended = true;
    if (offset + got == c->verified_bytes)
        return got;
    if (c->keeps_unverified) {
        source->unverified = true;
        return got;
    }
    if (c->verified_bytes == 0 ||
        (c->verified_bytes < offset && !pc_source_take_back(source, c->verified_bytes)))
        pc_source_fail(source, PC_E_CORRUPT, c->packed_bytes,
                       "%s, and nothing shows where the damage begins, so any sample may be wrong; "
                       "--salvage-unverified reads it all the same",
                       source->wrapper_damage);
    return 0;
}

static size_t end_stream(struct compressed *c, struct pc_source *source, uint64_t offset, uint8_t *to,
                         size_t size) {
    c->ended = true;
    size_t got = feed_final_zeros(c, to, size);
    if (c->codec->at_part_end(c->decoder))
        return got;
    if (c->codec->may_have_gone_astray(c->decoder, offset - c->verified_bytes, c->last_word))
        return end_broken(c, source, offset, 0, "it runs past its end");
    source->wrapper_damage = pc_arena_printf(&source->arena, "the %s stream is cut short", c->codec->name);
    return 0;
}

/* ---- The layer ---- */

static size_t unpack_some(struct compressed *c, struct pc_source *source, struct pc_source *inner,
                          uint64_t offset, uint8_t *to, size_t size) {
    const struct pc_bytes packed = peek_past_zeros(c, inner);
    struct pc_bytes rest = packed;
    const char *error = NULL;
    size_t got = c->held_zeros && packed.size ? feed_zeros(c, to, size, &error)
                                              : c->codec->read(c->decoder, &rest, to, size, &error);
    advance(c, inner, packed.size - rest.size);
    if (error == pc_zstd_window_too_large)
        return pc_source_fail(source, PC_E_LIMIT, inner->offset, "%s", error);
    if (error)
        return end_broken(c, source, offset, got, error);
    if (c->codec->at_part_end(c->decoder))
        c->verified_bytes = offset + got;
    return got || packed.size ? got : end_stream(c, source, offset, to, size);
}

static size_t read_unpacked(void *state, struct pc_source *source, struct pc_source *inner, uint64_t offset,
                            uint8_t *to, size_t size) {
    struct compressed *c = state;
    size_t got = 0;
    while (got == 0 && !c->ended && pc_ok(source->ctx))
        got = unpack_some(c, source, inner, offset, to, size);
    return pc_within_limit(source->ctx, PC_LIMIT_UNPACKED, offset + got, offset) ? got : 0;
}

struct pc_source *pc_compressed_open(struct pc_source *inner, const struct pc_codec *codec,
                                     bool keeps_unverified) {
    void *state = NULL;
    struct pc_source *source = pc_source_open_layer(inner, read_unpacked, sizeof(struct compressed), &state);
    if (source) {
        *(struct compressed *)state = (struct compressed){
            .codec = codec, .decoder = codec->create(&source->arena), .keeps_unverified = keeps_unverified};
        source->wrapped = true;
    }
    return source;
}
