// The public API, as a program that embeds the library uses it.
#include "core/api/converter.h"
#include "core/os/thread.h"
#include "tests/support/recording_builder.h"

#include <errno.h>
#include <zstd.h>

static struct pc_bytes demo(void) {
    return pc_test_read(pc_test_source_path("corpus/simpleperf/demo.data"));
}

static ptrdiff_t read_a_little(void *user, void *data, size_t size) {
    struct pc_bytes *rest = user;
    size = PC_MIN(PC_MIN(size, 37), rest->size);
    memcpy(data, rest->data, size);
    *rest = pc_bytes_after(*rest, size);
    return (ptrdiff_t)size;
}

static bool append(void *user, const void *data, size_t size) {
    errno = EDQUOT;
    if (user)
        pc_buffer_add(user, data, size);
    return user != NULL;
}

static enum pc_status through_callbacks(const struct pc_options *options, struct pc_bytes bytes,
                                        struct pc_buffer *out) {
    struct pc_input *input = pc_input_from_callback(read_a_little, &bytes, NULL);
    struct pc_output *output = pc_output_to_callback(append, out, NULL);
    enum pc_status status = pc_convert(options, input, output, NULL);
    pc_input_destroy(input);
    pc_output_destroy(output);
    return status;
}

static void test_callbacks_give_what_memory_gives(void) {
    static const char *const targets[] = {"pprof", "simpleperf", "hiperf"};
    for (size_t i = 0; i < PC_COUNT(targets); i++) {
        struct pc_options options = {.size = sizeof options, .to = targets[i], .no_files = true};
        struct pc_buffer out = {.arena = pc_test_arena()};
        CHECK_INT(through_callbacks(&options, demo(), &out), PC_OK);
        CHECK_ROW(targets[i], pc_bytes_equal(pc_buffer_view(&out), pc_test_convert(options, demo()).output));
        CHECK_INT(through_callbacks(&options, demo(), NULL), PC_E_IO);
    }
}

static void test_options_of_other_releases(void) {
    struct {
        struct pc_options known;
        uint64_t newer;
    } options = {.known = {.size = offsetof(struct pc_options, host_files), .fail_above = -1}};
    struct pc_buffer out = {.arena = pc_test_arena()};
    CHECK_INT(through_callbacks(&options.known, demo(), &out), PC_OK);
    options.known = (struct pc_options){.size = sizeof options};
    CHECK_INT(through_callbacks(&options.known, demo(), &out), PC_OK);
    const size_t wrong_sizes[] = {0, sizeof(size_t), offsetof(struct pc_options, time_end_ns), SIZE_MAX};
    for (size_t i = 0; i < PC_COUNT(wrong_sizes); i++)
        CHECK_INT(through_callbacks(&(struct pc_options){.size = wrong_sizes[i]}, demo(), &out), PC_E_USAGE);
    options.newer = 1;
    CHECK_INT(through_callbacks(&options.known, demo(), &out), PC_E_USAGE);
}

static bool refuse(void *user, const struct pc_progress *progress) {
    *(uint64_t *)user = progress->bytes_total;
    return progress->bytes_read == 0;
}

static void test_cancelling_ends_one_job(void) {
    uint64_t total = 0;
    CHECK_INT(
        pc_test_convert((struct pc_options){.progress = refuse, .progress_user = &total}, demo()).status,
        PC_E_CANCELLED);
    CHECK_INT(total, demo().size);

    struct pc_converter *converter = pc_converter_create(NULL);
    struct pc_input *input = pc_input_from_memory(demo().data, demo().size, NULL);
    struct pc_output *output = pc_output_to_memory();
    pc_converter_cancel(converter);
    CHECK_INT(pc_converter_convert(converter, &input, 1, output, NULL), PC_E_CANCELLED);
    CHECK_INT(pc_converter_convert(converter, &input, 1, output, NULL), PC_OK);
    CHECK_INT(pc_converter_convert(converter, &input, 0, output, NULL), PC_E_USAGE);
    CHECK_INT(pc_converter_convert(converter, &input, 1, NULL, NULL), PC_E_NOMEM);
    CHECK_INT(pc_converter_convert(NULL, &input, 1, output, NULL), PC_E_NOMEM);
    pc_output_destroy(output);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
}

static struct pc_bytes wrapped(struct pc_bytes bytes) {
    size_t bound = ZSTD_compressBound(bytes.size);
    void *packed = pc_arena_array(pc_test_arena(), bound, 1);
    return pc_bytes_of(packed, ZSTD_compress(packed, bound, bytes.data, bytes.size, 1));
}

static void test_each_limit_names_its_option(void) {
    static const struct {
        struct pc_options options;
        const char *option;
    } cases[] = {
        {{.max_memory_bytes = 100000}, "--max-memory"},
        {{.max_unpacked_bytes = 10000}, "--max-unpacked"},
        {{.max_stack_depth = 2}, "--max-stack-depth"},
        {{.max_name_bytes = 3}, "--max-name-length"},
        {{.max_events = 1}, "--max-events"},
        {{.max_nesting = 1}, "--max-nesting"},
    };
    struct pc_bytes input =
        wrapped(wrapped(pc_test_read(pc_test_source_path("corpus/simpleperf/tracepoint.data"))));
    CHECK_INT(pc_test_convert((struct pc_options){0}, input).outcome, PC_OUTCOME_OK);
    for (size_t i = 0; i < PC_COUNT(cases); i++) {
        struct pc_test_result result = pc_test_convert(cases[i].options, input);
        CHECK_ROW(cases[i].option, result.status == PC_E_LIMIT);
        CHECK_CONTAINS(result.error, cases[i].option);
    }
}

