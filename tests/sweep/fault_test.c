// Fails each allocation, each read and each write in turn, for every reader and every writer. Each time an
// error must come back, with no memory, descriptor or temporary file left, and the earlier output intact.
#include "core/api/converter.h"
#include "core/api/registry.h"
#include "core/io/file.h"
#include "tests/sweep/specimen.h"

#include <fcntl.h>
#include <unistd.h>

typedef enum pc_status job_function(struct pc_converter *, struct pc_input *, struct pc_output *,
                                    struct pc_report **);

struct job {
    const char *name;
    job_function *run;
    struct pc_options options;
    const char *input, *folder, *output;
};

static const char earlier[] = "an earlier output";

static enum pc_status convert(struct pc_converter *converter, struct pc_input *input,
                              struct pc_output *output, struct pc_report **report_out) {
    return pc_converter_convert(converter, &input, 1, output, report_out);
}

static enum pc_status merge(struct pc_converter *converter, struct pc_input *input, struct pc_output *output,
                            struct pc_report **report_out) {
    return pc_converter_convert(converter, (struct pc_input *[]){input, input}, 2, output, report_out);
}

static enum pc_status diff(struct pc_converter *converter, struct pc_input *input, struct pc_output *output,
                           struct pc_report **report_out) {
    return pc_converter_diff(converter, input, input, output, report_out);
}

// `input` is the new side, and slower than these.
static enum pc_status diff_runs(struct pc_converter *converter, struct pc_input *input,
                                struct pc_output *output, struct pc_report **report_out) {
    static const char run[] = "main;f;g 1000\nmain;f;h 1000\nmain;f;i 1000\nmain 900\n";
    struct pc_input *base = pc_input_from_memory(run, strlen(run), "base");
    const enum pc_status status = pc_converter_diff_runs(converter, (struct pc_input *[]){base, base, base},
                                                         3, &input, 1, output, report_out);
    pc_input_destroy(base);
    return status;
}

static int count_descriptors(void) {
    int count = 0;
    for (int fd = 0; fd < 32; fd++)
        count += fcntl(fd, F_GETFD) != -1;
    return count;
}

static bool only_earlier_output_is_there(const struct job *job) {
    struct pc_arena arena = {.ctx = pc_test_arena()->ctx};
    struct pc_buffer content = {.arena = &arena};
    pc_name_vec names = {0};
    const bool intact = pc_file_list(&arena, job->folder, &names) && names.count == 1 &&
                        pc_file_read_all(job->output, &content) &&
                        pc_bytes_is(pc_buffer_view(&content), earlier);
    pc_arena_release(&arena);
    return intact;
}

// What is wrong, or NULL. `*done` says that the job has fewer than `nth` such operations.
static const char *run_with_fault(const struct job *job, enum pc_fault kind, long nth, bool *done) {
    const int descriptors = count_descriptors();
    struct pc_converter *converter = pc_converter_create(&job->options);
    struct pc_input *input = pc_input_from_path(job->input);
    struct pc_output *output = pc_output_to_path(job->output);
    struct pc_report *report = NULL;
    REQUIRE(converter);
    converter->workspace.ctx.fail_at[kind] = nth;
    const enum pc_status status = job->run(converter, input, output, &report);
    *done = converter->workspace.ctx.fail_at[kind] > 0;
    const bool leaked = converter->workspace.ctx.used_bytes != 0,
               explained = report && *pc_report_error(report);
    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
    pc_converter_destroy(converter);

    if (leaked || count_descriptors() != descriptors)
        return "memory or a descriptor is left";
    if (*done)
        return status == PC_OK && nth > 1 ? NULL : "the job does not work, or has no such operation";
    if (status != (kind == PC_FAULT_ALLOC ? PC_E_NOMEM : PC_E_IO) || !explained)
        return "it does not fail with the cause";
    return only_earlier_output_is_there(job) ? NULL : "the earlier output is changed, or a file is left";
}

static void sweep(const char *name, job_function *run, struct pc_options options, const char *input) {
    static const char *const kinds[PC_FAULT_KINDS] = {"allocation", "read", "write"};
    struct pc_arena *arena = pc_test_arena();
    options.size = sizeof options;
    options.symfs = pc_test_source_path("corpus/symfs");
    for (enum pc_fault kind = 0; kind < PC_FAULT_KINDS; kind++) {
        const char *folder = pc_test_scratch_path(pc_arena_printf(arena, "%s %s", name, kinds[kind]));
        const struct job job = {name,  run,    options,
                                input, folder, pc_arena_printf(arena, "%s/output", folder)};
        pc_test_write(job.output, pc_bytes_str(earlier));
        const char *wrong = NULL;
        long nth = 0;
        for (bool done = false; !done && !wrong;)
            wrong = run_with_fault(&job, kind, ++nth, &done);
        CHECK_ROW(pc_arena_printf(arena, "%s, %s %ld: %s", name, kinds[kind], nth, wrong ? wrong : ""),
                  !wrong);
    }
}

