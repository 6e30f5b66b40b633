#include "core/job/trial.h"

#include "core/job/selection.h"

static void ignore_sample(struct pc_stage *stage, const struct pc_sample *sample,
                          const struct pc_sample_payload *payload) {
    (void)stage, (void)sample, (void)payload;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of pc_frame_rules.
static uint32_t keep_no_stack(struct pc_frame_rules *rules, uint32_t *frames, size_t depth) {
    (void)rules, (void)frames, (void)depth;
    return 0;
}

/** No stack is kept, so a chain of callers is named once for all its leaves. */
static void take_leaves_alike(struct pc_frame_rules *rules, const uint32_t *frames, size_t count,
                              struct pc_leaf *out) {
    (void)rules;
    for (size_t i = 0; i < count; i++)
        out[i] = (struct pc_leaf){.shown = frames[i]};
}

static void read_whole(struct pc_pipeline *trial) {
    struct pc_stage last = {.sample = ignore_sample,
                            .change = pc_stage_ignore_change,
                            .end_input = pc_stage_ignore_end,
                            .takes_sums = true};
    struct pc_frame_rules rules = {.apply = keep_no_stack, .classify_leaves = take_leaves_alike};
    pc_pipeline_feed(
        trial, &(struct pc_feed){.job = &trial->job, .next = &last, .rules = &rules, .takes_sums = true});
    pc_pipeline_judge_input(trial, false);
}

static void read_whole_or_fail(struct pc_pipeline *trial) {
    trial->job.merging = false; // So that an input of which nothing can be saved fails.
    read_whole(trial);
}

static void read_header(struct pc_pipeline *trial) {
    struct pc_job *job = &trial->job;
    struct pc_recording_reader *reader = trial->format->open_reader(job, trial->source);
    if (!reader)
        return;
    if (pc_ok(job->ctx))
        pc_metadata_copy(&job->profile->arena, &pc_job_input(job)->metadata, &reader->recording->metadata);
    pc_selection_supply(trial->selection, &job->profile->arena, &pc_job_input(job)->metadata);
    reader->close(reader);
}

/** Reads into `profile`, whose last input is the open one. Returns a report to destroy, or NULL. */
static struct pc_report *read_ahead(const struct pc_pipeline *p, struct pc_needs needs,
                                    struct pc_profile *profile, void (*read)(struct pc_pipeline *trial)) {
    struct pc_pipeline trial = {.job = p->job,
                                .workspace = p->workspace,
                                .selection = p->selection,
                                .source = p->source,
                                .format = p->format};
    struct pc_job *job = &trial.job;
    const uint64_t expanded_bytes = atomic_load(&job->ctx->expanded_bytes);
    job->profile = profile;
    job->report = pc_report_create();
    if (!job->report) {
        pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
        return NULL;
    }
    job->report->input_name = p->job.report->input_name;
    pc_pipeline_plan(&trial, needs);
    job->plan.keeps_stacks = false;
    if (pc_source_make_seekable(p->source)) {
        read(&trial);
        pc_source_seek(p->source, 0);
    }
    if (pc_ok(job->ctx)) // The work is about to be done again, and counts then.
        atomic_store(&job->ctx->expanded_bytes, expanded_bytes);
    return job->report;
}

/** Returns a profile of the open input alone, to destroy; or NULL. */
static struct pc_profile *read_apart(struct pc_pipeline *p, void (*read)(struct pc_pipeline *trial)) {
    struct pc_profile *profile = pc_profile_create(p->job.ctx);
    if (profile && PC_VEC_PUSH(&profile->arena, &profile->inputs, *pc_job_input(&p->job)))
        pc_report_destroy(read_ahead(p, (struct pc_needs){.only_counts = true}, profile, read));
    return profile;
}

bool pc_trial_read(struct pc_pipeline *p) {
    pc_profile_destroy(read_apart(p, read_whole_or_fail));
    return pc_ok(p->job.ctx);
}

static enum pc_verdict judge_by(struct pc_pipeline *p, void (*read)(struct pc_pipeline *trial)) {
    struct pc_profile *profile = read_apart(p, read);
    const enum pc_verdict verdict =
        profile && pc_ok(p->job.ctx)
            ? pc_selection_judge(p->selection, &profile->inputs.at[0], read == read_whole)
            : PC_VERDICT_NO;
    pc_profile_destroy(profile);
    return verdict;
}

bool pc_trial_is_selected(struct pc_pipeline *p) {
    struct pc_arena scratch = {.ctx = p->job.ctx};
    struct pc_input_info supplied = {0}; // Not even its format is known: a pprof may be a merge of others.
    pc_selection_supply(p->selection, &scratch, &supplied.metadata);
    enum pc_verdict verdict = pc_selection_judge(p->selection, &supplied, false);
    pc_arena_release(&scratch);
    if (verdict == PC_VERDICT_OPEN && p->format->open_reader)
        verdict = judge_by(p, read_header);
    if (verdict == PC_VERDICT_OPEN)
        verdict = judge_by(p, read_whole);
    return verdict == PC_VERDICT_YES && pc_ok(p->job.ctx);
}

void pc_trial_find_names(struct pc_pipeline *p) {
    struct pc_job *job = &p->job;
    struct pc_report *report =
        read_ahead(p, (struct pc_needs){.recording = true}, job->profile, read_whole_or_fail);
    for (size_t i = 0; report && i < report->unnamed.count; i++)
        pc_report_unnamed(job->report, &report->unnamed.at[i]);
    for (size_t i = 0; report && i < report->notes.count; i++)
        if (report->notes.at[i].kind == PC_NOTE_WARNING)
            pc_report_note(job->report, PC_NOTE_WARNING, report->notes.at[i].code, 0, "%s",
                           report->notes.at[i].text);
    job->report->unnamed_unlisted = report ? report->unnamed_unlisted : 0;
    job->report->observed.throttles = report ? report->observed.throttles : 0; // A copy does not count them.
    pc_report_destroy(report);
}
