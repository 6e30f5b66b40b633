#include "tests/support/transform_fixture.h"

#include "core/base/text.h"

#include <inttypes.h>

enum { METHOD_BYTES = 0x100 };

static const struct {
    const char *name;
    enum pc_change_kind kind;
    bool out;
} changes[] = {
    {.name = "!map", .kind = PC_CHANGE_MAP},
    {.name = "!fork", .kind = PC_CHANGE_FORK},
    {.name = "!exit", .kind = PC_CHANGE_EXIT},
    {.name = "!in", .kind = PC_CHANGE_SWITCH},
    {.name = "!out", .kind = PC_CHANGE_SWITCH, .out = true},
    {.name = "!lost", .kind = PC_CHANGE_LOST},
};

/* ---- The result ---- */

static void show_thread(struct transform_fixture *fixture, const char *what, uint32_t id, uint64_t time_ns) {
    const struct pc_profile *profile = fixture->job.profile;
    const struct pc_thread *thread = &profile->threads.at[id];
    pc_buffer_printf(&fixture->result, "%s %" PRId32 "/%" PRId32 " %s %" PRIu64, what, thread->pid,
                     thread->tid, pc_profile_cstr(profile, thread->name), time_ns);
}

static void show_frame(struct transform_fixture *fixture, const struct pc_frame *frame) {
    const struct pc_profile *profile = fixture->job.profile;
    uint32_t module = pc_frame_module(profile, frame);
    pc_buffer_str(&fixture->result,
                  frame->function ? pc_profile_cstr(profile, profile->functions.at[frame->function].name)
                                  : "?");
    for (uint32_t id = frame->inlined; id; id = profile->inlined.at[id].inner)
        pc_buffer_printf(
            &fixture->result, ">%s",
            pc_profile_cstr(profile, profile->functions.at[profile->inlined.at[id].function].name));
    if (module)
        pc_buffer_printf(&fixture->result, "@%s", pc_profile_cstr(profile, profile->modules.at[module].path));
}

static void show_sample(struct pc_stage *stage, const struct pc_sample *sample,
                        const struct pc_sample_payload *payload) {
    struct transform_fixture *fixture = PC_OUTER(stage, struct transform_fixture, last);
    struct pc_profile *profile = fixture->job.profile;
    fixture->job.report->samples.written += pc_sample_tally(profile, sample);
    PC_VEC_PUSH(&profile->arena, &profile->totals,
                (struct pc_total){.event = sample->event,
                                  .thread = sample->thread,
                                  .stack = sample->stack,
                                  .count = sample->count,
                                  .period = sample->period});

    pc_buffer_str(&fixture->result, sample->flags & PC_SAMPLE_COPY ? "+" : "");
    show_thread(fixture, pc_profile_cstr(profile, profile->events.at[sample->event].name), sample->thread,
                sample->time_ns);
    pc_buffer_printf(&fixture->result, " %" PRId64 ":", sample->period);
    pc_u32_vec frames = {0};
    pc_stack_frames(profile, sample->stack, pc_test_arena(), &frames);
    for (size_t i = 0; i < frames.count; i++) {
        pc_buffer_char(&fixture->result, i ? ';' : ' ');
        show_frame(fixture, &profile->frames.at[frames.at[i]]);
    }
    if (payload && payload->raw.size)
        pc_buffer_printf(&fixture->result, " %.*s", (int)payload->raw.size, (const char *)payload->raw.data);
    pc_buffer_char(&fixture->result, '\n');
}

static void show_change(struct pc_stage *stage, const struct pc_change *change) {
    struct transform_fixture *fixture = PC_OUTER(stage, struct transform_fixture, last);
    for (size_t i = 0; i < PC_COUNT(changes); i++)
        if (changes[i].kind == change->kind && changes[i].out == change->out)
            show_thread(fixture, changes[i].name, change->thread, change->time_ns);
    pc_buffer_char(&fixture->result, '\n');
}

/* ---- The script ---- */

static uint64_t take_number(struct pc_bytes *rest, char separator) {
    uint64_t number = 0;
    REQUIRE(pc_text_number(pc_text_split(rest, separator), 10, &number));
    return number;
}

static uint32_t function_of(struct pc_profile *profile, struct pc_bytes name) {
    struct pc_function function = {.name = pc_bytes_is(name, "?") ? 0 : pc_profile_string(profile, name)};
    return pc_profile_function(profile, function);
}

