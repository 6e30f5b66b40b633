// Comparisons: the runs of both sides are collected into one profile, judged, and written as a table or by a
// format that can draw a difference.
#include "core/view/diff.h"
#include "core/job/detect.h"
#include "core/job/jobs.h"
#include "core/job/merge.h"
#include "core/transform/vitals.h"
#include "core/view/diff_table.h"

static bool is_table(const struct pc_format *format) {
    return format->info.for_terminal && !format->info.readable;
}

/** The format that draws a difference, or NULL for the table. */
static const struct pc_format *choose_difference_writer(struct pc_pipeline *p,
                                                        const struct pc_output *output) {
    struct pc_context *ctx = p->job.ctx;
    const struct pc_options *options = p->job.options;
    const struct pc_format *target =
        options->to ? pc_choose_writer(p->workspace->formats, ctx, options->to, NULL)
                    : pc_writer_by_extension(p->workspace->formats, pc_output_path(output));
    if (target && target->write_difference)
        return target;
    if (!options->to && !pc_check_not_a_picture(ctx, pc_output_path(output)))
        return NULL;
    const bool asks_for_table =
        options->to ? strcmp(options->to, "top") == 0
                    : options->json || options->csv || options->markdown || (target && is_table(target));
    if (target && !asks_for_table)
        pc_fail(ctx, PC_E_USAGE,
                "a difference cannot be written as %s; it is a table, pprof, flamegraph or svg",
                target->info.name);
    return NULL;
}

static uint64_t losses_of(const struct pc_report *report) {
    return report->damage_count + report->left_out[PC_LEFT_OUT_FAILED].count;
}

static void fail_for_empty_side(struct pc_job *job, int side, bool lost_input, const char *only_input) {
    if (job->options->where && job->options->where[0] && !lost_input)
        pc_fail(job->ctx, PC_E_UNSUPPORTED, "--where selects no recording of the %s side",
                pc_side_name(side));
    else if (only_input)
        pc_fail(job->ctx, PC_E_CORRUPT, "%s: none of its profiles can be read", only_input);
    else
        pc_fail(job->ctx, PC_E_CORRUPT, "none of the %s side's inputs can be read", pc_side_name(side));
}

/** Each input is a run: one profile, or the merge of an archive's. */
static void collect_side(struct pc_pipeline *p, struct pc_collector *collector,
                         struct pc_input *const *inputs, size_t count, struct pc_runs *all, int side) {
    struct pc_profile *profile = p->job.profile;
    pc_run_vec *runs = &all->of[side];
    const uint64_t losses_before = losses_of(p->job.report);
    p->input_of_digest = (struct pc_map){0}; // A recording may be on both sides.
    for (size_t next = 0, last = 0; pc_merge_open_next(p, inputs, count, &next); last = next) {
        const struct pc_run run = {.first_total = profile->totals.count,
                                   .first_input = profile->inputs.count - 1};
        if (next != last && !PC_VEC_PUSH(&profile->arena, runs, run))
            return;
        pc_pipeline_read(p, pc_collector_stage(collector));
        pc_pipeline_close_input(p, false);
        struct pc_run *current = &runs->at[runs->count - 1];
        const struct pc_vitals *vitals = pc_transforms_vitals(p->transforms);
        current->end_total = pc_collector_divide(collector);
        current->end_input = profile->inputs.count;
        current->rootless_percent = PC_MAX(current->rootless_percent, vitals ? vitals->rootless_percent : 0);
    }
    all->lost_input[side] = losses_of(p->job.report) > losses_before;
    if (pc_ok(p->job.ctx) && runs->count == 0)
        fail_for_empty_side(&p->job, side, all->lost_input[side], count == 1 ? inputs[0]->name : NULL);
}

static void collect_sides(struct pc_pipeline *p, struct pc_input *const *inputs, size_t base_count,
                          size_t count) {
    struct pc_profile *profile = p->job.profile;
    struct pc_runs *runs = PC_NEW(&profile->arena, struct pc_runs);
    struct pc_collector *collector = runs ? pc_collector_create(&p->job) : NULL;
    if (!collector)
        return;
    p->job.runs = runs;
    collect_side(p, collector, inputs, base_count, runs, PC_BASE);
    runs->base_totals = profile->totals.count;
    const uint32_t base_event = profile->main_event;
    collect_side(p, collector, inputs + base_count, count - base_count, runs, PC_CHANGED);
    pc_job_finish_collecting(p, collector);
    profile->main_event = base_event;
}

/** `target` is NULL for the table. */
static void judge_and_write(struct pc_pipeline *p, const struct pc_format *target) {
    struct pc_arena arena = {.ctx = p->job.ctx};
    pc_comparison_vec comparisons = {0};
    pc_diff_judge(&p->job, &arena, &comparisons);
    if (pc_ok(p->job.ctx) && !target)
        pc_diff_write_table(&p->job, &comparisons, p->sink);
    pc_arena_release(&arena);
    if (pc_ok(p->job.ctx) && target)
        target->write_difference(&p->job, p->job.runs->base_totals, p->sink);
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
    needs.one_event = false;      // Which events are compared is known only once both sides are read.
    needs.single_samples = false; // A difference has no time axis.
    pc_pipeline_plan(p, needs);
    collect_sides(p, inputs, base_count, count);
    if (pc_ok(p->job.ctx))
        judge_and_write(p, target);
    pc_pipeline_commit(p);
}