static const char *specimen_path(const struct pc_format *format) {
    const char *path = pc_test_scratch_path(pc_arena_printf(pc_test_arena(), "in/%s", format->info.name));
    pc_test_write(path, pc_test_specimen(format));
    return path;
}

static void test_every_reader(void) {
    for (const struct pc_format *const *format = pc_formats; *format; format++) {
        if ((*format)->info.readable)
            sweep((*format)->info.name, convert, (struct pc_options){.to = "perf"}, specimen_path(*format));
    }
}

static void test_every_writer(void) {
    const char *input = pc_test_source_path("corpus/simpleperf/offcpu.data");
    for (const struct pc_format *const *format = pc_formats; *format; format++) {
        if ((*format)->info.writable)
            sweep((*format)->info.name, convert, (struct pc_options){.to = (*format)->info.name}, input);
    }
}

static void test_transforms(void) {
    static const char *const any[] = {".", NULL}, *const none[] = {"^$x", NULL},
                             *const tags[] = {"comm", NULL}, *const events[] = {"cpu-clock", "missing", NULL};
    const char *java = pc_test_scratch_path("in/java"), *ranges = pc_test_scratch_path("in/ranges");
    const char *const mappings[] = {pc_test_source_path("fuzz/seeds/option_files/mapping.txt"), NULL};
    pc_test_write(ranges, pc_bytes_str("GLOBAL_BEGIN 1\n"));
    pc_test_write(java, pc_bytes_str("app 7/8 1.0: 1 cpu-clock:\n\t1 a.a.a (x_jit_app_cache:1-2)\n"
                                     "\t2 nterp (/apex/libart.so)\n\t3 a.a.a (base.vdex)\n"));
    const struct pc_options options = {.proguard_mapping_files = mappings,
                                       .remove_methods = none,
                                       .granularity = PC_BY_LINE,
                                       .remove_gaps = 1,
                                       .mark_incomplete = true,
                                       .tagroots = tags,
                                       .aggregate_threads = any,
                                       .include_thread_names = any,
                                       .ignore = none,
                                       .filter_file = ranges,
                                       .events = events};
    sweep("java", merge, options, java);
    sweep("off-CPU", merge, options, pc_test_source_path("corpus/simpleperf/offcpu.data"));
}

static void test_other_jobs(void) {
    const struct {
        const char *name, *input;
        job_function *run;
        struct pc_options options;
    } cases[] = {
        {"info", "corpus/simpleperf/zstd.data", pc_converter_info, {0}},
        {"dump", "corpus/perf/zstd.data", pc_converter_dump, {0}},
        {"merge", "corpus/simpleperf/zstd.data", merge, {0}},
        {"diff", "corpus/simpleperf/zstd.data", diff, {0}},
        {"compress", "corpus/perf/group.data", convert, {.to = "simpleperf", .compress = true}},
        {"pipe", "corpus/perf/pipe.data", convert, {0}},
        {"directory", "corpus/perf/directory.data", convert, {0}},
        {"unwind", "corpus/perf/stack-dumps.data", convert, {0}},
    };
    for (size_t i = 0; i < PC_COUNT(cases); i++)
        sweep(cases[i].name, cases[i].run, cases[i].options, pc_test_source_path(cases[i].input));
}

static void test_a_gate_that_fails(void) {
    const char *slower = pc_test_scratch_path("in/slower");
    pc_test_write(slower, pc_bytes_str("main;f;g 2000\nmain;f;h 2000\nmain;f;i 2000\nmain 900\n"));
    sweep("gate", diff_runs, (struct pc_options){.has_fail_above = true, .markdown = true}, slower);
    sweep("by module", diff_runs, (struct pc_options){.json = true, .by = "module"}, slower);
    sweep("picture", diff_runs, (struct pc_options){.to = "svg"}, slower);
    sweep("mean", diff_runs, (struct pc_options){.to = "pprof"}, slower);
}

static void test_tables(void) {
    const char *const folders[] = {pc_test_source_path("corpus/demo"), NULL};
    const struct pc_options tables[] = {
        {.to = "top", .by = "line", .width = 50},
        {.to = "top", .by = "device", .csv = true},
        {.to = "top", .callers = ".", .callees = ".", .json = true},
        {.to = "top", .tree = true, .by = "thread", .width = 60},
        {.to = "top", .source = "shade", .source_dirs = folders, .markdown = true},
    };
    for (size_t i = 0; i < PC_COUNT(tables); i++)
        sweep(pc_arena_printf(pc_test_arena(), "table %zu", i), merge, tables[i],
              pc_test_source_path("corpus/simpleperf/zstd.data"));
}

PC_TEST_MAIN(TEST(test_tables), TEST(test_every_reader), TEST(test_every_writer), TEST(test_transforms),
             TEST(test_other_jobs), TEST(test_a_gate_that_fails))
