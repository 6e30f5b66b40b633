// Conversions and comparisons.
#include "core/aggregate/collect.h"
#include "core/aggregate/diff.h"
#include "core/job/detect.h"
#include "core/job/jobs.h"

static bool read_open_input(struct pc_pipeline *p, struct pc_stage *last) {
    pc_pipeline_read(p, last);
    return pc_pipeline_close_input(p, false);
}

/** Collects the inputs into the profile. Returns how many of its totals are the first input's, if `apart`. */
static size_t collect(struct pc_pipeline *p, struct pc_input *const *inputs, size_t count, bool apart) {
    struct pc_collector *collector = pc_collector_create(&p->job);
    size_t boundary = 0;
    for (size_t i = 0; collector && i < count; i++) {
        if (apart && i == 1)
            boundary = pc_collector_divide(collector);
        if (!pc_pipeline_open_input(p, inputs[i]) || !read_open_input(p, pc_collector_stage(collector)))
            break;
    }
    pc_pipeline_end_inputs(p);
    if (collector && pc_ok(p->job.ctx)) {
        pc_profile_trim(p->job.profile);
        pc_collector_finish(collector, p->needs.one_event, &boundary);
        pc_report_enforce_strict(p->job.report, p->job.ctx); // Before anything reaches a pipe.
    }
    pc_collector_destroy(collector);
    return boundary;
}

static void write_profile(struct pc_pipeline *p, const struct pc_format *target,
                          struct pc_input *const *inputs, size_t count) {
    collect(p, inputs, count, false);
    if (pc_ok(p->job.ctx))
        target->write(&p->job, p->sink);
}

/** Whether the options leave a recording's samples and names as they are. */
static bool is_plain_copy(const struct pc_options *o) {
    return !pc_transforms_requested(o) && o->unwind != PC_UNWIND_ALWAYS && !(o->symdirs && *o->symdirs) &&
           !o->debuginfod && !o->legacy_symbols && !o->dedup_stack;
}

static void write_recording(struct pc_pipeline *p, const struct pc_format *target,
                            struct pc_input *const *inputs, size_t count) {
    struct pc_job *job = &p->job;
    pc_sink_renew_folder(p->sink, ".symfs"); // An earlier output's names would pass for this one's.
    if (!pc_pipeline_open_input(p, inputs[0]))
        return;
    if (count == 1 && p->format == target && is_plain_copy(job->options)) {
        pc_pipeline_plan(p, (struct pc_needs){.records = true});
        target->copy(job, p->source, p->sink);
        pc_pipeline_close_input(p, false);
        return;
    }
    struct pc_recording_writer *writer = target->open_writer(job, p->sink);
    if (!writer)
        return;
    for (size_t i = 1;
         read_open_input(p, &writer->stage) && i < count && pc_pipeline_open_input(p, inputs[i]); i++) {
    }
    pc_pipeline_end_inputs(p);
    if (pc_ok(job->ctx))
        writer->finish(writer);
    writer->destroy(writer);
}

static const char *path_of(const struct pc_output *output) {
    return output && output->kind == PC_OUTPUT_PATH ? output->name : NULL;
}

void pc_job_convert(struct pc_pipeline *p, struct pc_input *const *inputs, size_t count,
                    struct pc_output *output) {
    if (count == 0)
        pc_fail(p->job.ctx, PC_E_USAGE, "there is no input");
    const struct pc_format *target =
        pc_choose_writer(p->workspace->formats, p->job.ctx, p->job.options->to, path_of(output));
    if (!target || count == 0 || !pc_pipeline_open_output(p, output))
        return;
    p->job.report->target = target->info.name;
    p->job.merging = count > 1;
    struct pc_needs needs = target->needs;
    needs.recording = target->open_writer != NULL;
    needs.digests |= count > 1;
    pc_pipeline_plan(p, needs);
    (target->open_writer ? write_recording : write_profile)(p, target, inputs, count);
    pc_pipeline_commit(p);
}

/** The format that draws a difference, or NULL for the table. */
static const struct pc_format *choose_difference_writer(struct pc_pipeline *p,
                                                        const struct pc_output *output) {
    struct pc_context *ctx = p->job.ctx;
    const char *to = p->job.options->to;
    const struct pc_format *target = to ? pc_choose_writer(p->workspace->formats, ctx, to, NULL)
                                        : pc_writer_by_extension(p->workspace->formats, path_of(output));
    if (to && target && !target->write_difference)
        pc_fail(ctx, PC_E_USAGE,
                "a difference cannot be written as %s; leave out --to, or say pprof or flamegraph",
                target->info.name);
    return target && target->write_difference ? target : NULL;
}

void pc_job_diff(struct pc_pipeline *p, struct pc_input *base, struct pc_input *changed,
                 struct pc_output *output) {
    struct pc_input *const inputs[] = {base, changed};
    const struct pc_format *target = choose_difference_writer(p, output);
    if (!pc_ok(p->job.ctx) || !pc_pipeline_open_output(p, output))
        return;
    p->job.report->target = target ? target->info.name : NULL;
    p->job.merging = true;
    pc_pipeline_plan(p, target ? target->needs : (struct pc_needs){0});
    size_t base_totals = collect(p, inputs, 2, true);
    if (pc_ok(p->job.ctx))
        pc_diff_judge(&p->job, base_totals);
    if (pc_ok(p->job.ctx))
        (target ? target->write_difference : pc_diff_write_table)(&p->job, base_totals, p->sink);
    pc_pipeline_commit(p);
}
