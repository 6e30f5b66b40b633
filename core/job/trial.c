#include "core/job/trial.h"

static void ignore_sample(struct pc_stage *stage, const struct pc_sample *sample,
                          const struct pc_sample_payload *payload) {
    (void)stage, (void)sample, (void)payload;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of pc_frame_rules.
static uint32_t keep_no_stack(struct pc_frame_rules *rules, uint32_t *frames, size_t depth, unsigned flags) {
    (void)rules, (void)frames, (void)depth, (void)flags;
    return 0;
}

/** No stack is kept, so a chain of callers is named once for all its leaves. */
static void take_leaves_alike(struct pc_frame_rules *rules, const uint32_t *frames, size_t count,
                              struct pc_leaf *out) {
    (void)rules;
    for (size_t i = 0; i < count; i++)
        out[i] = (struct pc_leaf){.shown = frames[i]};
}

/** Reads into `profile`, whose last input is the open one. Returns a report to destroy, or NULL. */
static struct pc_report *read_ahead(const struct pc_pipeline *p, struct pc_needs needs,
                                    struct pc_profile *profile) {
    struct pc_pipeline trial = {
        .job = p->job, .workspace = p->workspace, .source = p->source, .format = p->format};
    struct pc_job *job = &trial.job;
    const uint64_t expanded_bytes = atomic_load(&job->ctx->expanded_bytes);
    job->merging = false; // So that an input of which nothing can be saved fails.
    job->profile = profile;
    job->report = pc_report_create();
    if (!job->report) {
        pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
        return NULL;
    }
    job->report->input_name = p->job.report->input_name;
    pc_pipeline_plan(&trial, needs);
    job->plan.keeps_stacks = false;
    struct pc_stage last = {
        .sample = ignore_sample, .change = pc_stage_ignore_change, .end_input = pc_stage_ignore_end};
    struct pc_frame_rules rules = {.apply = keep_no_stack, .classify_leaves = take_leaves_alike};
    if (pc_source_make_seekable(p->source)) {
        pc_pipeline_feed(&trial, &(struct pc_feed){.job = job, .next = &last, .rules = &rules});
        pc_pipeline_judge_input(&trial, false);
        pc_source_seek(p->source, 0);
    }
    if (pc_ok(job->ctx)) // The work is about to be done again, and counts then.
        atomic_store(&job->ctx->expanded_bytes, expanded_bytes);
    return job->report;
}

bool pc_trial_read(struct pc_pipeline *p) {
    struct pc_profile *profile = pc_profile_create(p->job.ctx);
    if (profile && PC_VEC_PUSH(&profile->arena, &profile->inputs, *pc_job_input(&p->job)))
        pc_report_destroy(read_ahead(p, (struct pc_needs){.only_counts = true}, profile));
    pc_profile_destroy(profile);
    return pc_ok(p->job.ctx);
}

void pc_trial_find_names(struct pc_pipeline *p) {
    struct pc_job *job = &p->job;
    const struct pc_input_info unread = *pc_job_input(job);
    struct pc_report *report = read_ahead(p, (struct pc_needs){.recording = true}, job->profile);
    *pc_job_input(job) = unread;
    for (size_t i = 0; report && i < report->unnamed.count; i++)
        pc_report_unnamed(job->report, &report->unnamed.at[i]);
    for (size_t i = 0; report && i < report->notes.count; i++)
        if (report->notes.at[i].kind == PC_NOTE_WARNING)
            pc_report_note(job->report, PC_NOTE_WARNING, 0, "%s", report->notes.at[i].text);
    job->report->unnamed_unlisted = report ? report->unnamed_unlisted : 0;
    pc_report_destroy(report);
}
