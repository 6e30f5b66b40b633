// A loaded profile has to give what a conversion of its inputs gives, whatever it has been used for before.
#include "core/api/converter.h"
#include "core/base/text.h"
#include "tests/support/test.h"

#include <stdio.h>

#define DEMO "corpus/simpleperf/demo.data"

static struct pc_bytes corpus_file(const char *name) {
    return pc_test_read(pc_test_source_path(name));
}

/** Bytes behind the callbacks of an input, with a count of how many were read. */
struct store {
    struct pc_bytes bytes;
    size_t position, read_bytes;
};

static bool read_at(void *user, uint64_t offset, void *data, size_t size) {
    struct store *store = user;
    memcpy(data, store->bytes.data + offset, size);
    store->read_bytes += size;
    return true;
}

static ptrdiff_t read_on(void *user, void *data, size_t size) {
    struct store *store = user;
    size = PC_MIN(size, store->bytes.size - store->position);
    read_at(store, store->position, data, size);
    store->position += size;
    return (ptrdiff_t)size;
}

static bool add_side_file(void *user, const char *name, const void *data, size_t size) {
    pc_buffer_printf(user, "%s\n", name);
    pc_buffer_add(user, data, size);
    return true;
}

/** All that a job gave: its status, report, output and side files. It converts if `profile` is NULL. */
static struct pc_bytes result_of(struct pc_converter *converter, struct pc_loaded_profile *profile,
                                 struct pc_input *const *inputs, size_t count) {
    struct pc_buffer all = {.arena = pc_test_arena()};
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    pc_output_set_side_files(output, add_side_file, &all);
    const enum pc_status status = profile ? pc_converter_write(converter, profile, output, &report)
                                          : pc_converter_convert(converter, inputs, count, output, &report);
    struct pc_bytes bytes = {0};
    bytes.data = pc_output_data(output, &bytes.size);
    pc_buffer_printf(&all, "%d %s\n", (int)status, pc_report_json(report));
    pc_buffer_bytes(&all, bytes);
    pc_report_destroy(report);
    pc_output_destroy(output);
    REQUIRE(all.data);
    return pc_buffer_view(&all);
}

/** `settings` are pairs of a name and a value, and end in NULL. */
static struct pc_converter *converter_with(const char *const *settings) {
    struct pc_converter *converter = pc_converter_create(NULL);
    for (; *settings; settings += 2)
        REQUIRE(pc_converter_set(converter, settings[0], settings[1]) == PC_OK);
    return converter;
}
#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DEFAULTS ((const char *const[]){NULL})

static struct pc_loaded_profile *load(const char *const *settings, struct pc_input *const *inputs,
                                      size_t count) {
    struct pc_converter *converter = converter_with(settings);
    struct pc_loaded_profile *profile = NULL;
    CHECK_INT(pc_converter_read(converter, inputs, count, &profile, NULL), PC_OK);
    pc_converter_destroy(converter);
    return profile;
}

static void check_every_format(const char *const *names, const char *const *for_reading,
                               const char *const *for_writing) {
    struct pc_input *inputs[2];
    size_t count = 0;
    for (; names[count]; count++)
        inputs[count] = pc_input_from_path(pc_test_source_path(names[count]));
    struct pc_loaded_profile *profile = load(for_reading, inputs, count);
    struct pc_converter *converter = converter_with(for_writing);
    for (size_t i = 0; pc_format_at(i); i++) {
        if (!pc_format_at(i)->writable)
            continue;
        pc_converter_set(converter, "to", pc_format_at(i)->name);
        CHECK_ROW(pc_arena_printf(pc_test_arena(), "%s as %s", names[0], pc_format_at(i)->name),
                  pc_bytes_equal(result_of(converter, profile, NULL, 0),
                                 result_of(converter, NULL, inputs, count)));
    }
    pc_converter_destroy(converter);
    pc_loaded_profile_destroy(profile);
    while (count)
        pc_input_destroy(inputs[--count]);
}

