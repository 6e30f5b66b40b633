// A C program that follows 1.0.0's header still compiles, and one that was built against it still runs.
//
// The first part repeats what that header declared, so a change to a name, type, value or layout stops the
// build or fails a test. The second part calls each function as docs/library.md did. See README.md.
#include <perfconv/perfconv.h>

#include "tests/support/test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#define O_CLOEXEC O_NOINHERIT
#endif

/* ---- What the header declared ---- */

typedef const char *text;
typedef const char *const *text_list;
typedef const void *opaque_bytes;
typedef void *user_data;
typedef const struct pc_range *range_list;
typedef const struct pc_frame_info *const *frame_list;
typedef bool (*progress_callback)(void *user, const struct pc_progress *progress);

// clang-format off
#define OPTIONS(F, S) \
    F(S, size_t, size) F(S, text, from) F(S, text, to) F(S, bool, raw) F(S, bool, strict) F(S, unsigned, threads) \
    F(S, progress_callback, progress) F(S, user_data, progress_user) \
    F(S, uint64_t, max_memory_bytes) F(S, uint64_t, max_unpacked_bytes) F(S, uint32_t, max_stack_depth) \
    F(S, uint32_t, max_name_bytes) F(S, uint32_t, max_events) F(S, uint32_t, max_nesting) F(S, bool, no_files) \
    F(S, text, symfs) F(S, text_list, symdirs) F(S, text, kallsyms) F(S, text, vmlinux) \
    F(S, text_list, proguard_mapping_files) F(S, bool, debuginfod) F(S, bool, no_inline) F(S, bool, no_demangle) \
    F(S, enum pc_unwind_mode, unwind) \
    F(S, bool, show_art_frames) F(S, bool, show_event_counters) F(S, bool, mark_incomplete) \
    F(S, bool, no_thread_labels) F(S, bool, unify_events) F(S, enum pc_offcpu_mode, trace_offcpu) \
    F(S, enum pc_granularity, granularity) F(S, uint32_t, max_chain_length) F(S, uint32_t, remove_gaps) \
    F(S, text_list, remove_methods) F(S, text_list, aggregate_threads) F(S, text_list, tagroots) \
    F(S, bool, compress) F(S, bool, decompress) F(S, bool, legacy_symbols) F(S, bool, dedup_stack) \
    F(S, bool, each_sample) F(S, bool, percpu_samples) F(S, bool, annotate_frames) F(S, bool, json) \
    F(S, uint32_t, rows) F(S, bool, normalize) \
    F(S, text_list, events) F(S, text_list, dsos) \
    F(S, struct pc_ranges, include_pids) F(S, struct pc_ranges, exclude_pids) \
    F(S, struct pc_ranges, include_tids) F(S, struct pc_ranges, exclude_tids) F(S, struct pc_ranges, cpus) \
    F(S, text_list, include_process_names) F(S, text_list, exclude_process_names) \
    F(S, text_list, include_thread_names) F(S, text_list, exclude_thread_names) \
    F(S, text_list, focus) F(S, text_list, ignore) F(S, text, filter_file) \
    F(S, uint64_t, time_start_ns) F(S, uint64_t, time_end_ns)
#define FORMAT_INFO(F, S) \
    F(S, text, name) F(S, text, summary) F(S, text_list, extensions) \
    F(S, bool, readable) F(S, bool, writable) F(S, bool, for_terminal)
#define RANGE(F, S) F(S, int64_t, first) F(S, int64_t, last)
#define RANGES(F, S) F(S, range_list, at) F(S, size_t, count)
#define PROGRESS(F, S) F(S, uint64_t, bytes_read) F(S, uint64_t, bytes_total)
#define SAMPLE_COUNTS(F, S) \
    F(S, uint64_t, read) F(S, uint64_t, written) F(S, uint64_t, dropped) F(S, uint64_t, lost)
#define FRAME_INFO(F, S) \
    F(S, uint64_t, address) F(S, uint64_t, file_offset) F(S, text, module) F(S, text, build_id) \
    F(S, text, function) F(S, text, file) F(S, uint32_t, line) F(S, bool, inlined) F(S, bool, kernel)
#define SAMPLE_INFO(F, S) \
    F(S, text, event) F(S, int64_t, count) F(S, int64_t, period) F(S, uint64_t, time_ns) \
    F(S, int32_t, pid) F(S, int32_t, tid) F(S, int32_t, cpu) F(S, text, thread) F(S, text, process) \
    F(S, size_t, depth) F(S, frame_list, frames)
