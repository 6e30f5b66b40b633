// Symbols count within a job's memory, and are given up before the job is.
#include "core/api/converter.h"
#include "tests/support/symbols_fixture.h"

enum { LIMIT_BYTES = 8 << 20, HEAVY_BYTES = 3 << 20 };

/** A library whose names take HEAVY_BYTES. */
static void write_library(const char *relative) {
    struct pc_buffer name = {.arena = pc_test_arena()};
    pc_buffer_fill(&name, 'x', HEAVY_BYTES);
    symbols_fixture_write(relative, test_elf((struct test_elf){
                                        .symtab = TEST_SYMBOLS(TEST_FUNCTION("named", 0, 8),
                                                               TEST_FUNCTION(pc_buffer_cstr(&name), 8, 8))}));
    symbols_fixture_let_files_settle();
}

static void put_header(struct pc_buffer *out, uint32_t type, uint16_t body_bytes) {
    pc_buffer_le32(out, type);
    pc_buffer_le16(out, 2); // PERF_RECORD_MISC_USER
    pc_buffer_le16(out, (uint16_t)(8 + body_bytes));
}

static void put_words(struct pc_buffer *out, const uint64_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        pc_buffer_le64(out, words[i]);
}

/** A perf.data stream with a sample in /x.so, and then samples at that many other addresses. */
static struct pc_bytes recording(size_t addresses) {
    const uint64_t ids = UINT64_C(1) << 32 | 1;
    struct pc_buffer out = {.arena = pc_test_arena()};
    pc_buffer_str(&out, "PERFILE2");
    pc_buffer_le64(&out, 16);
    put_header(&out, 64, 64); // cpu-clock, with IP and TID.
    put_words(&out, (const uint64_t[8]){UINT64_C(64) << 32 | 1, 0, 1, 3}, 8);
    put_header(&out, 1, 40);
    put_words(&out, (const uint64_t[]){ids, FIXTURE_START, TEST_TEXT_BYTES, TEST_TEXT_OFFSET}, 4);
    pc_buffer_add(&out, "/x.so\0\0", 8);
    for (size_t i = 0; i <= addresses; i++) {
        put_header(&out, 9, 16);
        put_words(&out, (const uint64_t[]){i ? 0x1000 + i : FIXTURE_START, ids}, 2);
    }
    return pc_buffer_view(&out);
}

static struct pc_options options_with(const char *symfs) {
    return (struct pc_options){.size = sizeof(struct pc_options),
                               .to = "folded",
                               .threads = 1,
                               .symfs = pc_test_scratch_path(symfs),
                               .max_memory_bytes = LIMIT_BYTES};
}

static void test_a_job_that_fits_without_symbols_does_not_fail_for_them(void) {
    write_library("symfs/x.so");
    symbols_fixture_write("empty/file", pc_bytes_str(""));
    size_t named = 0, unnamed = 0;
    for (size_t addresses = 1000;; addresses += addresses / 3) {
        const struct pc_bytes input = recording(addresses);
        if (pc_test_convert(options_with("empty"), input).status != PC_OK)
            break;
        const struct pc_test_result result = pc_test_convert(options_with("symfs"), input);
        REQUIRE(result.status == PC_OK);
        CHECK_INT(result.samples.written, addresses + 1);
        const bool has_name = strstr((const char *)result.output.data, "named");
        CHECK(has_name != (strstr(result.summary, "--max-memory") != NULL));
        named += has_name;
        unnamed += !has_name;
    }
    CHECK(named && unnamed);
}

static void convert(struct pc_converter *converter, size_t addresses) {
    const struct pc_bytes data = recording(addresses);
    struct pc_input *input = pc_input_from_memory(data.data, data.size, "input");
    struct pc_output *output = pc_output_to_memory();
    CHECK_INT(pc_converter_convert(converter, &input, 1, output, NULL), PC_OK);
    pc_output_destroy(output);
    pc_input_destroy(input);
}

static void test_what_the_cache_keeps_makes_room_for_a_job(void) {
    write_library("symfs/x.so");
    const struct pc_options options = options_with("symfs");
    struct pc_converter *converter = pc_converter_create(&options);
    REQUIRE(converter);
    convert(converter, 1);
    struct pc_arena arena = {.ctx = &converter->workspace.ctx};
    CHECK(pc_arena_charge(&arena, LIMIT_BYTES - 2 * HEAVY_BYTES) &&
          !pc_binary_cache_is_fresh(converter->workspace.binaries));
    CHECK(pc_arena_charge(&arena, HEAVY_BYTES + 1) &&
          pc_binary_cache_is_fresh(converter->workspace.binaries));
    pc_arena_release(&arena);
    pc_converter_destroy(converter);
}

PC_TEST_MAIN(TEST(test_a_job_that_fits_without_symbols_does_not_fail_for_them),
             TEST(test_what_the_cache_keeps_makes_room_for_a_job))
