#include "core/aggregate/gate.h"

#include "core/aggregate/growth.h"
#include "core/base/text.h"

#include <math.h>

enum { LEAST_SAMPLES = 20 };

static const char *event_of(const struct pc_job *job, const struct pc_comparison_side *side) {
    return pc_profile_cstr(job->profile, job->profile->events.at[side->event].name);
}

static bool check_samples(struct pc_job *job, const struct pc_comparison *comparison, int side) {
    const struct pc_comparison_side *it = &comparison->sides[side];
    const bool has_own_name = strcmp(event_of(job, it), "samples") != 0;
    if (it->samples < 0 || it->samples >= LEAST_SAMPLES)
        return true;
    return pc_fail(job->ctx, PC_E_UNSUPPORTED,
                   "the gate cannot judge: the %s input has only %d sample%s%s%s, and it needs at least %d; "
                   "record for longer, or at a higher frequency",
                   pc_side_name(side), (int)it->samples, it->samples == 1 ? "" : "s",
                   has_own_name ? " of " : "", has_own_name ? event_of(job, it) : "", LEAST_SAMPLES);
}

/** Each run counts by itself. One without names among four with would seem to vary so much that all is noise.
 */
static bool check_names(struct pc_job *job, const struct pc_comparison *comparison, int side,
                        const struct pc_compared_run *run) {
    if (run->unnamed <= run->sum / 2)
        return true;
    const struct pc_comparison_side *it = &comparison->sides[side];
    const struct pc_input_info *input = &job->profile->inputs.at[run->run->first_input];
    const bool has_others = it->runs.count > 1;
    char why[1024];
    pc_message_printf(
        why, sizeof why,
        "the gate cannot judge: %s%s%d%% of the %s input's %s is in code without names; give the "
        "unstripped binaries with --symdir",
        has_others ? input->name : "", has_others ? ": " : "",
        (int)fmin(round(100 * run->unnamed / run->sum), 100), pc_side_name(side), event_of(job, it));
    // Recorders store symbols at the end, so a cut loses them. The damage is then the cause to report.
    // That holds where the run is one input. Among those of an archive, a cut one need not be the cause.
    if (run->run->end_input == run->run->first_input + 1 && (input->damaged || input->salvaged))
        pc_report_note(job->report, PC_NOTE_WARNING, "gate-cannot-judge", 0, "%s", why);
    else
        pc_fail(job->ctx, PC_E_UNSUPPORTED, "%s", why);
    return false;
}

static bool can_judge(struct pc_job *job, const struct pc_comparison *comparison) {
    bool sees = true;
    for (int side = 0; side < PC_SIDES; side++) {
        sees &= check_samples(job, comparison, side);
        for (size_t run = 0; run < comparison->sides[side].runs.count; run++)
            sees &= check_names(job, comparison, side, &comparison->sides[side].runs.at[run]);
    }
    return sees;
}

const struct pc_comparison *pc_failing_event(const pc_comparison_vec *comparisons, double threshold) {
    const struct pc_comparison *failed = NULL;
    for (size_t i = 0; i < comparisons->count; i++) {
        const double growth =
            pc_worst_growth(pc_find_growth(&comparisons->at[i], comparisons->at[i].by_share));
        failed = growth > threshold ? &comparisons->at[i] : failed;
        threshold = fmax(threshold, growth);
    }
    return failed;
}

void pc_gate_judge(struct pc_job *job, const pc_comparison_vec *comparisons) {
    bool sees = comparisons->count > 0;
    for (size_t i = 0; i < comparisons->count; i++)
        sees &= can_judge(job, &comparisons->at[i]);
    if (sees)
        job->report->gate =
            pc_failing_event(comparisons, job->options->fail_above) ? PC_GATE_FAILED : PC_GATE_PASSED;
}