static void test_every_format_is_as_in_a_conversion(void) {
    static const char *const names[] = {"simpleperf/offcpu.data", "simpleperf/tracepoint.data",
                                        "perf/group.data",        "perf/directory.data",
                                        "hiperf/app.data",        "perf-script/one-line.txt",
                                        "pprof/demo.pb.gz",       "pprof-text/heap.txt",
                                        "folded/demo.folded",     "perfetto/app.pftrace",
                                        "art-trace/app.trace",    "report-sample/offcpu.trace"};
    for (size_t i = 0; i < PC_COUNT(names); i++)
        check_every_format(SETTINGS(pc_arena_printf(pc_test_arena(), "corpus/%s", names[i])), DEFAULTS,
                           DEFAULTS);
}

static void test_merges_and_options_are_as_in_a_conversion(void) {
    const char *const *one = SETTINGS("corpus/simpleperf/zstd.data");
    const char *const *symbols = SETTINGS("symfs", pc_test_source_path("corpus/symfs"), "redact", NULL);
    const char *const *nothing = SETTINGS("where", "arch=none");
    check_every_format(SETTINGS(one[0], "corpus/hiperf/app.data"), DEFAULTS, SETTINGS("each-sample", NULL));
    check_every_format(SETTINGS("corpus/perf/pipe.data"), symbols, symbols);
    check_every_format(SETTINGS("corpus/hiperf"), DEFAULTS, DEFAULTS);
    check_every_format(one, nothing, nothing);
    check_every_format(one, SETTINGS("focus", "shade"), SETTINGS("focus", "update"));
    check_every_format(one, DEFAULTS, SETTINGS("label", "a=b", "standard-types", NULL, "tree", NULL));
}

static void test_viewers_take_no_second_reading(void) {
    struct store store = {.bytes = corpus_file(DEMO)};
    struct pc_input *input = pc_input_from_seekable(read_at, store.bytes.size, &store, NULL);
    struct pc_loaded_profile *profile = load(DEFAULTS, &input, 1);
    const size_t read_once = store.read_bytes;
    CHECK(read_once >= store.bytes.size);
    for (const char *const *to = SETTINGS("pprof", "flamegraph", "svg", "folded", "top", "firefox",
                                          "speedscope", "perfetto", "perf-script", "hiperf");
         *to; to++) {
        struct pc_converter *converter = converter_with(SETTINGS("to", *to));
        CHECK_ROW(*to, pc_bytes_starts(result_of(converter, profile, NULL, 0), "0 "));
        CHECK_ROW(*to, (store.read_bytes == read_once) ==
                           (strcmp(*to, "perf-script") != 0 && strcmp(*to, "hiperf") != 0));
        pc_converter_destroy(converter);
    }
    pc_loaded_profile_destroy(profile);
    pc_input_destroy(input);
}

static void test_inputs_need_not_last(void) {
    struct store store = {.bytes = corpus_file(DEMO)};
    const char *path = pc_test_scratch_path("upload");
    pc_test_write(path, store.bytes);
    struct pc_input *inputs[] = {pc_input_from_callback(read_on, &store, path), pc_input_from_path(path)};
    struct pc_converter *converter = converter_with(SETTINGS("to", "hiperf"));
    const struct pc_bytes wanted = result_of(converter, NULL, inputs + 1, 1);
    for (size_t i = 0; i < PC_COUNT(inputs); i++) {
        struct pc_loaded_profile *profile = load(DEFAULTS, inputs + i, 1);
        pc_input_destroy(inputs[i]);
        CHECK(i == 0 || remove(path) == 0);
        CHECK(pc_bytes_equal(result_of(converter, profile, NULL, 0), wanted));
        pc_loaded_profile_destroy(profile);
    }
    CHECK_INT(store.read_bytes, store.bytes.size);
    pc_converter_destroy(converter);
}

/** Far more samples than stacks, and too large a file to be copied. */
static struct pc_bytes many_lines(void) {
    struct pc_buffer text = {.arena = pc_test_arena()};
    for (int i = 0; i < 150000; i++)
        pc_buffer_str(&text, "main;f 1\n");
    return pc_buffer_view(&text);
}

