// Cuts an input of every format at each length.
#include "core/api/registry.h"
#include "tests/sweep/specimen.h"

enum { FILE_HEADER_BYTES = 104, DATA_SECTION_AT = 40, FEATURE_BITS_AT = 72, RECORD_SAMPLE = 9 };

struct salvage {
    enum pc_outcome outcome;
    uint64_t samples, period;
};

static bool add_period(void *user, const struct pc_sample_info *sample) {
    *(uint64_t *)user += (uint64_t)sample->period;
    return true;
}

// Not through pc_test_convert, which would keep thousands of results.
static struct salvage read_cut(const char *format, struct pc_bytes whole, size_t size) {
    const struct pc_options options = {.size = sizeof options, .from = format, .raw = true, .no_files = true};
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_input *input = pc_input_from_memory(whole.data, size, "cut");
    struct pc_report *report = NULL;
    uint64_t period = 0;
    pc_converter_walk_samples(converter, input, add_period, &period, &report);
    REQUIRE(report);
    const struct salvage result = {pc_report_outcome(report), pc_report_samples(report)->read, period};
    pc_report_destroy(report);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
    return result;
}

static bool check_cut(bool passed, const char *name, size_t size, const char *what) {
    return passed ||
           CHECK_ROW(pc_arena_printf(pc_test_arena(), "%s cut at %zu: %s", name, size, what), false);
}

// Of a little-endian file that is not compressed.
static uint64_t whole_samples_before(struct pc_bytes file, size_t size) {
    uint64_t at = pc_load_le64(file.data + DATA_SECTION_AT), count = 0;
    const uint64_t end = PC_MIN(at + pc_load_le64(file.data + DATA_SECTION_AT + 8), size);
    for (; at + 8 <= end && at + pc_load_le16(file.data + at + 6) <= end;
         at += pc_load_le16(file.data + at + 6))
        count += pc_load_le32(file.data + at) == RECORD_SAMPLE;
    return count;
}

// Padding may follow the last feature, and nothing is lost with it.
static uint64_t end_of_features(struct pc_bytes file) {
    const uint64_t table =
        pc_load_le64(file.data + DATA_SECTION_AT) + pc_load_le64(file.data + DATA_SECTION_AT + 8);
    const uint8_t *entry = file.data + table;
    uint64_t end = table;
    for (size_t bit = 0; bit < 256; bit++) {
        if (file.data[FEATURE_BITS_AT + bit / 8] >> bit % 8 & 1) {
            end = PC_MAX(end, pc_load_le64(entry) + pc_load_le64(entry + 8));
            entry += 16;
        }
    }
    return end;
}

static void sweep_recording(const char *name, const char *format, struct pc_bytes file, size_t step) {
    const uint64_t end = end_of_features(file);
    for (size_t size = 0; size < end; size += step) {
        const struct salvage got = read_cut(format, file, size);
        const uint64_t whole = size < FILE_HEADER_BYTES ? 0 : whole_samples_before(file, size);
        if (!check_cut(got.samples == whole, name, size, "not just the whole samples were saved") ||
            !check_cut(!whole || got.outcome != PC_OUTCOME_FAILED, name, size, "it failed") ||
            !check_cut(got.outcome != PC_OUTCOME_OK, name, size, "it passed as sound"))
            return;
    }
}

static void sweep_any(const char *name, const char *format, struct pc_bytes file, size_t step) {
    const struct salvage uncut = read_cut(format, file, file.size);
    CHECK_ROW(name, uncut.outcome == PC_OUTCOME_OK && uncut.samples > 0);
    for (size_t size = 0; size < file.size; size += step) {
        // Without its strings, a pprof's counts are taken for weights of their own.
        const uint64_t period = read_cut(format, file, size).period;
        if (!check_cut(period <= uncut.period + uncut.samples, name, size, "it gained weight"))
            return;
    }
}

static void test_every_format(void) {
    for (const struct pc_format *const *format = pc_formats; *format; format++) {
        const char *name = (*format)->info.name;
        if ((*format)->info.readable)
            ((*format)->open_reader ? sweep_recording : sweep_any)(name, name, pc_test_specimen(*format), 1);
    }
}

// These are larger, so the cuts are further apart. A prime step meets every alignment.
static void test_real_recordings(void) {
    static const struct {
        const char *path, *format;
        void (*sweep)(const char *, const char *, struct pc_bytes, size_t);
    } cases[] = {
        {"corpus/simpleperf/tracepoint.data", "simpleperf", sweep_recording},
        {"corpus/simpleperf/zstd.data", "simpleperf", sweep_any},
        {"corpus/perf/tracepoint.data", "perf", sweep_recording},
        {"corpus/perf/pipe.data", "perf", sweep_any},
        {"corpus/perf/zstd.data", "perf", sweep_any},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        cases[i].sweep(cases[i].path, cases[i].format, pc_test_read(pc_test_source_path(cases[i].path)), 13);
}

// Each of these says where it ends, so no cut that loses a sample may pass as sound.
static void test_traces_and_archives(void) {
    static const char *const paths[] = {
        "corpus/art-trace/app.trace",       "fuzz/seeds/art_trace/plain-3",
        "fuzz/seeds/art_trace/version-4",   "fuzz/seeds/art_trace/version-5-ticks",
        "corpus/htrace/native-hook.htrace", "fuzz/seeds/archive/stored.zip",
        "fuzz/seeds/archive/deflated.zip",  "fuzz/seeds/archive/nested.tar",
        "fuzz/seeds/archive/nested.tar.gz",
    };
    for (size_t i = 0; i < PC_COUNT(paths); i++) {
        const struct pc_bytes file = pc_test_read(pc_test_source_path(paths[i]));
        const struct salvage uncut = read_cut(NULL, file, file.size);
        CHECK_ROW(paths[i], uncut.outcome == PC_OUTCOME_OK && uncut.samples > 0);
        for (size_t size = 0; size < file.size; size++) {
            const struct salvage got = read_cut(NULL, file, size);
            if (!check_cut(got.period <= uncut.period, paths[i], size, "it gained weight") ||
                !check_cut(got.outcome != PC_OUTCOME_OK || got.period == uncut.period, paths[i], size,
                           "it passed as sound"))
                break;
        }
    }
}

PC_TEST_MAIN(TEST(test_every_format), TEST(test_real_recordings), TEST(test_traces_and_archives))
