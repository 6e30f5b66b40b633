// Damage in the container, done to real recordings and to made-up ones.
#include "tests/support/recording_builder.h"

static const struct {
    const char *format, *path;
} specimens[] = {{"perf", "corpus/perf/demo.data"},
                 {"simpleperf", "corpus/simpleperf/demo.data"},
                 {"hiperf", "corpus/hiperf/app.data"}};

static struct pc_test_result samples_of(struct pc_bytes file) {
    return pc_test_samples((struct pc_options){.raw = true, .no_files = true}, file);
}

static struct pc_bytes zeroed(struct pc_bytes file, size_t offset, size_t size) {
    uint8_t *copy = pc_arena_copy(pc_test_arena(), file.data, file.size);
    memset(copy + offset, 0, size);
    return pc_bytes_of(copy, file.size);
}

static void test_an_unfinished_header_costs_no_sample(void) {
    for (size_t i = 0; i < PC_COUNT(specimens); i++) {
        struct pc_bytes file = pc_test_read(pc_test_source_path(specimens[i].path));
        struct pc_test_result whole = samples_of(file), sizeless = samples_of(zeroed(file, 48, 8));
        CHECK_INT(sizeless.outcome, PC_OUTCOME_DAMAGED);
        CHECK_ROW(specimens[i].path,
                  pc_bytes_equal(sizeless.output, whole.output)); // The features were found too.

        struct pc_bytes killed = zeroed(file, 0, 104);
        killed.size = (size_t)(pc_load_le64(file.data + 40) + pc_load_le64(file.data + 48));
        struct pc_test_result repaired =
            pc_test_convert((struct pc_options){.to = specimens[i].format}, killed);
        CHECK_INT(repaired.outcome, PC_OUTCOME_DAMAGED);
        struct pc_test_result again = samples_of(repaired.output);
        CHECK_INT(again.outcome, PC_OUTCOME_OK);
        CHECK_INT(again.samples.written, whole.samples.written);
        const char *format = pc_arena_printf(pc_test_arena(), "\"format\":\"%s\"", specimens[i].format);
        CHECK_CONTAINS(repaired.json, format);
        CHECK_CONTAINS(again.json, format);
    }
}

static void test_a_broken_record_costs_only_itself(void) {
    static const struct {
        const char *name;
        size_t at;
        uint16_t value;
        uint64_t samples;
    } cases[] = {
        {"size 0", 6, 0, 9},
        {"too short for its chain", 6, 56, 9},
        {"ends on a later record", 6, 64 * 3, 10},
        {"ends inside a later record", 6, 64 + 24, 10},
        {"past the end", 6, 60000, 9},
        {"type 0, which may be the end of a hole that began in the record before", 0, 0, 8},
        {"a chain whose byte size wraps", 46, 0x2000, 9},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        for (unsigned pipe = 0; pipe < 2; pipe++) {
            struct pc_builder *b = pc_builder_create();
            b->pipe = pipe;
            for (uint64_t time = 1; time <= 10; time++)
                pc_builder_sample(b, time, 1, 1, CHAIN(0x1000, 0x2000));
            pc_store_le16(b->data.data + (size_t)64 * 4 + cases[i].at, cases[i].value);
            struct pc_test_result result = pc_builder_samples(b, "perf");
            CHECK_ROW(cases[i].name,
                      result.outcome == PC_OUTCOME_DAMAGED && result.samples.written == cases[i].samples);
            struct pc_test_result mended =
                samples_of(pc_test_convert((struct pc_options){.to = "perf"}, pc_builder_finish(b)).output);
            CHECK_ROW(cases[i].name,
                      mended.outcome == PC_OUTCOME_OK && mended.samples.written == cases[i].samples);
            CHECK_CONTAINS(result.summary, pipe ? "input: offset 400: " : "input: offset 496: ");
        }
    }
}

static void test_noise_never_becomes_a_sample(void) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct pc_builder *b = pc_builder_create();
        pc_builder_sample(b, 1, 1, 1, CHAIN(0x1000));
        pc_builder_record(b, PC_RECORD_FINISHED_ROUND, 0, ""); // So the noise has not begun in that sample.
        uint64_t state = seed << 32;
        for (uint64_t bytes = 8 + pc_test_random(&state) % 20000; bytes;
             bytes--) { // Rich in small numbers, such as 9.
            uint64_t random = pc_test_random(&state);
            pc_buffer_char(&b->data, (char)(seed % 2 ? random : random % 3 ? 0 : random >> 8 & 15));
        }
        for (uint64_t time = 2; time < 2000; time++)
            pc_builder_sample(b, time, 1, 1, CHAIN(0x1000));
        struct pc_test_result result = pc_builder_samples(b, "perf");
        CHECK_INT(result.outcome, PC_OUTCOME_DAMAGED);
        CHECK_INT(result.samples.written, 1999);
    }
}

static void test_what_cannot_be_saved_is_refused(void) {
    struct pc_builder *b = pc_builder_create();
    pc_builder_sample(b, 1, 1, 1, CHAIN(0x1000));
    struct pc_bytes file = pc_builder_finish(b);
    CHECK_CONTAINS(samples_of(pc_bytes_of(file.data, 50)).error,
                   "input: offset 50: the file ends inside its header");
    CHECK_CONTAINS(samples_of(pc_bytes_of(file.data, 120)).error, "the file ends before its attrs do");
    CHECK_CONTAINS(samples_of(pc_bytes_of(file.data, file.size - 1)).error, "no sample could be saved");
    CHECK_CONTAINS(samples_of(zeroed(file, 16, 8)).error,
                   "offset 16: the header gives an attr the impossible size 0");
}

PC_TEST_MAIN(TEST(test_an_unfinished_header_costs_no_sample), TEST(test_a_broken_record_costs_only_itself),
             TEST(test_noise_never_becomes_a_sample), TEST(test_what_cannot_be_saved_is_refused))