/** The line of a frame is a tenth of its offset. */
static uint32_t frame_of(struct pc_profile *profile, struct pc_bytes text) {
    struct pc_bytes place = pc_text_split(&text, '+');
    struct pc_bytes names = pc_text_split(&place, '@');
    struct pc_frame frame = {.address = text.size ? take_number(&text, ' ') : 1};
    frame.function = function_of(profile, pc_text_split(&names, '>'));
    frame.line = (uint32_t)frame.address / 10;
    frame.symbol_offset = (uint32_t)frame.address % METHOD_BYTES;
    frame.symbol_size = METHOD_BYTES;
    if (names.size)
        frame.inlined = pc_profile_inlined(
            profile, (struct pc_inlined){.function = function_of(profile, names), .line = frame.line});
    if (place.size) {
        struct pc_module module = {.path = pc_profile_string(profile, place),
                                   .kind = pc_module_kind_of_path(place)};
        struct pc_mapping mapping = {.end = 1 << 20, .module = pc_profile_module(profile, module)};
        mapping.flags = pc_bytes_is(place, "made-up") ? PC_MAPPING_MADE_UP : 0;
        frame.mapping = pc_profile_mapping(profile, mapping);
    }
    return pc_profile_frame(profile, &frame);
}

static uint32_t take_thread(struct transform_fixture *fixture, struct pc_bytes *rest) {
    struct pc_thread thread = {.pid = (int32_t)take_number(rest, '/')};
    thread.tid = (int32_t)take_number(rest, ' ');
    thread.name = pc_profile_string(fixture->job.profile, pc_text_split(rest, ' '));
    thread.process_name = pc_profile_string(
        fixture->job.profile, pc_bytes_str(pc_arena_printf(pc_test_arena(), "p%" PRId32, thread.pid)));
    return pc_feed_thread(&fixture->feed, thread);
}

static uint32_t event_of(struct transform_fixture *fixture, struct pc_bytes name) {
    struct pc_profile *profile = fixture->job.profile;
    struct pc_event_type event = {.name = pc_profile_string(profile, name),
                                  .counted = !pc_bytes_is(name, "samples")};
    const bool is_time =
        pc_event_name_is_clock(name) || pc_event_name_is_wait(name) || pc_bytes_is(name, PC_WALL_CLOCK);
    event.unit = pc_profile_string(profile, pc_bytes_str(is_time ? "nanoseconds" : "count"));
    event.counter.known = pc_bytes_starts(name, "hw-");
    event.counter.tracepoint_format = fixture->switch_format;
    return pc_profile_event(profile, &event);
}

static void feed_line(struct transform_fixture *fixture, struct pc_bytes line) {
    struct pc_bytes what = pc_text_split(&line, ' ');
    struct pc_sample sample = {.count = 1, .thread = take_thread(fixture, &line)};
    sample.time_ns = take_number(&line, ' ');
    sample.cpu = fixture->job.profile->threads.at[sample.thread].tid % 2;
    for (unsigned i = 0; i < PC_COUNT(changes); i++) {
        if (pc_bytes_is(what, changes[i].name)) {
            pc_feed_change(&fixture->feed, &(struct pc_change){.kind = changes[i].kind,
                                                               .time_ns = sample.time_ns,
                                                               .thread = sample.thread,
                                                               .cpu = sample.cpu,
                                                               .out = changes[i].out});
            return;
        }
    }
    sample.event = event_of(fixture, what);
    sample.period = (int64_t)take_number(&line, ':');
    bool incomplete = pc_bytes_starts(line, " *");
    sample.flags = incomplete ? PC_SAMPLE_INCOMPLETE : 0;
    pc_u32_vec frames = {0};
    for (line = pc_bytes_after(line, incomplete ? 2 : 1); line.size;)
        PC_VEC_PUSH(pc_test_arena(), &frames, frame_of(fixture->job.profile, pc_text_split(&line, ';')));
    sample.stack = pc_feed_stack(&fixture->feed, frames.at, frames.count);
    pc_feed_sample(&fixture->feed, &sample, fixture->payload);
}

void transform_fixture_feed(struct transform_fixture *fixture, const char *script) {
    for (struct pc_bytes rest = pc_bytes_str(script); rest.size;)
        feed_line(fixture, pc_text_split(&rest, '\n'));
}

/* ---- The job ---- */

