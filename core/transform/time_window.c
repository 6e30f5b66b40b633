// The stage of --time, which keeps the samples of one span.
//
// People give a span in two ways: counted from the first sample ("1.5,4"), or as the timestamps that `perf
// script` prints ("8812.25,8813.5"). The first reading holds wherever it selects a sample, and the second
// only where it does not. A machine may have been up for less time than the recording lasts, so only the
// samples can tell. Those that the second reading would select are held back, until a sample falls into the
// span by the first reading or the input ends. A start that is far below the first timestamp is never a
// timestamp, so the usual relative span holds nothing back.
#include "core/transform/stages.h"

#include <inttypes.h>

enum { NS_PER_S = 1000000000 };

/** A sample or a change that waits until the reading is known. */
struct waiting {
    bool is_change;
    union {
        struct pc_held held;
        struct pc_change change;
    };
};

enum reading { UNDECIDED, RELATIVE, ABSOLUTE };

struct time_window {
    struct pc_transform base;
    enum reading reading; // For the current input.
    PC_VEC(struct waiting) queue;
    uint64_t kept, dropped;
};

static bool holds(const struct time_window *w, enum reading reading, uint64_t time_ns) {
    const struct pc_options *options = w->base.job->options;
    const struct pc_input_info *input = pc_job_input(w->base.job);
    const uint64_t origin_ns = reading == ABSOLUTE ? 0 : input->has_times ? input->first_ns : time_ns;
    const uint64_t since_ns = time_ns - PC_MIN(time_ns, origin_ns);
    return time_ns && since_ns >= options->time_start_ns &&
           (!options->time_end_ns || since_ns < options->time_end_ns);
}

/** People round a timestamp down, or take the start from a log, so it may lie a little before the first
 * sample.
 */
static bool may_be_timestamps(const struct time_window *w) {
    const uint64_t first_ns = pc_job_input(w->base.job)->first_ns;
    const struct pc_options *options = w->base.job->options;
    return options->time_start_ns >= first_ns - first_ns / (options->time_end_ns ? 2 : 100);
}

static void pass_sample(struct time_window *w, const struct pc_sample *sample,
                        const struct pc_sample_payload *payload) {
    if (holds(w, w->reading, sample->time_ns)) {
        w->kept++;
        w->base.next->sample(w->base.next, sample, payload);
    } else {
        w->dropped += pc_sample_tally(w->base.job->profile, sample);
    }
}

static void pass_change(struct time_window *w, const struct pc_change *change) {
    if (change->kind != PC_CHANGE_SWITCH || holds(w, w->reading, change->time_ns))
        w->base.next->change(w->base.next, change);
}

static void decide(struct time_window *w, enum reading reading) {
    w->reading = reading;
    for (size_t i = 0; i < w->queue.count; i++) {
        const struct waiting *waiting = &w->queue.at[i];
        if (waiting->is_change) {
            pass_change(w, &waiting->change);
        } else {
            pass_sample(w, &waiting->held.sample, waiting->held.payload);
            pc_transform_discard(&w->base, waiting->held);
        }
    }
    w->queue.count = 0;
}

static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct time_window *w = PC_TRANSFORM(struct time_window, stage);
    if (w->reading == UNDECIDED && sample->time_ns &&
        (holds(w, RELATIVE, sample->time_ns) || !may_be_timestamps(w)))
        decide(w, RELATIVE);
    if (w->reading == UNDECIDED && holds(w, ABSOLUTE, sample->time_ns))
        PC_VEC_PUSH(&w->base.arena, &w->queue,
                    (struct waiting){.held = pc_transform_hold(&w->base, sample, payload)});
    else
        pass_sample(w, sample, payload);
}

static void on_change(struct pc_stage *stage, const struct pc_change *change) {
    struct time_window *w = PC_TRANSFORM(struct time_window, stage);
    if (w->reading == UNDECIDED &&
        (w->queue.count || (change->kind == PC_CHANGE_SWITCH && holds(w, ABSOLUTE, change->time_ns))))
        PC_VEC_PUSH(&w->base.arena, &w->queue, (struct waiting){.is_change = true, .change = *change});
    else
        pass_change(w, change);
}

static enum reading first_reading(const struct pc_options *options) {
    return options->time_is_absolute ? ABSOLUTE : UNDECIDED;
}

/** ",END" selects samples as a relative span whatever END is, so it cannot be told from a timestamp. */
static void check_lone_end(const struct time_window *w, const struct pc_input_info *input) {
    const struct pc_options *options = w->base.job->options;
    if (w->reading == RELATIVE && !options->time_start_ns && options->time_end_ns > input->first_ns &&
        options->time_end_ns <= input->last_ns && options->time_end_ns > input->last_ns - input->first_ns)
        pc_report_finding(w->base.job->report, PC_FINDING_UNUSED_OPTION, input->name,
                          "for a timestamp, write --time ,@END",
                          "--time leaves nothing out, as its end is counted from the first sample");
}

static void on_end_input(struct pc_stage *stage) {
    struct time_window *w = PC_TRANSFORM(struct time_window, stage);
    const struct pc_options *options = w->base.job->options;
    struct pc_input_info *input = pc_job_input(w->base.job);
    if (w->reading == UNDECIDED)
        decide(w, w->queue.count ? ABSOLUTE : RELATIVE);
    if (input->has_times) {
        const uint64_t origin_ns = w->reading == ABSOLUTE ? 0 : input->first_ns;
        pc_narrow_window(input, pc_saturating_add(origin_ns, options->time_start_ns),
                         options->time_end_ns ? pc_saturating_add(origin_ns, options->time_end_ns - 1)
                                              : input->last_ns);
        check_lone_end(w, input);
    }
    w->reading = first_reading(options);
    w->base.next->end_input(w->base.next);
}

static void report(struct pc_transform *base) {
    const struct time_window *w = (struct time_window *)base;
    pc_transform_note_filtered(base, w->dropped, "--time");
    if (w->kept || !base->job->profile->inputs.count)
        return;
    const struct pc_input_info *input = pc_job_input(base->job);
    struct pc_buffer advice = {.arena = &base->arena};
    if (input->has_times) {
        pc_buffer_str(&advice, "the recording lasts ");
        pc_buffer_fixed(&advice, (double)(input->last_ns - input->first_ns) / NS_PER_S, 3);
        pc_buffer_printf(&advice, " s, and its timestamps run from %" PRIu64 ".%06u to %" PRIu64 ".%06u",
                         input->first_ns / NS_PER_S, (unsigned)(input->first_ns % NS_PER_S / 1000),
                         input->last_ns / NS_PER_S, (unsigned)(input->last_ns % NS_PER_S / 1000));
    } else {
        pc_buffer_str(&advice, "the input has no times");
    }
    pc_report_finding(base->job->report, PC_FINDING_UNUSED_OPTION, "", pc_buffer_cstr(&advice),
                      "--time matches no sample");
}

bool pc_time_window_requested(const struct pc_options *options) {
    return options->time_start_ns || options->time_end_ns;
}

struct pc_transform *pc_time_window_create(struct pc_job *job) {
    struct time_window *w = pc_transform_create(job, sizeof *w);
    if (!w)
        return NULL;
    w->reading = first_reading(job->options);
    w->base.stage = (struct pc_stage){.sample = on_sample, .change = on_change, .end_input = on_end_input};
    w->base.report = report;
    return &w->base;
}
