#include "tests/support/rig.h"

#include "core/base/text.h"

#include <inttypes.h>

enum { METHOD_BYTES = 0x100 };

static const char *const change_names[] = {"!map", "!fork", "!exit", "!in", "!out"};

/* ---- The result ---- */

static void show_thread(struct pc_rig *rig, const char *what, uint32_t id, uint64_t time_ns) {
    const struct pc_profile *profile = rig->job.profile;
    const struct pc_thread *thread = &profile->threads.at[id];
    pc_buffer_printf(&rig->result, "%s %" PRId32 "/%" PRId32 " %s %" PRIu64, what, thread->pid, thread->tid,
                     pc_profile_cstr(profile, thread->name), time_ns);
}

static void show_frame(struct pc_rig *rig, const struct pc_frame *frame) {
    const struct pc_profile *profile = rig->job.profile;
    uint32_t module = pc_frame_module(profile, frame);
    pc_buffer_str(&rig->result, frame->function
                                    ? pc_profile_cstr(profile, profile->functions.at[frame->function].name)
                                    : "?");
    for (uint32_t id = frame->inlined; id; id = profile->inlined.at[id].inner)
        pc_buffer_printf(
            &rig->result, ">%s",
            pc_profile_cstr(profile, profile->functions.at[profile->inlined.at[id].function].name));
    if (module)
        pc_buffer_printf(&rig->result, "@%s", pc_profile_cstr(profile, profile->modules.at[module].path));
}

static void show_sample(struct pc_stage *stage, const struct pc_sample *sample,
                        const struct pc_sample_payload *payload) {
    struct pc_rig *rig = PC_OUTER(stage, struct pc_rig, last);
    struct pc_profile *profile = rig->job.profile;
    rig->job.report->samples.written += pc_sample_tally(profile, sample);
    PC_VEC_PUSH(
        &profile->arena, &profile->totals,
        (struct pc_total){sample->event, sample->thread, sample->stack, 0, sample->count, sample->period});

    show_thread(rig, pc_profile_cstr(profile, profile->events.at[sample->event].name), sample->thread,
                sample->time_ns);
    pc_buffer_printf(&rig->result, " %" PRId64 ":", sample->period);
    pc_u32_vec frames = {0};
    pc_stack_frames(profile, sample->stack, pc_test_arena(), &frames);
    for (size_t i = 0; i < frames.count; i++) {
        pc_buffer_char(&rig->result, i ? ';' : ' ');
        show_frame(rig, &profile->frames.at[frames.at[i]]);
    }
    if (payload && payload->raw.size)
        pc_buffer_printf(&rig->result, " %.*s", (int)payload->raw.size, (const char *)payload->raw.data);
    pc_buffer_char(&rig->result, '\n');
}

static void show_change(struct pc_stage *stage, const struct pc_change *change) {
    struct pc_rig *rig = PC_OUTER(stage, struct pc_rig, last);
    show_thread(rig, change_names[change->kind + change->out], change->thread, change->time_ns);
    pc_buffer_char(&rig->result, '\n');
}