static void begin_input(struct transform_fixture *fixture) {
    struct pc_profile *profile = fixture->job.profile;
    struct pc_input_info input = {.name = "script",
                                  .metadata = {.offcpu = fixture->timing,
                                               .measures_waits = fixture->measures_waits,
                                               .text = {[PC_META_CLOCK] = fixture->clock,
                                                        [PC_META_APP] = fixture->app,
                                                        [PC_META_APP_VERSION] = fixture->app_version}}};
    if (fixture->merging)
        input.digest = pc_arena_printf(pc_test_arena(), "%zu", profile->inputs.count);
    REQUIRE(PC_VEC_PUSH(&profile->arena, &profile->inputs, input));
    if (fixture->feed.rules && fixture->recording)
        fixture->feed.rules->set_recording(fixture->feed.rules, fixture->recording);
}

static void end_input(struct transform_fixture *fixture) {
    if (fixture->feed.rules && fixture->recording)
        fixture->feed.rules->set_recording(fixture->feed.rules, NULL);
    fixture->feed.next->end_input(fixture->feed.next);
}

static void free_job(struct transform_fixture *fixture) {
    pc_transforms_destroy(fixture->transforms);
    pc_profile_destroy(fixture->job.profile);
    pc_report_destroy(fixture->job.report);
    CHECK_INT(atomic_load(&fixture->ctx.used_bytes), 0);
}

bool transform_fixture_start(struct transform_fixture *fixture) {
    fixture->options.size = sizeof fixture->options;
    const struct pc_limits limits = pc_limits_of(&fixture->options);
    pc_context_init(&fixture->ctx, &limits);
    fixture->job = (struct pc_job){
        .ctx = &fixture->ctx,
        .options = &fixture->options,
        .plan = pc_plan_for((struct pc_needs){.recording = fixture->to_recording}, &fixture->options),
        .report = pc_report_create(),
        .profile = pc_profile_create(&fixture->ctx),
        .merging = fixture->merging};
    REQUIRE(fixture->job.report && fixture->job.profile);
    fixture->job.profile->exact_addresses = fixture->to_recording;
    fixture->result = (struct pc_buffer){.arena = pc_test_arena()};
    fixture->last =
        (struct pc_stage){.sample = show_sample, .change = show_change, .end_input = pc_stage_ignore_end};
    fixture->feed = (struct pc_feed){.job = &fixture->job};
    fixture->transforms = pc_transforms_create(&fixture->job, &fixture->last);
    if (!fixture->transforms) {
        free_job(fixture);
        return false;
    }
    pc_transforms_attach(fixture->transforms, &fixture->feed);
    begin_input(fixture);
    return true;
}

void transform_fixture_next_input(struct transform_fixture *fixture) {
    end_input(fixture);
    begin_input(fixture);
}

const char *transform_fixture_finish(struct transform_fixture *fixture) {
    struct pc_report *report = fixture->job.report;
    end_input(fixture);
    pc_transforms_report(fixture->transforms);
    pc_report_finish(report, &fixture->ctx);
    fixture->samples = report->samples;
    if (pc_ok(&fixture->ctx))
        CHECK_INT(fixture->samples.written + fixture->samples.dropped, fixture->samples.read);
    struct pc_buffer notes = {.arena = pc_test_arena()};
    for (size_t i = 0; i < report->notes.count; i++)
        pc_buffer_printf(&notes, "%" PRIu64 " %s\n", report->notes.at[i].count, report->notes.at[i].text);
    for (size_t i = 0; i < report->findings.count; i++)
        pc_buffer_printf(&notes, "%s; %s\n", report->findings.at[i].text, report->findings.at[i].advice);
    fixture->notes = pc_buffer_cstr(&notes);
    free_job(fixture);
    return pc_buffer_cstr(&fixture->result);
}

const char *transform_fixture_run(struct transform_fixture *fixture, const char *script) {
    REQUIRE(transform_fixture_start(fixture));
    transform_fixture_feed(fixture, script);
    return transform_fixture_finish(fixture);
}

const char *transform_fixture_stack(struct transform_fixture fixture, const char *stack) {
    static const char head[] = "e 1/2 t 1 1:";
    struct pc_bytes line =
        pc_bytes_str(transform_fixture_run(&fixture, pc_arena_printf(pc_test_arena(), "%s %s", head, stack)));
    line = pc_text_trim(pc_bytes_after(line, strlen(head)));
    return pc_arena_text(pc_test_arena(), line.data, line.size);
}
