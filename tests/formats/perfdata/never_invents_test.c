// Damages real recordings of the three dialects at random, and checks that every sample that is saved is one
// of the sound file's: the same time, thread, period and addresses, and no more often.
//
// No recorder writes a checksum. So damage that leaves every size and type as it was cannot be noticed: a
// hole or a flipped bit within one record's values, or among the literal bytes of a zstd block. Those cases
// are left aside.
#include "tests/support/test.h"

#include "core/base/hash.h"

enum { ROUNDS = 300, SHORTEST_HOLE_BYTES = 16, LONGEST_HOLE_BYTES = 1024, DATA_SECTION_AT = 40 };

static const struct specimen {
    const char *path, *format;
    bool is_compressed;
    bool is_pipe;
} specimens[] = {
    {.path = "corpus/perf/demo.data", .format = "perf"},
    {.path = "corpus/perf/group.data", .format = "perf"},
    {.path = "corpus/perf/tracepoint.data", .format = "perf"},
    {.path = "corpus/perf/pipe.data", .format = "perf", .is_pipe = true},
    {.path = "corpus/perf/zstd.data", .format = "perf", .is_compressed = true},
    {.path = "corpus/simpleperf/offcpu.data", .format = "simpleperf"},
    {.path = "corpus/simpleperf/no-symbols.data", .format = "simpleperf"},
    {.path = "corpus/simpleperf/zstd.data", .format = "simpleperf", .is_compressed = true},
    {.path = "corpus/hiperf/app.data", .format = "hiperf"},
    {.path = "corpus/hiperf/stack-table.data", .format = "hiperf"},
};

struct reading {
    pc_u64_vec samples; // A hash of each.
    enum pc_outcome outcome;
    bool only_leaves;
};

static bool add_sample(void *user, const struct pc_sample_info *sample) {
    struct reading *reading = user;
    uint64_t hash = pc_hash_word(sample->time_ns, (uint64_t)sample->period);
    hash = pc_hash_word(hash, (uint64_t)(uint32_t)sample->pid << 32 | (uint32_t)sample->tid);
    for (size_t i = 0; i < (reading->only_leaves ? PC_MIN(sample->depth, 1) : sample->depth); i++)
        hash = pc_hash_word(hash + i, sample->frames[i]->address);
    return PC_VEC_PUSH(pc_test_arena(), &reading->samples, hash);
}

static struct reading read_all(const struct specimen *specimen, struct pc_bytes file, bool only_leaves) {
    const struct pc_options options = {
        .size = sizeof options, .from = specimen->format, .raw = true, .no_files = true, .threads = 1};
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_input *input = pc_input_from_memory(file.data, file.size, "input");
    struct pc_report *report = NULL;
    struct reading reading = {.only_leaves = only_leaves};
    pc_converter_walk_samples(converter, input, add_sample, &reading, &report);
    REQUIRE(report);
    reading.outcome = pc_report_outcome(report);
    if (reading.outcome == PC_OUTCOME_FAILED)
        reading.samples.count = 0;
    pc_report_destroy(report);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
    return reading;
}

static size_t count_invented(const struct reading *saved, const struct reading *sound) {
    bool *used = pc_arena_array(pc_test_arena(), sound->samples.count, sizeof *used);
    size_t invented = 0;
    for (size_t i = 0; i < saved->samples.count; i++) {
        size_t at = 0;
        while (at < sound->samples.count && (used[at] || sound->samples.at[at] != saved->samples.at[i]))
            at++;
        if (at < sound->samples.count)
            used[at] = true;
        else
            invented++;
    }
    return invented;
}

struct trial {
    const struct specimen *specimen;
    struct pc_bytes file;
    size_t data_start, data_end;
    struct reading sound;
    uint8_t *copy;
    uint64_t seed;
};

