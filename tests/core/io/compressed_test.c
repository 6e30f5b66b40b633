// Whatever comes out of a damaged compressed stream is the front of what went into it.
#include "core/io/container.h"
#include "core/io/gzip_writer.h"
#include "core/io/zstd.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <zstd.h>

static void append(void *buffer, struct pc_bytes bytes) {
    pc_buffer_bytes(buffer, bytes);
}

static void add_gzip_member(struct pc_bytes plain, struct pc_buffer *out) {
    struct pc_gzip_writer *writer = pc_gzip_writer_create(out->arena->ctx, append, out);
    REQUIRE(writer);
    pc_gzip_write(writer, plain);
    pc_gzip_finish(writer);
    pc_gzip_writer_destroy(writer);
}

/** With a checksum, as the zstd command writes it, and in small blocks, so that a cut leaves some whole. */
static void add_zstd_frame(struct pc_bytes plain, struct pc_buffer *out) {
    enum { BLOCK_BYTES = 9000 };
    ZSTD_CCtx *stream = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(stream, ZSTD_c_checksumFlag, 1);
    ZSTD_outBuffer to = {.dst = pc_buffer_reserve(out, 2 * plain.size), .size = 2 * plain.size};
    REQUIRE(stream && to.dst);
    for (; plain.size; plain = pc_bytes_after(plain, BLOCK_BYTES)) {
        ZSTD_inBuffer from = {.src = plain.data, .size = PC_MIN(plain.size, (size_t)BLOCK_BYTES)};
        CHECK(ZSTD_compressStream2(stream, &to, &from,
                                   plain.size > BLOCK_BYTES ? ZSTD_e_flush : ZSTD_e_end) == 0);
    }
    out->size += to.pos;
    ZSTD_freeCCtx(stream);
}

typedef void packer(struct pc_bytes plain, struct pc_buffer *out);
static packer *const packers[] = {add_gzip_member, add_zstd_frame};

struct result {
    bool refused, damaged, unverified;
    bool is_front; // Of the plain bytes.
    size_t size;
};

static struct result unpack(struct pc_bytes packed, struct pc_bytes plain, bool spooled,
                            enum pc_unverified unverified) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_source *source = pc_source_open_unwrapped(
        &ctx, &(struct pc_input){.kind = PC_INPUT_MEMORY, .name = "packed", .memory = packed}, unverified);
    struct result result = {.refused = true};
    if (source && source->wrapped && (!spooled || pc_source_make_seekable(source))) {
        struct pc_bytes all = pc_source_peek(source, SIZE_MAX);
        result = (struct result){.refused = !pc_ok(&ctx),
                                 .damaged = source->wrapper_damage != NULL,
                                 .unverified = source->unverified,
                                 .is_front = pc_bytes_equal(all, pc_bytes_first(plain, all.size)),
                                 .size = all.size};
    }
    pc_source_close(source);
    CHECK_INT(atomic_load(&ctx.used_bytes), 0);
    return result;
}

static struct pc_bytes read_recording(void) {
    return pc_bytes_first(pc_test_read(pc_test_source_path("corpus/simpleperf/demo.data")), 60000);
}

/** Noise stays off the last four bytes: a gzip file that ends in noise looks like one that was cut. */
static void damage(uint8_t *data, size_t size, uint64_t *seed) {
    REQUIRE(size > 4);
    const size_t at = (size_t)(pc_test_random(seed) % size);
    const size_t hole = (size_t)1 << pc_test_random(seed) % 11;
    const uint64_t kind = pc_test_random(seed) % 4;
    if (kind == 0)
        data[at] ^= (uint8_t)(1 << pc_test_random(seed) % 8);
    for (size_t i = at; kind && i < size - (kind == 1 ? 4 : 0) && (kind == 3 || i < at + hole); i++)
        data[i] = kind == 1 ? (uint8_t)pc_test_random(seed) : 0;
}

static void test_damage_invents_nothing(void) {
    const char *wanted = getenv("PERFCONV_ROUNDS"); // For a longer run.
    const long rounds = wanted ? strtol(wanted, NULL, 10) : 600;
    const struct pc_bytes plain = read_recording();
    for (size_t i = 0; i < 2 * PC_COUNT(packers); i++) {
        struct pc_buffer packed = {.arena = pc_test_arena()}, copy = packed;
        const size_t first_part = i % 2 ? plain.size / 2 : plain.size;
        packers[i / 2](pc_bytes_first(plain, first_part), &packed);
        if (first_part < plain.size)
            packers[i / 2](pc_bytes_after(plain, first_part), &packed);
        uint64_t seed = i;
        long invented = 0;
        for (long round = 0; round < rounds; round++) {
            copy.size = 0;
            pc_buffer_bytes(&copy, pc_buffer_view(&packed));
            damage(copy.data, copy.size, &seed);
            struct result got = unpack(pc_buffer_view(&copy), plain, round % 2, PC_UNVERIFIED_REFUSE);
            invented += !got.refused && !got.is_front;
        }
        CHECK_INT(invented, 0);
    }
}

static void test_a_stream_that_is_only_cut_is_kept(void) {
    const struct pc_bytes plain = read_recording();
    for (size_t i = 0; i < PC_COUNT(packers); i++) {
        struct pc_buffer packed = {.arena = pc_test_arena()};
        packers[i](plain, &packed);
        size_t before = 0, refused = 0, tried = 0;
        for (size_t size = 16; size < packed.size; size += 37, tried++) {
            struct result got = unpack(pc_bytes_of(packed.data, size), plain, size % 2, PC_UNVERIFIED_REFUSE);
            refused += got.refused;
            CHECK(got.refused || (got.damaged && got.is_front && got.size >= before));
            before = PC_MAX(before, got.size);
        }
        CHECK(before > plain.size * 3 / 4);
        CHECK_INT(refused, 0);
    }
}

static void test_a_broken_checksum(void) {
    const struct pc_bytes plain = read_recording();
    for (size_t i = 0; i < PC_COUNT(packers); i++) {
        struct pc_buffer packed = {.arena = pc_test_arena()};
        packers[i](pc_bytes_first(plain, 20000), &packed);
        const size_t first_size = packed.size;
        packers[i](pc_bytes_after(plain, 20000), &packed);
        packed.data[packed.size - 3] ^= 1;
        struct result got = unpack(pc_buffer_view(&packed), plain, true, PC_UNVERIFIED_REFUSE);
        CHECK(!got.refused && got.damaged && !got.unverified && got.size == 20000);

        packed.data[first_size - 3] ^= 1;
        CHECK(unpack(pc_buffer_view(&packed), plain, true, PC_UNVERIFIED_REFUSE).refused);
        got = unpack(pc_buffer_view(&packed), plain, true, PC_UNVERIFIED_KEEP);
        CHECK(!got.refused && got.damaged && got.unverified && got.size > 15000);
    }
}

static void test_padding_after_a_gzip_member_is_no_damage(void) {
    struct pc_buffer packed = {.arena = pc_test_arena()};
    add_gzip_member(pc_bytes_str("main 1\n"), &packed);
    pc_buffer_fill(&packed, 0, 300000);
    struct result got =
        unpack(pc_buffer_view(&packed), pc_bytes_str("main 1\n"), false, PC_UNVERIFIED_REFUSE);
    CHECK(!got.refused && !got.damaged && got.is_front && got.size == 7);
}

PC_TEST_MAIN(TEST(test_damage_invents_nothing), TEST(test_a_stream_that_is_only_cut_is_kept),
             TEST(test_a_broken_checksum), TEST(test_padding_after_a_gzip_member_is_no_damage))