#define ITEM_INFO(F, S) \
    F(S, enum pc_item_kind, kind) F(S, uint32_t, type) F(S, text, name) F(S, uint64_t, offset) \
    F(S, opaque_bytes, data) F(S, size_t, size) F(S, bool, big_endian) F(S, text, json)

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression,clang-analyzer-optin.performance.Padding)
#define DECLARE_FIELD(S, type, field) type field;
#define ASSERT_FIELD(S, type, field) \
    _Static_assert(offsetof(struct S, field) == offsetof(struct released_##S, field), #S "." #field " moved"); \
    _Static_assert(_Generic(((struct S *)0)->field, type: 1, default: 0), #S "." #field " has another type");
/** Declares `struct released_S` with those fields, and asserts that `struct S` begins with the same. */
#define RELEASED_STRUCT(S, FIELDS) struct released_##S { FIELDS(DECLARE_FIELD, S) }; FIELDS(ASSERT_FIELD, S)

RELEASED_STRUCT(pc_options, OPTIONS)
RELEASED_STRUCT(pc_format_info, FORMAT_INFO)
RELEASED_STRUCT(pc_range, RANGE)
RELEASED_STRUCT(pc_ranges, RANGES)
RELEASED_STRUCT(pc_progress, PROGRESS)
RELEASED_STRUCT(pc_sample_counts, SAMPLE_COUNTS)
RELEASED_STRUCT(pc_frame_info, FRAME_INFO)
RELEASED_STRUCT(pc_sample_info, SAMPLE_INFO)
RELEASED_STRUCT(pc_item_info, ITEM_INFO)
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression,clang-analyzer-optin.performance.Padding)
// clang-format on

_Static_assert(sizeof(struct pc_range) == sizeof(struct released_pc_range), "callers make arrays of ranges");

#define RELEASED_VALUE(name, value) _Static_assert((name) == (value), #name " has another value")
RELEASED_VALUE(PC_OK, 0);
RELEASED_VALUE(PC_E_USAGE, 1);
RELEASED_VALUE(PC_E_FORMAT, 2);
RELEASED_VALUE(PC_E_CORRUPT, 3);
RELEASED_VALUE(PC_E_UNSUPPORTED, 4);
RELEASED_VALUE(PC_E_LIMIT, 5);
RELEASED_VALUE(PC_E_NOMEM, 6);
RELEASED_VALUE(PC_E_IO, 7);
RELEASED_VALUE(PC_E_CANCELLED, 8);
RELEASED_VALUE(PC_E_STRICT, 9);
RELEASED_VALUE(PC_UNWIND_DEFAULT, 0);
RELEASED_VALUE(PC_UNWIND_ALWAYS, 1);
RELEASED_VALUE(PC_UNWIND_NEVER, 2);
RELEASED_VALUE(PC_OFFCPU_DEFAULT, 0);
RELEASED_VALUE(PC_OFFCPU_ON, 1);
RELEASED_VALUE(PC_OFFCPU_OFF, 2);
RELEASED_VALUE(PC_OFFCPU_BOTH, 3);
RELEASED_VALUE(PC_OFFCPU_MIXED, 4);
RELEASED_VALUE(PC_BY_ADDRESS, 0);
RELEASED_VALUE(PC_BY_LINE, 1);
RELEASED_VALUE(PC_BY_FUNCTION, 2);
RELEASED_VALUE(PC_OUTCOME_OK, 0);
RELEASED_VALUE(PC_OUTCOME_DAMAGED, 1);
RELEASED_VALUE(PC_OUTCOME_FAILED, 2);
RELEASED_VALUE(PC_ITEM_ATTR, 0);
RELEASED_VALUE(PC_ITEM_FEATURE, 1);
RELEASED_VALUE(PC_ITEM_RECORD, 2);

// A declaration that conflicts with today's header does not compile.
// NOLINTBEGIN(readability-redundant-declaration,readability-named-parameter)
const char *pc_version(void);
const char *pc_built_with(void);
const struct pc_format_info *pc_format_at(size_t);
struct pc_input *pc_input_from_path(const char *);
struct pc_input *pc_input_from_fd(int, const char *);
struct pc_input *pc_input_from_memory(const void *, size_t, const char *);
struct pc_input *pc_input_from_callback(ptrdiff_t (*)(void *, void *, size_t), void *, const char *);
void pc_input_destroy(struct pc_input *);
struct pc_output *pc_output_to_path(const char *);
struct pc_output *pc_output_to_fd(int, const char *);
struct pc_output *pc_output_to_memory(void);
struct pc_output *pc_output_to_callback(bool (*)(void *, const void *, size_t), void *, const char *);
const void *pc_output_data(const struct pc_output *, size_t *);
void pc_output_destroy(struct pc_output *);
enum pc_outcome pc_report_outcome(const struct pc_report *);
const struct pc_sample_counts *pc_report_samples(const struct pc_report *);
const char *pc_report_format(const struct pc_report *);
const char *pc_report_error(const struct pc_report *);
const char *pc_report_summary(const struct pc_report *);
const char *pc_report_json(const struct pc_report *);
double pc_report_worst_regression(const struct pc_report *);
void pc_report_destroy(struct pc_report *);
enum pc_status pc_convert(const struct pc_options *, struct pc_input *, struct pc_output *,
                          struct pc_report **);
struct pc_converter *pc_converter_create(const struct pc_options *);
void pc_converter_destroy(struct pc_converter *);
void pc_converter_cancel(struct pc_converter *);
enum pc_status pc_converter_convert(struct pc_converter *, struct pc_input *const *, size_t,
                                    struct pc_output *, struct pc_report **);
enum pc_status pc_converter_diff(struct pc_converter *, struct pc_input *, struct pc_input *,
                                 struct pc_output *, struct pc_report **);
enum pc_status pc_converter_info(struct pc_converter *, struct pc_input *, struct pc_output *,
                                 struct pc_report **);
enum pc_status pc_converter_dump(struct pc_converter *, struct pc_input *, struct pc_output *,
                                 struct pc_report **);
enum pc_status pc_converter_walk_samples(struct pc_converter *, struct pc_input *,
                                         bool (*)(void *, const struct pc_sample_info *), void *,
                                         struct pc_report **);
enum pc_status pc_converter_walk_items(struct pc_converter *, struct pc_input *,
                                       bool (*)(void *, const struct pc_item_info *), void *,
                                       struct pc_report **);
// NOLINTEND(readability-redundant-declaration,readability-named-parameter)

/* ---- Programs ---- */

static const char recording[] = "tests/compatibility/1.0.0/zstd/simpleperf.data"; // It has 79 samples.
static const char script[] = "app 10/10 [000] 1.000000: 1 cpu-clock:\n\t1000 work+0x1 (/bin/app)\n\n"
                             "render 10/11 [001] 2.000000: 2 cpu-clock:\n\t3000 draw+0x1 (/bin/app)\n\n";

struct collected_text {
    char bytes[1 << 16];
    size_t size;
};

/** Keeps the start of an output, as a string. */
static bool collect(void *user, const void *data, size_t size) {
    struct collected_text *collected = user;
    const size_t room = sizeof collected->bytes - 1 - collected->size, taken = size < room ? size : room;
    memcpy(collected->bytes + collected->size, data, taken);
    collected->size += taken;
    collected->bytes[collected->size] = '\0';
    return true;
}

static struct pc_input *input_of(const char *content) {
    return pc_input_from_memory(content, strlen(content), NULL);
}

static void test_the_version_and_the_formats(void) {
    CHECK_STR(pc_version(), PC_VERSION);
    CHECK(pc_built_with() != NULL);
    const struct pc_format_info *format = pc_format_at(0);
    for (size_t i = 1; format && strcmp(format->name, "pprof") != 0; i++)
        format = pc_format_at(i);
    REQUIRE(format != NULL);
    CHECK(format->readable && format->writable && !format->for_terminal && *format->summary);
    CHECK_STR(format->extensions[0], ".pb.gz");
}

static void test_an_upload_is_converted_in_memory(void) {
    struct pc_options options = PC_OPTIONS_INIT;
    options.to = "pprof";
    options.no_files = true;
    const char *path = pc_test_source_path(recording);
    struct pc_input *input = pc_input_from_memory(pc_test_read(path).data, pc_test_read(path).size, "upload");
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    REQUIRE(pc_convert(&options, input, output, &report) == PC_OK);

    size_t size = 0;
    const void *profile = pc_output_data(output, &size);
    CHECK(size > 2 && memcmp(profile, "\x1f\x8b", 2) == 0);
    const struct pc_sample_counts *samples = pc_report_samples(report);
    CHECK(samples->read == 79 && samples->written == 79 && samples->dropped == 0 && samples->lost == 0);
    CHECK_INT(pc_report_outcome(report), PC_OUTCOME_OK);
    CHECK_STR(pc_report_format(report), "simpleperf");
    CHECK_STR(pc_report_error(report), "");
    CHECK_CONTAINS(pc_report_summary(report), "79");
    CHECK_CONTAINS(pc_report_json(report), "\"status\":\"ok\"");
    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
}

/** What follows an old program's options in its memory must not be taken for newer fields. */
static void test_options_of_the_released_size(void) {
    const struct released_pc_options released = {
        .size = sizeof released, .to = "folded", .no_thread_labels = true, .time_end_ns = 500000000};
    for (size_t following_bytes = 0; following_bytes <= 4096; following_bytes += 4096) {
        void *options = malloc(sizeof released + following_bytes);
        REQUIRE(options != NULL);
        memset(options, 0xff, sizeof released + following_bytes);
        memcpy(options, &released, sizeof released);

        struct collected_text folded = {.size = 0};
        struct pc_input *input = input_of(script);
        struct pc_output *output = pc_output_to_callback(collect, &folded, NULL);
        CHECK_INT(pc_convert(options, input, output, NULL), PC_OK);
        struct pc_converter *converter = pc_converter_create(options);
        free(options);
        CHECK_INT(pc_converter_convert(converter, &input, 1, output, NULL), PC_OK);
        CHECK_STR(folded.bytes, "work 1\nwork 1\n");
        pc_converter_destroy(converter);
        pc_output_destroy(output);
        pc_input_destroy(input);
    }
}

static ptrdiff_t read_one_byte(void *user, void *data, size_t size) {
    const char **rest = user;
    if (size == 0 || **rest == '\0')
        return 0;
    *(char *)data = *(*rest)++;
    return 1;
}

static void test_paths_descriptors_and_callbacks(void) {
    const char *first = pc_test_scratch_path("first.folded"), *second = pc_test_scratch_path("second");
    const char *rest = "main 2\n";
    struct pc_input *input = pc_input_from_callback(read_one_byte, (void *)&rest, "callback");
    struct pc_output *output = pc_output_to_path(first);
    CHECK_INT(pc_convert(NULL, input, output, NULL), PC_OK);
    pc_output_destroy(output);
    pc_input_destroy(input);

    const int from = open(first, O_RDONLY | O_CLOEXEC),
              to = open(second, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(from >= 0 && to >= 0);
    struct pc_options options = PC_OPTIONS_INIT;
    options.to = "folded";
    options.no_thread_labels = true;
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_input *inputs[] = {pc_input_from_fd(from, NULL), input_of("main 3\n")};
    output = pc_output_to_fd(to, NULL);
    CHECK_INT(pc_converter_convert(converter, inputs, 2, output, NULL), PC_OK);
    pc_output_destroy(output);
    pc_input_destroy(inputs[0]);
    pc_input_destroy(inputs[1]);
    pc_converter_destroy(converter);
    CHECK(close(from) == 0 && close(to) == 0);
    CHECK(pc_test_read(second).size == 7 && memcmp(pc_test_read(second).data, "main 5\n", 7) == 0);
}

static void test_diff_info_and_dump(void) {
    struct pc_options options = PC_OPTIONS_INIT;
    options.json = options.normalize = true;
    struct pc_converter *converter = pc_converter_create(&options);
    struct collected_text json = {.size = 0};
    struct pc_output *output = pc_output_to_callback(collect, &json, "JSON");
    struct pc_input *base = input_of("parse 1000\nrest 1000\n"),
                    *changed = input_of("parse 3000\nrest 1000\n");
    struct pc_input *input = pc_input_from_path(pc_test_source_path(recording));
    struct pc_report *report = NULL;

    REQUIRE(pc_converter_diff(converter, base, changed, output, &report) == PC_OK);
    CHECK_INT(pc_report_worst_regression(report) + 0.5, 25); // From half of the total to three quarters.
    CHECK_CONTAINS(json.bytes, "\"worst_regression\"");
    CHECK_INT(pc_converter_info(converter, input, output, NULL), PC_OK);
    CHECK_CONTAINS(json.bytes, "\"samples\":79");
    CHECK_INT(pc_converter_dump(converter, input, output, NULL), PC_OK);
    CHECK_CONTAINS(json.bytes, "\"item\":\"attr\"");

    pc_report_destroy(report);
    pc_input_destroy(input);
    pc_input_destroy(changed);
    pc_input_destroy(base);
    pc_output_destroy(output);
    pc_converter_destroy(converter);
}

static bool count_shading(void *count, const struct pc_sample_info *sample) {
    CHECK_STR(sample->event, "cpu-clock");
    CHECK_STR(sample->process, "demo");
    CHECK(sample->period == 1000000 && sample->time_ns > 0 && sample->pid == 17231 && sample->cpu >= 0);
    REQUIRE(sample->depth > 0);
    const struct pc_frame_info *leaf = sample->frames[0];
    if (strcmp(leaf->function, "game::Renderer::shade(double) const") == 0) {
        CHECK(sample->tid == sample->pid && strcmp(sample->thread, "demo") == 0);
        CHECK_STR(leaf->module, "/demo/demo");
        CHECK(*leaf->build_id && leaf->file_offset > 0 && leaf->address > leaf->file_offset);
        CHECK(!*leaf->file && leaf->line == 0 && !leaf->inlined && !leaf->kernel);
        *(int64_t *)count += sample->count;
    }
    return true;
}

static bool count_sample_records(void *count, const struct pc_item_info *item) {
    if (item->kind == PC_ITEM_RECORD && item->type == 9) {
        CHECK_STR(item->name, "SAMPLE");
        CHECK(item->offset > 0 && item->size > 8 && !item->big_endian && *(const uint8_t *)item->data == 9);
        CHECK_CONTAINS(item->json, "\"callchain\"");
        ++*(int64_t *)count;
    }
    return true;
}

static void test_walks(void) {
    struct pc_converter *converter = pc_converter_create(NULL);
    struct pc_input *input = pc_input_from_path(pc_test_source_path(recording));
    int64_t shading = 0, records = 0;
    CHECK_INT(pc_converter_walk_samples(converter, input, count_shading, &shading, NULL), PC_OK);
    CHECK_INT(shading, 34);
    CHECK_INT(pc_converter_walk_items(converter, input, count_sample_records, &records, NULL), PC_OK);
    CHECK_INT(records, 79);
    pc_converter_cancel(converter);
    CHECK_INT(pc_converter_walk_samples(converter, input, count_shading, &shading, NULL), PC_E_CANCELLED);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
}

static bool give_up(void *user, const struct pc_progress *progress) {
    (void)user;
    (void)progress;
    return false;
}

static void test_failures_have_their_statuses(void) {
    static const struct {
        const char *name, *input;
        struct pc_options options;
        enum pc_status status;
    } rows[] = {
        {.name = "unknown target", .input = script, .options.to = "nothing", .status = PC_E_USAGE},
        {.name = "another format", .input = script, .options.from = "perf", .status = PC_E_FORMAT},
        {.name = "cut header", .input = "PERFILE2h", .status = PC_E_CORRUPT},
        {.name = "deep stack", .input = "a;b;c 1\n", .options.max_stack_depth = 2, .status = PC_E_LIMIT},
        {.name = "progress", .input = script, .options.progress = give_up, .status = PC_E_CANCELLED},
        {.name = "no input", .input = NULL, .status = PC_E_NOMEM},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        struct pc_options options = rows[i].options;
        options.size = sizeof options;
        struct pc_input *input = rows[i].input ? input_of(rows[i].input) : NULL;
        struct pc_output *output = pc_output_to_memory();
        struct pc_report *report = NULL;
        CHECK_ROW(rows[i].name, pc_convert(&options, input, output, &report) == rows[i].status);
        CHECK_ROW(rows[i].name, pc_report_outcome(report) == PC_OUTCOME_FAILED && *pc_report_error(report));
        pc_report_destroy(report);
        pc_output_destroy(output);
        pc_input_destroy(input);
    }
}

PC_TEST_MAIN(TEST(test_the_version_and_the_formats), TEST(test_an_upload_is_converted_in_memory),
             TEST(test_options_of_the_released_size), TEST(test_paths_descriptors_and_callbacks),
             TEST(test_diff_info_and_dump), TEST(test_walks), TEST(test_failures_have_their_statuses))