static struct trial begin_trial(const struct specimen *specimen) {
    struct pc_bytes file = pc_test_read(pc_test_source_path(specimen->path));
    struct trial t = {.specimen = specimen, .file = file, .data_start = 16, .data_end = file.size, .seed = 1};
    if (!specimen->is_pipe) {
        t.data_start = (size_t)pc_load_le64(file.data + DATA_SECTION_AT);
        t.data_end = t.data_start + (size_t)pc_load_le64(file.data + DATA_SECTION_AT + 8);
    }
    t.sound = read_all(specimen, file, false);
    REQUIRE(t.sound.outcome == PC_OUTCOME_OK && t.sound.samples.count > 10);
    t.copy = pc_arena_copy(pc_test_arena(), file.data, file.size);
    return t;
}

static size_t random_below(struct trial *t, size_t limit) {
    return (size_t)(pc_test_random(&t->seed) % limit);
}

static void check_invented(const struct trial *t, const char *damage, size_t at, size_t invented) {
    if (invented)
        CHECK_ROW(pc_arena_printf(pc_test_arena(), "%s, %s at %zu: %zu invented", t->specimen->path, damage,
                                  at, invented),
                  false);
}

/** Whether the bytes from `at` to `end` include the whole header of a record. */
static bool covers_header(const struct trial *t, size_t at, size_t end) {
    size_t record = t->data_start;
    while (record < at)
        record += pc_load_le16(t->file.data + record + 6);
    return record + 8 <= end;
}

static void test_holes(void) {
    for (size_t i = 0; i < PC_COUNT(specimens); i++) {
        struct trial t = begin_trial(&specimens[i]);
        size_t saved_in_all = 0;
        for (int round = 0; round < ROUNDS; round++) {
            size_t at = t.data_start + random_below(&t, t.data_end - t.data_start);
            size_t end = at + SHORTEST_HOLE_BYTES + random_below(&t, LONGEST_HOLE_BYTES);
            end = PC_MIN(end, t.file.size);
            memcpy(t.copy, t.file.data, t.file.size);
            for (size_t k = at; k < end; k++)
                t.copy[k] = round % 2 ? (uint8_t)pc_test_random(&t.seed) : 0;
            struct reading saved = read_all(t.specimen, pc_bytes_of(t.copy, t.file.size), false);
            if (covers_header(&t, at, end))
                CHECK_ROW(t.specimen->path, saved.outcome != PC_OUTCOME_OK);
            if (saved.outcome != PC_OUTCOME_OK)
                check_invented(&t, round % 2 ? "noise" : "zeros", at, count_invented(&saved, &t.sound));
            saved_in_all += saved.samples.count;
        }
        if (!t.specimen->is_compressed)
            CHECK_ROW(t.specimen->path, saved_in_all > ROUNDS * t.sound.samples.count / 2);
    }
}

static void test_flipped_bits(void) {
    for (size_t i = 0; i < PC_COUNT(specimens); i++) {
        struct trial t = begin_trial(&specimens[i]);
        for (int round = 0; round < ROUNDS; round++) {
            size_t at = t.data_start + random_below(&t, t.data_end - t.data_start);
            memcpy(t.copy, t.file.data, t.file.size);
            t.copy[at] ^= (uint8_t)(1 << random_below(&t, 8));
            struct reading saved = read_all(t.specimen, pc_bytes_of(t.copy, t.file.size), false);
            if (saved.outcome != PC_OUTCOME_OK)
                check_invented(&t, "a flip", at, count_invented(&saved, &t.sound));
        }
    }
}

// hiperf's stack table lies after the records, so a cut leaves those samples only their leaf.
static void test_cuts(void) {
    for (size_t i = 0; i < PC_COUNT(specimens); i++) {
        struct trial t = begin_trial(&specimens[i]);
        bool only_leaves = strstr(t.specimen->path, "stack-table");
        struct reading sound = read_all(t.specimen, t.file, only_leaves);
        for (int round = 0; round < ROUNDS; round++) {
            size_t at = random_below(&t, t.file.size);
            struct reading saved = read_all(t.specimen, pc_bytes_first(t.file, at), only_leaves);
            check_invented(&t, "a cut", at, count_invented(&saved, &sound));
        }
    }
}

PC_TEST_MAIN(TEST(test_holes), TEST(test_flipped_bits), TEST(test_cuts))