static void test_samples_that_do_not_fit_are_not_kept(void) {
    const struct pc_bytes text = many_lines();
    const char *path = pc_test_scratch_path("many.folded");
    pc_test_write(path, text);
    struct pc_input *input = pc_input_from_path(path);
    const char *const *settings = SETTINGS("max-memory", "4M", "to", "folded");
    struct pc_loaded_profile *profile = load(settings, &input, 1);
    struct pc_converter *converter = converter_with(settings);
    struct pc_data_table *table = NULL;
    CHECK(pc_bytes_ends(result_of(converter, profile, NULL, 0), "\nmain;f 150000\n"));
    CHECK_INT(pc_converter_table(converter, profile, "samples", &table, NULL), PC_E_LIMIT);

    FILE *file = fopen(path, "ab");
    REQUIRE(file && fputs("main;g 1\n", file) >= 0 && fclose(file) == 0);
    CHECK(pc_text_contains(result_of(converter, profile, NULL, 0), "has changed since it was read"));
    pc_converter_destroy(converter);
    pc_loaded_profile_destroy(profile);
    pc_input_destroy(input);
}

static void test_a_large_file_may_be_removed(void) {
    const char *path = pc_test_scratch_path("many.folded");
    pc_test_write(path, many_lines());
    struct pc_input *input = pc_input_from_path(path);
    struct pc_loaded_profile *profile = load(DEFAULTS, &input, 1);
    struct pc_converter *converter = converter_with(SETTINGS("to", "folded", "remove-method", "main"));
    CHECK(remove(path) == 0);
    CHECK(pc_bytes_ends(result_of(converter, profile, NULL, 0), "\nf 150000\n"));
    pc_converter_destroy(converter);
    pc_loaded_profile_destroy(profile);
    pc_input_destroy(input);
}

/** Returns the first status that is not PC_OK. */
static enum pc_status use_in_every_way(struct pc_converter *converter, struct pc_input *input) {
    struct pc_loaded_profile *profile = NULL;
    struct pc_sample_iterator *samples = NULL;
    struct pc_output *output = pc_output_to_memory();
    enum pc_status status = pc_converter_read(converter, &input, 1, &profile, NULL);
    status = status ? status : pc_converter_write(converter, profile, output, NULL);
    status = status ? status : pc_converter_samples(converter, profile, &samples, NULL);
    for (const char *const *name = SETTINGS("samples", "stacks", "frames", "threads", "events", "top");
         *name && !status; name++) {
        struct pc_data_table *table = NULL;
        status = pc_converter_table(converter, profile, *name, &table, NULL);
        pc_data_table_destroy(table);
    }
    status = status ? status : pc_converter_compare(converter, profile, profile, output, NULL);
    pc_sample_iterator_destroy(samples);
    pc_output_destroy(output);
    pc_loaded_profile_destroy(profile);
    return status;
}

static void test_any_allocation_may_fail(void) {
    static const char text[] = "main;f 3\nmain;g;f 5\n";
    struct pc_input *input = pc_input_from_memory(text, sizeof text - 1, NULL);
    struct pc_converter *converter = converter_with(SETTINGS("to", "svg"));
    struct pc_context *ctx = &converter->workspace.ctx;
    long nth = 0;
    enum pc_status status = PC_OK;
    do {
        atomic_store(&ctx->fail_at[PC_FAULT_ALLOC], ++nth);
        status = use_in_every_way(converter, input);
        CHECK_INT(atomic_load(&ctx->used_bytes), 0);
    } while (status == PC_E_NOMEM);
    CHECK_INT(status, PC_OK);
    CHECK(nth > 100 && atomic_load(&ctx->fail_at[PC_FAULT_ALLOC]) > 0);
    pc_converter_destroy(converter);
    pc_input_destroy(input);
}

static void test_a_comparison_is_as_a_diff(void) {
    struct pc_input *inputs[] = {pc_input_from_path(pc_test_source_path(DEMO)),
                                 pc_input_from_path(pc_test_source_path("corpus/simpleperf/slower.data"))};
    struct pc_loaded_profile *base = load(DEFAULTS, inputs, 1), *changed = load(DEFAULTS, inputs + 1, 1);
    struct pc_converter *converter = converter_with(DEFAULTS);
    struct pc_output *got = pc_output_to_memory(), *wanted = pc_output_to_memory();
    CHECK_INT(pc_converter_compare(converter, base, changed, got, NULL), PC_OK);
    CHECK_INT(pc_converter_diff(converter, inputs[0], inputs[1], wanted, NULL), PC_OK);
    CHECK_STR(pc_output_data(got, &(size_t){0}), pc_output_data(wanted, &(size_t){0}));
    pc_output_destroy(got);
    pc_output_destroy(wanted);
    pc_converter_destroy(converter);
    pc_loaded_profile_destroy(base);
    pc_loaded_profile_destroy(changed);
    pc_input_destroy(inputs[0]);
    pc_input_destroy(inputs[1]);
}

