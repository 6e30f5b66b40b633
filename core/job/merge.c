#include "core/job/merge.h"

#include "core/job/archive.h"
#include "core/job/selection.h"
#include "core/job/trial.h"

#include <inttypes.h>

/* ---- Copies ---- */

/** Profiles without times, such as folded stacks, may be equal by chance, and add up. */
static bool tells_when(const struct pc_input_info *input) {
    return input->has_times || input->metadata.wall_start_ns || input->metadata.wall_end_ns;
}

/** Samples are tied to their recording's columns by its id, and equal profiles may be from different devices.
 */
static void tell_apart(struct pc_job *job) {
    struct pc_input_info *input = pc_job_input(job);
    input->digest = pc_arena_printf(&job->profile->arena, "%.16s%016" PRIx64, input->digest,
                                    pc_hash_bytes(0, input->name, strlen(input->name)));
}

/** The earlier input of which the open one is a copy, or NULL. */
static const struct pc_input_info *find_original(struct pc_pipeline *p) {
    struct pc_profile *profile = p->job.profile;
    uint32_t digest = pc_profile_own_string(profile, pc_bytes_str(pc_job_input(&p->job)->digest));
    uint32_t number = pc_map_get(&p->input_of_digest, digest, 0); // From 1.
    if (!number)
        pc_map_put(&profile->arena, &p->input_of_digest, digest, 0, (uint32_t)profile->inputs.count);
    else if (tells_when(&profile->inputs.at[number - 1]))
        return &profile->inputs.at[number - 1];
    else if (p->job.options->metadata)
        tell_apart(&p->job);
    return NULL;
}

/* ---- Inputs that cannot be read ---- */

static bool is_the_inputs_fault(const struct pc_context *ctx) {
    const int status = atomic_load(&ctx->status);
    return status == PC_E_FORMAT || status == PC_E_CORRUPT || status == PC_E_UNSUPPORTED ||
           status == PC_E_LIMIT || status == PC_E_IO;
}

static bool keeps_going(const struct pc_job *job) {
    return job->merging && job->options->keep_going && !job->options->strict;
}

/** Closes an input that takes no part. If it has failed, the job goes on where it may. */
static void leave_out(struct pc_pipeline *p) {
    struct pc_job *job = &p->job;
    const char *name = job->report->input_name;
    pc_pipeline_leave_input(p);
    if (keeps_going(job) && is_the_inputs_fault(job->ctx)) {
        pc_report_left_out(job->report, PC_LEFT_OUT_FAILED, name, job->ctx->error);
        pc_context_recover(job->ctx);
    }
}

/** Opens the next profile. False if it is left out, or if the job has failed. */
static bool admit(struct pc_pipeline *p) {
    struct pc_job *job = &p->job;
    const size_t inputs_before = job->profile->inputs.count;
    const bool is_wanted =
        pc_pipeline_open_next(p) && pc_trial_is_selected(p) && (!keeps_going(job) || pc_trial_read(p));
    const struct pc_input_info *original = is_wanted && pc_job_input(job)->digest ? find_original(p) : NULL;
    if (is_wanted && !original) {
        job->report->format = job->profile->inputs.at[0].format;
        return true;
    }

    if (original)
        pc_report_left_out(job->report, PC_LEFT_OUT_COPY, job->report->input_name, original->name);
    leave_out(p);
    job->profile->inputs.count = inputs_before;
    if (inputs_before == 0 && job->merging && !pc_selection_is_empty(p->selection))
        job->report->format = NULL;
    return false;
}

bool pc_merge_open_next(struct pc_pipeline *p, struct pc_input *const *inputs, size_t count, size_t *next) {
    while (pc_ok(p->job.ctx) && (pc_pipeline_has_next(p) || *next < count)) {
        if (pc_pipeline_has_next(p)) {
            if (admit(p))
                return true;
            continue;
        }
        const size_t profiles = pc_pipeline_enter(p, inputs[(*next)++]);
        if (count == 1 && profiles <= 1)
            continue;
        p->job.merging = p->needs.digests = true;
        if (profiles == 0)
            leave_out(p);
        else if (profiles > 1)
            pc_archive_check_merge(p->archive, &p->job);
    }
    const pc_left_out_inputs *failed = &p->job.report->left_out[PC_LEFT_OUT_FAILED];
    if (pc_selection_is_empty(p->selection) && p->needs.recording)
        pc_fail(p->job.ctx, PC_E_UNSUPPORTED, "--where selects no recording, so there is none to write");
    if (p->job.profile->inputs.count == 0 && failed->count && !pc_selection_is_empty(p->selection))
        pc_fail(p->job.ctx, PC_E_CORRUPT, "none of the %zu inputs can be read; %s", failed->count,
                failed->at[0].why);
    return false;
}