static void show_nothing(struct pc_stage *stage) {
    (void)stage;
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

static uint32_t take_thread(struct pc_rig *rig, struct pc_bytes *rest) {
    struct pc_thread thread = {.pid = (int32_t)take_number(rest, '/')};
    thread.tid = (int32_t)take_number(rest, ' ');
    thread.name = pc_profile_string(rig->job.profile, pc_text_split(rest, ' '));
    thread.process_name = pc_profile_string(
        rig->job.profile, pc_bytes_str(pc_arena_printf(pc_test_arena(), "p%" PRId32, thread.pid)));
    return pc_feed_thread(&rig->feed, thread);
}

static uint32_t event_of(struct pc_rig *rig, struct pc_bytes name) {
    struct pc_profile *profile = rig->job.profile;
    struct pc_event_type event = {.name = pc_profile_string(profile, name),
                                  .counted = !pc_bytes_is(name, "samples")};
    event.unit =
        pc_profile_string(profile, pc_bytes_str(pc_event_name_is_clock(name) ? "nanoseconds" : "count"));
    event.counter.known = pc_bytes_starts(name, "hw-");
    event.counter.tracepoint_format = rig->switch_format;
    return pc_profile_event(profile, &event);
}

static void feed_line(struct pc_rig *rig, struct pc_bytes line) {
    struct pc_bytes what = pc_text_split(&line, ' ');
    struct pc_sample sample = {.count = 1, .thread = take_thread(rig, &line)};
    sample.time_ns = take_number(&line, ' ');
    sample.cpu = rig->job.profile->threads.at[sample.thread].tid % 2;
    for (unsigned i = 0; i < PC_COUNT(change_names); i++) {
        if (pc_bytes_is(what, change_names[i])) {
            pc_feed_change(&rig->feed,
                           &(struct pc_change){PC_MIN(i, PC_CHANGE_SWITCH), sample.time_ns, sample.thread,
                                               sample.cpu, .out = i > PC_CHANGE_SWITCH});
            return;
        }
    }
    sample.event = event_of(rig, what);
    sample.period = (int64_t)take_number(&line, ':');
    bool incomplete = pc_bytes_starts(line, " *");
    sample.flags = incomplete ? PC_SAMPLE_INCOMPLETE : 0;
    pc_u32_vec frames = {0};
    for (line = pc_bytes_after(line, incomplete ? 2 : 1); line.size;)
        PC_VEC_PUSH(pc_test_arena(), &frames, frame_of(rig->job.profile, pc_text_split(&line, ';')));
    sample.stack = pc_feed_stack(&rig->feed, frames.at, frames.count, sample.flags);
    pc_feed_sample(&rig->feed, &sample, rig->payload);
}

void pc_rig_feed(struct pc_rig *rig, const char *script) {
    for (struct pc_bytes rest = pc_bytes_str(script); rest.size;)
        feed_line(rig, pc_text_split(&rest, '\n'));
}

/* ---- The job ---- */

static void begin_input(struct pc_rig *rig) {
    struct pc_profile *profile = rig->job.profile;
    struct pc_origin origin = {.name = "script",
                               .facts = {.offcpu = rig->habit, .text[PC_FACT_CLOCK] = rig->clock}};
    if (rig->merging)
        origin.digest = pc_arena_printf(pc_test_arena(), "%zu", profile->origins.count);
    REQUIRE(PC_VEC_PUSH(&profile->arena, &profile->origins, origin));
    if (rig->feed.rules && rig->recording)
        rig->feed.rules->set_recording(rig->feed.rules, rig->recording);
}

static void end_input(struct pc_rig *rig) {
    if (rig->feed.rules && rig->recording)
        rig->feed.rules->set_recording(rig->feed.rules, NULL);
    rig->feed.next->end_input(rig->feed.next);
}

static void free_job(struct pc_rig *rig) {
    pc_transforms_destroy(rig->transforms);
    pc_profile_destroy(rig->job.profile);
    pc_report_destroy(rig->job.report);
    CHECK_INT(atomic_load(&rig->ctx.used_bytes), 0);
}

bool pc_rig_start(struct pc_rig *rig) {
    rig->options.size = sizeof rig->options;
    pc_context_init(&rig->ctx, &rig->options);
    rig->job = (struct pc_job){&rig->ctx,
                               &rig->ctx.options,
                               pc_report_create(),
                               pc_profile_create(&rig->ctx),
                               .to_recording = rig->to_recording,
                               .merging = rig->merging};
    REQUIRE(rig->job.report && rig->job.profile);
    rig->job.profile->exact_addresses = rig->to_recording;
    rig->result = (struct pc_buffer){.arena = pc_test_arena()};
    rig->last = (struct pc_stage){show_sample, show_change, show_nothing};
    rig->feed = (struct pc_feed){.job = &rig->job};
    rig->transforms = pc_transforms_create(&rig->job, &rig->last);
    if (!rig->transforms) {
        free_job(rig);
        return false;
    }
    pc_transforms_attach(rig->transforms, &rig->feed);
    begin_input(rig);
    return true;
}

void pc_rig_next_input(struct pc_rig *rig) {
    end_input(rig);
    begin_input(rig);
}

const char *pc_rig_finish(struct pc_rig *rig) {
    struct pc_report *report = rig->job.report;
    end_input(rig);
    pc_transforms_report(rig->transforms);
    pc_report_finish(report, &rig->ctx);
    rig->samples = report->samples;
    if (pc_ok(&rig->ctx))
        CHECK_INT(rig->samples.written + rig->samples.dropped, rig->samples.read);
    struct pc_buffer notes = {.arena = pc_test_arena()};
    for (size_t i = 0; i < report->notes.count; i++)
        pc_buffer_printf(&notes, "%" PRIu64 " %s\n", report->notes.at[i].count, report->notes.at[i].text);
    rig->notes = pc_buffer_cstr(&notes);
    free_job(rig);
    return pc_buffer_cstr(&rig->result);
}

const char *pc_rig_run(struct pc_rig *rig, const char *script) {
    REQUIRE(pc_rig_start(rig));
    pc_rig_feed(rig, script);
    return pc_rig_finish(rig);
}

const char *pc_rig_stack(struct pc_rig rig, const char *stack) {
    static const char head[] = "e 1/2 t 1 1:";
    struct pc_bytes line =
        pc_bytes_str(pc_rig_run(&rig, pc_arena_printf(pc_test_arena(), "%s %s", head, stack)));
    line = pc_text_trim(pc_bytes_after(line, strlen(head)));
    return pc_arena_text(pc_test_arena(), line.data, line.size);
}
