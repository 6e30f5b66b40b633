// Comparisons: the runs of both sides are collected into one profile, judged, and written as a table or by a
// format that can draw a difference.
#include "core/aggregate/diff.h"
#include "core/aggregate/runs.h"
#include "core/job/detect.h"
#include "core/job/jobs.h"
#include "core/job/merge.h"

/** The format that draws a difference, or NULL for the table. */
static const struct pc_format *choose_difference_writer(struct pc_pipeline *p,
                                                        const struct pc_output *output) {
    struct pc_context *ctx = p->job.ctx;
    const char *to = p->job.options->to;
    const struct pc_format *target =
        to ? pc_choose_writer(p->workspace->formats, ctx, to, NULL)
           : pc_writer_by_extension(p->workspace->formats, pc_output_path(output));
    const bool name_suits_table =
        !target || p->job.options->json || (target->info.for_terminal && !target->info.readable);
    if (!to && (!pc_check_not_a_picture(ctx, pc_output_path(output)) ||
                (name_suits_table && !(target && target->write_difference))))
        return NULL;
    if (target && !target->write_difference)
        pc_fail(ctx, PC_E_USAGE, "a difference cannot be written as %s; it is a table, pprof or flamegraph",
                target->info.name);
    return target && target->write_difference ? target : NULL;
}

/** Each input is a run: one profile, or the merge of an archive's. */
static void collect_side(struct pc_pipeline *p, struct pc_collector *collector,
                         struct pc_input *const *inputs, size_t count, pc_run_vec *runs) {
    struct pc_profile *profile = p->job.profile;
    p->input_of_digest = (struct pc_map){0}; // A recording may be on both sides.
    for (size_t next = 0, last = 0; pc_merge_open_next(p, inputs, count, &next); last = next) {
        const struct pc_run run = {.first_total = profile->totals.count,
                                   .first_input = profile->inputs.count - 1};
        if (next != last && !PC_VEC_PUSH(&profile->arena, runs, run))
            return;
        pc_pipeline_read(p, pc_collector_stage(collector));
        pc_pipeline_close_input(p, false);
        runs->at[runs->count - 1].end_total = pc_collector_divide(collector);
        runs->at[runs->count - 1].end_input = profile->inputs.count;
    }
    if (pc_ok(p->job.ctx) && runs->count == 0 && count == 1)
        pc_fail(p->job.ctx, PC_E_CORRUPT, "%s: none of its profiles can be read", inputs[0]->name);
}

static void collect_sides(struct pc_pipeline *p, struct pc_input *const *inputs, size_t base_count,
                          size_t count) {
    struct pc_profile *profile = p->job.profile;
    struct pc_runs *runs = PC_NEW(&profile->arena, struct pc_runs);
    struct pc_collector *collector = runs ? pc_collector_create(&p->job) : NULL;
    if (!collector)
        return;
    p->job.runs = runs;
    collect_side(p, collector, inputs, base_count, &runs->of[PC_BASE]);
    runs->base_totals = profile->totals.count;
    const uint32_t base_event = profile->main_event;
    collect_side(p, collector, inputs + base_count, count - base_count, &runs->of[PC_CHANGED]);
    pc_job_finish_collecting(p, collector);
    profile->main_event = base_event;
}

void pc_job_diff(struct pc_pipeline *p, struct pc_input *const *inputs, size_t base_count, size_t count,
                 struct pc_output *output) {
    if (base_count == 0 || base_count == count)
        pc_fail(p->job.ctx, PC_E_USAGE, "the %s side has no input", base_count ? "new" : "base");
    const struct pc_format *target = choose_difference_writer(p, output);
    if (!pc_ok(p->job.ctx) || !pc_pipeline_open_output(p, output))
        return;
    p->job.report->target = target ? target->info.name : NULL;
    p->job.merging = true;
    struct pc_needs needs = target ? target->needs : (struct pc_needs){0};
    needs.one_event = false; // Which events are compared is known only once both sides are read.
    pc_pipeline_plan(p, needs);
    collect_sides(p, inputs, base_count, count);
    if (pc_ok(p->job.ctx))
        pc_diff_judge(&p->job, p->job.runs->base_totals);
    if (pc_ok(p->job.ctx))
        (target ? target->write_difference : pc_diff_write_table)(&p->job, p->job.runs->base_totals, p->sink);
    pc_pipeline_commit(p);
}
