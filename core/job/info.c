// `info`: reads an input as it was recorded, and writes what core/aggregate/info.c has counted.
#include "core/job/info_output.h"
#include "core/job/jobs.h"
#include "core/job/selection.h"
#include "core/job/trial.h"
#include "core/transform/lists.h"

/** A filter by stack needs what `info` otherwise spares itself, and has to see the names that a conversion
 * shows. */
static void plan_for_filters(struct pc_job *job) {
    const struct pc_options *options = job->options;
    const bool looks_at_names = pc_listed(options->focus) || pc_listed(options->ignore);
    job->plan.keeps_stacks = looks_at_names || pc_listed(options->dsos);
    job->plan.demangles = looks_at_names && !options->no_demangle;
    job->plan.lines = looks_at_names && !options->no_inline;
    job->plan.adds_frames = looks_at_names && !options->raw;
    job->plan.exact_names = !job->plan.adds_frames;
}

/** Describes the next profile of the input that was entered. */
static void inspect(struct pc_pipeline *p) {
    plan_for_filters(&p->job);
    if (!pc_pipeline_open_next(p) || !pc_trial_is_selected(p))
        return;
    struct pc_info *info = pc_info_create(&p->job);
    p->transforms = info ? pc_transforms_create_filters(&p->job, &info->stage) : NULL;
    if (p->transforms) {
        struct pc_feed feed = {.job = &p->job};
        pc_transforms_attach(p->transforms, &feed);
        pc_info_attach(info, &feed, pc_transforms_vitals(p->transforms));
        pc_pipeline_feed(p, &feed);
        pc_pipeline_close_input(p, true);
        pc_pipeline_end_transforms(p);
    }
    if (pc_ok(p->job.ctx)) {
        pc_selection_report_metadata(p->selection, p->job.report);
        pc_info_finish(info);
        if (!p->job.options->json && (p->sink->flushed_bytes || p->sink->out.size))
            pc_buffer_char(&p->sink->out, '\n');
        (p->job.options->json ? pc_info_write_json : pc_info_write_text)(info, &p->sink->out);
    }
    pc_arena_destroy(info);
}

/** What decides the outcome of the job, and the findings. The other notes are in the description. */
static void add_to_report(struct pc_job *job, const struct pc_report *part) {
    struct pc_report *report = job->report;
    report->format = report->format ? report->format : part->format;
    report->unverified |= part->unverified;
    report->samples.read = pc_saturating_add(report->samples.read, part->samples.read);
    report->samples.written = pc_saturating_add(report->samples.written, part->samples.written);
    report->samples.lost = pc_saturating_add(report->samples.lost, part->samples.lost);
    for (size_t i = 0; i < part->notes.count; i++) {
        const struct pc_note *note = &part->notes.at[i];
        report->input_name = note->input;
        if (note->kind == PC_NOTE_DAMAGE)
            pc_report_damage(report, job->ctx, note->offset, "%s", note->text);
        else if (note->kind == PC_NOTE_DROPPED || note->kind == PC_NOTE_FILTERED ||
                 note->kind == PC_NOTE_DEGRADED)
            pc_report_note(report, note->kind, note->code, note->count, "%s", note->text);
    }
    report->input_name = NULL;
    for (size_t i = 0; i < part->findings.count; i++) {
        const struct pc_finding *finding = &part->findings.at[i];
        pc_report_finding(report, finding->code, finding->input, finding->advice, "%s", finding->text);
    }
}

/** Turns the failure of one input among several into damage in `report`. */
static void step_over_failure(const struct pc_job *job, struct pc_report *report) {
    const int status = atomic_load(&job->ctx->status);
    const bool is_unreadable = status == PC_E_IO && report == job->report;
    if (job->options->strict ||
        !(is_unreadable || status == PC_E_FORMAT || status == PC_E_CORRUPT || status == PC_E_UNSUPPORTED))
        return;
    const char *error = pc_arena_text(&report->arena, job->ctx->error, strlen(job->ctx->error));
    pc_context_recover(job->ctx);
    pc_report_damage(report, job->ctx, PC_NO_OFFSET, "%s", error);
}

/** A description has the totals of the job's profile and report, so each of several profiles gets its own.
 * One that cannot be read does not keep the others from being described. */
static void inspect_apart(struct pc_pipeline *p) {
    struct pc_job *job = &p->job;
    const struct pc_job whole = *job;
    struct pc_report *report = pc_report_create();
    struct pc_profile *profile = pc_profile_create(job->ctx);
    if (report && profile) {
        report->input_name = whole.report->input_name;
        job->report->input_name = NULL;
        job->report = report;
        job->profile = profile;
        p->damage_before = 0;
        inspect(p);
        pc_pipeline_leave_input(p);
        *job = whole;
        step_over_failure(job, report);
        add_to_report(job, report);
    } else {
        pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
    }
    pc_profile_destroy(profile);
    pc_report_destroy(report);
}

void pc_job_info(struct pc_pipeline *p, struct pc_input *const *inputs, size_t count,
                 struct pc_output *output) {
    pc_pipeline_plan(p, (struct pc_needs){.only_counts = true});
    if (!pc_pipeline_open_output(p, output))
        return;
    for (size_t i = 0; i < count && pc_sink_step(p->sink); i++) {
        const size_t profiles = pc_pipeline_enter(p, inputs[i]);
        if (count == 1 && profiles == 1) {
            inspect(p);
        } else if (count > 1 && profiles == 0) {
            pc_pipeline_leave_input(p);
            step_over_failure(&p->job, p->job.report);
        }
        while (pc_pipeline_has_next(p) && pc_sink_step(p->sink))
            inspect_apart(p);
    }
    pc_pipeline_commit(p);
}
