// Conversions: from the inputs, through the transforms, into a writer.
#include "core/aggregate/collect.h"
#include "core/job/detect.h"
#include "core/job/jobs.h"
#include "core/job/merge.h"
#include "core/job/trial.h"
#include "core/options/table.h"

const char *pc_output_path(const struct pc_output *output) {
    return output && output->kind == PC_OUTPUT_PATH ? output->name : NULL;
}

static bool read_open_input(struct pc_pipeline *p, struct pc_stage *last) {
    pc_pipeline_read(p, last);
    return pc_pipeline_close_input(p, false);
}

void pc_job_finish_collecting(struct pc_pipeline *p, struct pc_collector *collector) {
    pc_pipeline_end_inputs(p);
    if (collector && pc_ok(p->job.ctx)) {
        pc_profile_trim(p->job.profile);
        pc_collector_finish(collector, p->needs.one_event, &(size_t){0});
        pc_report_enforce_strict(p->job.report, p->job.ctx); // Before anything reaches a pipe.
    }
    pc_collector_destroy(collector);
}

void pc_job_collect(struct pc_pipeline *p, const struct pc_format *target, struct pc_input *const *inputs,
                    size_t count) {
    struct pc_collector *collector = pc_collector_create(&p->job);
    for (size_t next = 0; collector && pc_merge_open_next(p, inputs, count, &next);) {
        if (!p->job.merging && p->format == target && p->needs.pprof_fields) {
            p->needs.own_format = true;
            pc_pipeline_plan(p, p->needs);
        }
        read_open_input(p, pc_collector_stage(collector));
    }
    pc_job_finish_collecting(p, collector);
}

static void copy_recording(struct pc_pipeline *p, const struct pc_format *target) {
    const bool has_room_for_names = !target->names_in_folder || p->sink->takes_side_files;
    const struct pc_options *options = p->job.options;
    const bool was_given_names = options->symfs || options->kallsyms || options->vmlinux;
    if ((!p->job.plan.exact_names || was_given_names) && has_room_for_names)
        pc_trial_find_names(p);
    pc_pipeline_plan(p, (struct pc_needs){.records = true});
    if (pc_ok(p->job.ctx))
        target->copy(&p->job, p->source, p->sink);
    pc_pipeline_close_input(p, false);
}

static void write_recording(struct pc_pipeline *p, const struct pc_format *target,
                            struct pc_input *const *inputs, size_t count) {
    struct pc_job *job = &p->job;
    size_t next = 0;
    pc_sink_renew_folder(p->sink, ".symfs"); // An earlier output's names would pass for this one's.
    if (!pc_merge_open_next(p, inputs, count, &next))
        return;
    if (!p->job.merging && p->format == target && pc_options_allow_plain_copy(job->options)) {
        copy_recording(p, target);
        return;
    }
    struct pc_recording_writer *writer = target->open_writer(job, p->sink);
    if (!writer)
        return;
    do
        read_open_input(p, &writer->stage);
    while (pc_merge_open_next(p, inputs, count, &next));
    pc_pipeline_end_inputs(p);
    if (pc_ok(job->ctx))
        writer->finish(writer);
    writer->destroy(writer);
}

const struct pc_format *pc_job_begin_conversion(struct pc_pipeline *p, struct pc_output *output) {
    const struct pc_format *target =
        pc_choose_writer(p->workspace->formats, p->job.ctx, p->job.options->to, pc_output_path(output));
    if (!target || !pc_pipeline_open_output(p, output))
        return NULL;
    p->job.report->target = target->info.name;
    struct pc_needs needs = target->needs;
    needs.recording = target->open_writer != NULL;
    if (target->prepare)
        target->prepare(&p->job, &needs);
    pc_pipeline_plan(p, needs);
    return target;
}

void pc_job_write_inputs(struct pc_pipeline *p, const struct pc_format *target,
                         struct pc_input *const *inputs, size_t count) {
    if (target->open_writer) {
        write_recording(p, target, inputs, count);
        return;
    }
    pc_job_collect(p, target, inputs, count);
    if (pc_ok(p->job.ctx))
        target->write(&p->job, p->sink);
}

void pc_job_convert(struct pc_pipeline *p, struct pc_input *const *inputs, size_t count,
                    struct pc_output *output) {
    if (count == 0) {
        pc_fail(p->job.ctx, PC_E_USAGE, "there is no input");
        return;
    }
    const struct pc_format *target = pc_job_begin_conversion(p, output);
    if (!target)
        return;
    pc_job_write_inputs(p, target, inputs, count);
    pc_pipeline_commit(p);
}
