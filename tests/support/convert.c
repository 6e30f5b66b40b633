// Conversions through the public API, for tests.
#include "core/base/text.h"
#include "tests/support/test.h"

#include <inttypes.h>

static const char *keep(const char *text) {
    return pc_arena_text(pc_test_arena(), text, strlen(text));
}

/** Destroys the report. */
static struct pc_test_result result_of(enum pc_status status, struct pc_report *report,
                                       struct pc_bytes output) {
    REQUIRE(report);
    struct pc_test_result result = {
        status,
        pc_report_outcome(report),
        *pc_report_samples(report),
        pc_bytes_of(pc_arena_copy(pc_test_arena(), output.data, output.size), output.size),
        keep(pc_report_error(report)),
        keep(pc_report_summary(report)),
        keep(pc_report_json(report))};
    pc_report_destroy(report);
    return result;
}

struct pc_test_result pc_test_convert(struct pc_options options, struct pc_bytes input) {
    options.size = sizeof options;
    struct pc_input *in = pc_input_from_memory(input.data, input.size, "input");
    struct pc_output *out = pc_output_to_memory();
    struct pc_report *report = NULL;
    enum pc_status status = pc_convert(&options, in, out, &report);
    size_t size = 0;
    const void *data = pc_output_data(out, &size);
    struct pc_test_result result = result_of(status, report, pc_bytes_of(data, size));
    pc_input_destroy(in);
    pc_output_destroy(out);
    return result;
}

static bool add_sample(void *user, const struct pc_sample_info *sample) {
    struct pc_buffer *out = user;
    pc_buffer_printf(out, "%s %" PRId32 "/%" PRId32 " %s %" PRId64 " %" PRId64 ":", sample->event,
                     sample->pid, sample->tid, sample->thread, sample->count, sample->period);
    for (size_t i = 0; i < sample->depth; i++) {
        const struct pc_frame_info *frame = sample->frames[i];
        pc_buffer_printf(out, "%c%s@", i ? ';' : ' ', *frame->function ? frame->function : "?");
        pc_buffer_bytes(out, pc_text_basename(pc_bytes_str(*frame->module ? frame->module : "?")));
    }
    pc_buffer_char(out, '\n');
    return true;
}

/** Destroys the input. */
static struct pc_test_result walk(struct pc_options options, struct pc_input *input) {
    options.size = sizeof options;
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_buffer lines = {.arena = pc_test_arena()};
    struct pc_report *report = NULL;
    enum pc_status status = pc_converter_walk_samples(converter, input, add_sample, &lines, &report);
    pc_converter_destroy(converter);
    pc_input_destroy(input);
    return result_of(status, report, pc_buffer_view(&lines));
}

struct pc_test_result pc_test_samples(struct pc_options options, struct pc_bytes input) {
    return walk(options, pc_input_from_memory(input.data, input.size, "input"));
}

struct pc_test_result pc_test_samples_of_file(struct pc_options options, const char *path) {
    return walk(options, pc_input_from_path(path));
}
