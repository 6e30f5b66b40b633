#include "core/view/diff.h"

#include "core/aggregate/comparison.h"
#include "core/aggregate/gate.h"
#include "core/aggregate/inlining.h"
#include "core/view/diff_words.h"

/** A profile that was saved from a damaged recording lacks samples as that did, so it damages a gate alike.
 */
static void report_if_salvaged(struct pc_job *job, const struct pc_input_info *input) {
    static const char text[] = "it was salvaged from a damaged recording, so samples may be missing";
    if (!input->salvaged)
        return;
    if (job->options->has_fail_above) {
        job->report->input_name = input->name;
        pc_report_damage(job->report, job->ctx, PC_NO_OFFSET, text);
        job->report->input_name = NULL;
    } else {
        pc_report_note(job->report, PC_NOTE_WARNING, "salvaged-input", 0, "%s: %s", input->name, text);
    }
}

static void judge_gate(struct pc_job *job, const pc_comparison_vec *comparisons, struct pc_arena *arena) {
    struct pc_report *report = job->report;
    struct pc_buffer reason = {.arena = arena};
    pc_gate_judge(job, comparisons);
    if (report->gate != PC_GATE_FAILED && report->gate != PC_GATE_PASSED)
        return;
    pc_describe_gate(&(struct pc_words){.job = job, .out = &reason}, comparisons);
    pc_message_printf(report->gate_message, sizeof report->gate_message, "the gate %s: %s",
                      report->gate == PC_GATE_FAILED ? "fails" : "passes", pc_buffer_cstr(&reason));
}

void pc_diff_judge(struct pc_job *job, struct pc_arena *arena, pc_comparison_vec *out) {
    for (size_t i = 0; i < job->profile->inputs.count; i++)
        report_if_salvaged(job, &job->profile->inputs.at[i]);
    pc_align_inlined_calls(job, job->runs->base_totals);
    pc_compare(job, PC_COMPARE_CHOSEN, arena, out);
    if (pc_ok(job->ctx))
        job->report->worst_regression = pc_worst_regression(out);
    if (pc_ok(job->ctx) && job->options->has_fail_above)
        judge_gate(job, out, arena);
}
