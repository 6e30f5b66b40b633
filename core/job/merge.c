#include "core/job/merge.h"

#include "core/job/archive.h"
#include "core/job/trial.h"

/* ---- Copies ---- */

/** Profiles without times, such as folded stacks, may be equal by chance, and add up. */
static bool tells_when(const struct pc_input_info *input) {
    return input->has_times || input->metadata.wall_start_ns || input->metadata.wall_end_ns;
}

/** The earlier input of which the open one is a copy, or NULL. */
static const struct pc_input_info *find_original(struct pc_pipeline *p) {
    struct pc_profile *profile = p->job.profile;
    uint32_t digest = pc_profile_own_string(profile, pc_bytes_str(pc_job_input(&p->job)->digest));
    uint32_t number = pc_map_get(&p->input_of_digest, digest, 0); // From 1.
    if (!number)
        pc_map_put(&profile->arena, &p->input_of_digest, digest, 0, (uint32_t)profile->inputs.count);
    return number && tells_when(&profile->inputs.at[number - 1]) ? &profile->inputs.at[number - 1] : NULL;
}

/* ---- Inputs that cannot be read ---- */

static bool is_the_inputs_fault(const struct pc_context *ctx) {
    const int status = atomic_load(&ctx->status);
    return status == PC_E_FORMAT || status == PC_E_CORRUPT || status == PC_E_UNSUPPORTED ||
           status == PC_E_LIMIT || status == PC_E_IO;
}

static bool keeps_going(const struct pc_job *job) {
    return job->options->keep_going && !job->options->strict;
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
    if (pc_pipeline_open_next(p) && keeps_going(job))
        pc_trial_read(p);
    const struct pc_input_info *original = pc_ok(job->ctx) ? find_original(p) : NULL;
    if (pc_ok(job->ctx) && !original)
        return true;

    if (original)
        pc_report_left_out(job->report, PC_LEFT_OUT_COPY, job->report->input_name, original->name);
    leave_out(p);
    job->profile->inputs.count = inputs_before;
    if (inputs_before == 0)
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
            return pc_pipeline_open_next(p);
        p->job.merging = p->needs.digests = true;
        if (profiles == 0)
            leave_out(p);
        else if (profiles > 1)
            pc_archive_check_merge(p->archive, &p->job);
    }
    const pc_left_out_inputs *failed = &p->job.report->left_out[PC_LEFT_OUT_FAILED];
    if (p->job.profile->inputs.count == 0 && failed->count)
        pc_fail(p->job.ctx, PC_E_CORRUPT, "none of the %zu inputs can be read; %s", failed->count,
                failed->at[0].why);
    return false;
}