static void test_refusals_say_what_the_input_is(void) {
    CHECK_CONTAINS(
        pc_test_convert((struct pc_options){0}, pc_test_read(pc_test_source_path("corpus/symfs/demo/demo")))
            .error,
        "an ELF binary");
    CHECK_CONTAINS(pc_test_convert((struct pc_options){0}, pc_bytes_str("")).error, "empty");
    CHECK_CONTAINS(pc_test_convert((struct pc_options){.from = "hiperf"}, demo()).error,
                   "this is simpleperf, not hiperf");
    CHECK_CONTAINS(pc_test_samples_of_file((struct pc_options){.no_files = true},
                                           pc_test_source_path("corpus/perf/demo.data"))
                       .error,
                   "forbidden");
}

static void test_text_that_begins_like_a_magic_is_text(void) {
    static const char *const lines[] = {"SIMPLEPERF;main 3\n", "HIPERF_PB_;main 3\n",
                                        "PERFILE2;some_main 3\n"};
    for (size_t i = 0; i < PC_COUNT(lines); i++)
        CHECK_STR((const char *)pc_test_convert((struct pc_options){.to = "folded"}, pc_bytes_str(lines[i]))
                      .output.data,
                  lines[i]);
}

static bool count_item(void *user, const struct pc_item_info *item) {
    size_t *counts = user;
    bool is_whole =
        item->kind != PC_ITEM_RECORD || pc_load_le16((const uint8_t *)item->data + 6) == item->size;
    counts[item->kind] += is_whole && (item->kind != PC_ITEM_RECORD || strcmp(item->name, "SAMPLE") == 0);
    return true;
}

static void test_items_come_unpacked(void) {
    const char *path = pc_test_source_path("corpus/simpleperf/zstd.data");
    struct pc_converter *converter = pc_converter_create(NULL);
    struct pc_input *input = pc_input_from_path(path);
    size_t counts[3] = {0};
    CHECK_INT(pc_converter_walk_items(converter, input, count_item, counts, NULL), PC_OK);
    CHECK(counts[PC_ITEM_ATTR] == 1 && counts[PC_ITEM_FEATURE] > 3);
    CHECK_INT(counts[PC_ITEM_RECORD], pc_test_samples_of_file((struct pc_options){0}, path).samples.read);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
}

struct worker {
    struct pc_os_thread thread;
    struct pc_converter *converter;
    struct pc_input *input;
    struct pc_output *output;
};

static void *convert_on_thread(void *argument) {
    struct worker *worker = argument;
    pc_converter_convert(worker->converter, &worker->input, 1, worker->output, NULL);
    return NULL;
}

/** Converts a recording that needs binaries, for names and for unwinding, on four threads at once. */
static void check_threads(bool share) {
    const struct pc_options options = {.size = sizeof options, .symfs = pc_test_source_path("corpus/symfs")};
    struct pc_bytes bytes = pc_test_read(pc_test_source_path("corpus/perf/stack-dumps.data"));
    struct pc_bytes want = pc_test_convert(options, bytes).output;
    struct worker workers[4];
    for (size_t i = 0; i < PC_COUNT(workers); i++) {
        workers[i] = (struct worker){.converter = pc_converter_create(&options),
                                     .input = pc_input_from_memory(bytes.data, bytes.size, NULL),
                                     .output = pc_output_to_memory()};
        if (share) {
            CHECK_INT(pc_converter_share_binaries(workers[i].converter, workers[0].converter), PC_OK);
            CHECK(workers[i].converter->workspace.binaries == workers[0].converter->workspace.binaries);
        }
    }
    for (size_t i = 0; i < PC_COUNT(workers); i++)
        REQUIRE(pc_os_thread_start(&workers[i].thread, convert_on_thread, &workers[i]));
    for (size_t i = 0; i < PC_COUNT(workers); i++) {
        pc_os_thread_join(&workers[i].thread);
        size_t size = 0;
        const void *data = pc_output_data(workers[i].output, &size);
        CHECK(size && pc_bytes_equal(pc_bytes_of(data, size), want));
        pc_converter_destroy(workers[i].converter); // The others may still be at work.
        pc_input_destroy(workers[i].input);
        pc_output_destroy(workers[i].output);
    }
}

static void test_handles_are_independent(void) {
    check_threads(false);
}

static void test_converters_can_share_binaries(void) {
    check_threads(true);
}

PC_TEST_MAIN(TEST(test_callbacks_give_what_memory_gives), TEST(test_options_of_other_releases),
             TEST(test_cancelling_ends_one_job), TEST(test_each_limit_names_its_option),
             TEST(test_refusals_say_what_the_input_is), TEST(test_text_that_begins_like_a_magic_is_text),
             TEST(test_items_come_unpacked), TEST(test_handles_are_independent),
             TEST(test_converters_can_share_binaries))
