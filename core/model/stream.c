#include "core/model/stream.h"

/** Inlined calls count, since most writers spell them out in each stack. */
static bool is_shallow_enough(struct pc_job *job, const uint32_t *frames, size_t depth) {
    enum { USUAL_INLINED = 128 };
    const struct pc_profile *profile = job->profile;
    if (profile->most_inlined <= USUAL_INLINED &&
        (uint64_t)depth * (1 + profile->most_inlined) <= job->ctx->limits.stack_depth)
        return true;
    uint64_t inlined = 0;
    for (size_t i = 0; i < depth; i++)
        inlined += profile->inlined.at[profile->frames.at[frames[i]].inlined].depth;
    return pc_within_limit(job->ctx, PC_LIMIT_STACK_DEPTH, depth + inlined, PC_NO_OFFSET) &&
           pc_expand_if_large(job->ctx, inlined * sizeof(struct pc_inlined));
}

uint32_t pc_feed_stack(struct pc_feed *feed, uint32_t *frames, size_t depth) {
    struct pc_job *job = feed->job;
    if (!is_shallow_enough(job, frames, depth))
        return 0;
    return feed->rules ? feed->rules->apply(feed->rules, frames, depth)
                       : pc_profile_stack_of(job->profile, frames, depth);
}

void pc_feed_leaves(struct pc_feed *feed, const uint32_t *frames, size_t count, struct pc_leaf *out) {
    if (feed->rules) {
        feed->rules->classify_leaves(feed->rules, frames, count, out);
        return;
    }
    for (size_t i = 0; i < count; i++)
        out[i] = (struct pc_leaf){.shown = frames[i]};
}

struct pc_edited_stack pc_feed_edit(struct pc_feed *feed, uint32_t *frames, size_t depth,
                                    struct pc_buffer *scratch) {
    struct pc_frame_rules *rules = feed->rules;
    if (!pc_ok(feed->job->ctx) || !is_shallow_enough(feed->job, frames, depth))
        return (struct pc_edited_stack){0};
    if (!rules)
        return (struct pc_edited_stack){.depth = (uint32_t)depth, .shows_leaf = true};
    return rules->edit ? rules->edit(rules, frames, depth, scratch)
                       : (struct pc_edited_stack){.stack = rules->apply(rules, frames, depth)};
}

uint32_t pc_feed_thread(struct pc_feed *feed, struct pc_thread thread) {
    struct pc_profile *profile = feed->job->profile;
    struct pc_input_info *input = pc_job_input(feed->job);
    input->has_threads |= thread.pid != PC_NO_ID || thread.tid != PC_NO_ID || thread.name;
    if (!thread.recording)
        thread.recording = pc_profile_string(profile, pc_bytes_str(input->digest));
    return pc_profile_thread(profile, thread);
}

bool pc_feed_takes_sums(const struct pc_feed *feed) {
    const struct pc_metadata *metadata = &pc_job_input(feed->job)->metadata;
    const bool has_waits = metadata->offcpu != PC_OFFCPU_NOT_TRACED || metadata->measures_waits;
    return feed->takes_sums && !(has_waits && feed->job->plan.weighs_waits);
}

void pc_feed_times(struct pc_feed *feed, uint64_t first_ns, uint64_t last_ns) {
    struct pc_input_info *input = pc_job_input(feed->job);
    input->first_ns = input->has_times ? PC_MIN(input->first_ns, first_ns) : first_ns;
    input->last_ns = PC_MAX(input->last_ns, last_ns);
    input->has_times = true;
}

void pc_feed_sample(struct pc_feed *feed, const struct pc_sample *sample,
                    const struct pc_sample_payload *payload) {
    struct pc_job *job = feed->job;
    if (!pc_ok(job->ctx))
        return;
    struct pc_input_info *input = pc_job_input(job);
    uint64_t tally = pc_sample_tally(job->profile, sample);
    if (tally > INT64_MAX - job->report->samples.read) {
        pc_fail_at(job->ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET,
                   "the numbers of samples add up to more than 2^63");
        return;
    }
    input->samples_read += tally;
    job->report->samples.read += tally;
    if (sample->time_ns)
        pc_feed_times(feed, sample->time_ns, sample->time_ns);
    feed->next->sample(feed->next, sample, payload);
}

void pc_feed_change(struct pc_feed *feed, const struct pc_change *change) {
    if (!pc_ok(feed->job->ctx))
        return;
    if (change->kind == PC_CHANGE_LOST) {
        struct pc_input_info *input = pc_job_input(feed->job);
        struct pc_sample_counts *counts = &feed->job->report->samples;
        input->samples_lost = pc_saturating_add(input->samples_lost, change->lost_samples);
        counts->lost = pc_saturating_add(counts->lost, change->lost_samples);
    }
    feed->next->change(feed->next, change);
}

void pc_stage_ignore_change(struct pc_stage *stage, const struct pc_change *change) {
    (void)stage;
    (void)change;
}

void pc_stage_ignore_end(struct pc_stage *stage) {
    (void)stage;
}
