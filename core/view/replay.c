#include "core/view/replay.h"

#include "core/model/names.h"

enum { USUAL_INTERVAL_NS = 1000000, LEAST_INTERVAL_NS = 1000 };

void pc_replay_init(struct pc_replay *replay, struct pc_job *job, struct pc_sink *sink,
                    struct pc_arena *arena, pc_replay_frame_encoder *encode_frame,
                    pc_replay_sample_writer *write_sample) {
    *replay = (struct pc_replay){
        .job = job, .sink = sink, .arena = arena, .encode_frame = encode_frame, .write_sample = write_sample};
}

static void add_frame(struct pc_replay *replay, uint32_t frame) {
    if (!PC_VEC_COVER(replay->arena, &replay->spans, frame))
        return;
    struct pc_replay_span *span = &replay->spans.at[frame];
    if (span->size == 0) {
        span->start = replay->encoded.size;
        replay->encode_frame(replay, frame, &replay->encoded);
        span->size = replay->encoded.size - span->start;
    }
    if (span->size > 0)
        pc_buffer_add(&replay->stack, replay->encoded.data + span->start, span->size);
}

static struct pc_bytes encode_stack(struct pc_replay *replay, uint32_t id) {
    const struct pc_profile *profile = replay->job->profile;
    struct pc_stack stack = profile->stacks.at[id];
    struct pc_chain callers = profile->chains.at[stack.callers];
    replay->stack.size = 0;
    if (stack.leaf)
        add_frame(replay, stack.leaf);
    for (size_t i = 0; i < callers.depth; i++)
        add_frame(replay, callers.frames[i]);
    return pc_buffer_view(&replay->stack);
}

static uint64_t singles_in(const struct pc_profile *profile, const struct pc_sample *sample) {
    return PC_MAX(pc_sample_tally(profile, sample), 1);
}

/** Some viewers weigh a sample by the time until the next, so a made-up interval follows the period.
 *  Returns the nanoseconds for each unit of period, or 0 if the samples have times of their own. */
static uint64_t made_up_pace(const struct pc_profile *profile) {
    uint64_t singles = 0;
    uint64_t periods = 0;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        const struct pc_sample *sample = &profile->timeline.at[i];
        if (sample->time_ns)
            return 0;
        singles = pc_saturating_add(singles, singles_in(profile, sample));
        periods = pc_saturating_add(periods, (uint64_t)sample->period);
    }
    uint64_t mean = periods / PC_MAX(singles, 1);
    return PC_MAX(USUAL_INTERVAL_NS / PC_MAX(mean, 1), 1);
}

static void write_single(struct pc_replay *replay, struct pc_sample *single, struct pc_bytes stack,
                         uint64_t pace) {
    if (pace) {
        uint64_t interval = (uint64_t)single->period * pace;
        single->time_ns = replay->clock_ns;
        replay->clock_ns = (replay->clock_ns + PC_MAX(interval, LEAST_INTERVAL_NS)) & INT64_MAX;
    }
    replay->write_sample(replay, single, stack);
}

static void write_sum(struct pc_replay *replay, const struct pc_sample *sum, uint64_t pace) {
    struct pc_bytes stack = encode_stack(replay, sum->stack);
    uint64_t singles = singles_in(replay->job->profile, sum);
    uint64_t period = (uint64_t)sum->period;
    if (pace) {
        struct pc_unit unit = pc_event_unit(replay->job->profile, sum->event);
        pace = unit.dimension == PC_UNIT_TIME ? unit.scale : pace;
    }
    uint64_t start = pc_sink_offset(replay->sink);
    struct pc_sample single = *sum;
    single.count = 1;
    for (uint64_t i = 0; i < singles && pc_sink_step(replay->sink); i++) {
        if (i == 1 && !pc_expand(replay->job->ctx, singles - 1, pc_sink_offset(replay->sink) - start))
            return;
        single.period = (int64_t)(period / singles + (i < period % singles));
        write_single(replay, &single, stack, pace);
    }
}

void pc_replay_run(struct pc_replay *replay) {
    const struct pc_profile *profile = replay->job->profile;
    replay->encoded.arena = replay->arena;
    replay->stack.arena = replay->arena;
    replay->clock_ns = USUAL_INTERVAL_NS;
    uint64_t pace = made_up_pace(profile);
    for (size_t i = 0; i < profile->timeline.count && pc_ok(replay->job->ctx); i++) {
        const struct pc_sample *sample = &profile->timeline.at[i];
        if (sample->count < 0 || sample->period < 0)
            pc_fail(replay->job->ctx, PC_E_UNSUPPORTED,
                    "single samples cannot hold negative values; pprof can");
        else
            write_sum(replay, sample, pace);
    }
}

struct pc_thread pc_replay_thread(const struct pc_profile *profile, uint32_t thread) {
    struct pc_thread row = profile->threads.at[thread];
    if (row.tid == PC_NO_ID && !row.name)
        row.tid = row.pid == PC_NO_ID ? 0 : row.pid;
    return row;
}