static const struct pc_data_column *column_named(const struct pc_data_table *table, const char *name) {
    size_t i = 0;
    while (pc_data_table_column(table, i) && strcmp(pc_data_table_column(table, i)->name, name) != 0)
        i++;
    REQUIRE(pc_data_table_column(table, i));
    return pc_data_table_column(table, i);
}

static void test_samples_and_tables_outlive_the_profile(void) {
    static const char text[] = "main;f 3\nmain;g;f 5\nmain;f 7\n";
    struct pc_input *input = pc_input_from_memory(text, sizeof text - 1, NULL);
    struct pc_loaded_profile *profile = load(DEFAULTS, &input, 1);
    struct pc_converter *converter = converter_with(DEFAULTS);
    struct pc_sample_iterator *iterator = NULL;
    struct pc_data_table *samples = NULL, *stacks = NULL, *frames = NULL, *top = NULL, *none = NULL;
    REQUIRE(pc_converter_samples(converter, profile, &iterator, NULL) == PC_OK);
    REQUIRE(pc_converter_table(converter, profile, "samples", &samples, NULL) == PC_OK);
    REQUIRE(pc_converter_table(converter, profile, "stacks", &stacks, NULL) == PC_OK);
    REQUIRE(pc_converter_table(converter, profile, "frames", &frames, NULL) == PC_OK);
    REQUIRE(pc_converter_table(converter, profile, "top", &top, NULL) == PC_OK);
    CHECK_INT(pc_converter_table(converter, profile, "tops", &none, NULL), PC_E_USAGE);
    pc_converter_destroy(converter);
    pc_loaded_profile_destroy(profile);
    pc_input_destroy(input);

    struct pc_buffer seen = {.arena = pc_test_arena()};
    for (const struct pc_sample_info *sample; (sample = pc_sample_iterator_next(iterator));) {
        for (size_t i = 0; i < sample->depth; i++)
            pc_buffer_printf(&seen, "%s#%d ", sample->frames[i]->function, (int)sample->frames[i]->id);
        pc_buffer_printf(&seen, "#%d %d\n", (int)sample->stack_id, (int)sample->period);
    }
    CHECK_STR(pc_buffer_cstr(&seen), "f#0 main#1 #0 3\nf#0 g#2 main#1 #1 5\nf#0 main#1 #0 7\n");
    CHECK_INT(pc_data_table_rows(samples), 3);
    CHECK(!memcmp(column_named(samples, "stack")->values, (uint32_t[]){0, 1, 0}, 3 * sizeof(uint32_t)));
    CHECK_INT(column_named(samples, "cpu")->validity[0] & 7, 0);
    CHECK(!memcmp(column_named(stacks, "frames")->offsets, (int32_t[]){0, 2, 5}, 3 * sizeof(int32_t)));
    CHECK(!memcmp(column_named(stacks, "frames")->values, (uint32_t[]){0, 1, 0, 2, 1}, 5 * sizeof(uint32_t)));
    CHECK(!memcmp(column_named(frames, "function")->values, "fmaing", 6));
    CHECK(!memcmp(column_named(top, "name")->values, "fmaing", 6));
    CHECK(!memcmp(column_named(top, "total")->values, (int64_t[]){15, 15, 5}, 3 * sizeof(int64_t)));
    CHECK(((const double *)column_named(top, "total_percent")->values)[0] == 100);
    pc_sample_iterator_destroy(iterator);
    struct pc_data_table *const tables[] = {samples, stacks, frames, top};
    for (size_t i = 0; i < PC_COUNT(tables); i++)
        pc_data_table_destroy(tables[i]);
}

PC_TEST_MAIN(TEST(test_every_format_is_as_in_a_conversion),
             TEST(test_merges_and_options_are_as_in_a_conversion), TEST(test_viewers_take_no_second_reading),
             TEST(test_inputs_need_not_last), TEST(test_samples_that_do_not_fit_are_not_kept),
             TEST(test_a_large_file_may_be_removed), TEST(test_any_allocation_may_fail),
             TEST(test_a_comparison_is_as_a_diff), TEST(test_samples_and_tables_outlive_the_profile))
