// Hands each resolved sample, with its frames spelled out, to a callback of the library's user.
#include "core/job/jobs.h"
#include "core/job/merge.h"
#include "core/job/sample_info.h"

struct sample_walk {
    struct pc_arena arena;
    struct pc_stage stage;
    struct pc_job *job;
    bool (*visit)(void *user, const struct pc_sample_info *sample);
    void *user;
    pc_u32_vec ids;
    PC_VEC(struct pc_frame_info) frames;
    PC_VEC(const struct pc_frame_info *) pointers;
};

static void add_function(struct sample_walk *walk, struct pc_frame_info info, uint32_t function,
                         uint32_t line) {
    const struct pc_profile *profile = walk->job->profile;
    info.function = pc_profile_cstr(profile, profile->functions.at[function].name);
    info.file = pc_profile_cstr(profile, profile->functions.at[function].file);
    info.line = line;
    PC_VEC_PUSH(&walk->arena, &walk->frames, info);
}

/** The real function first, then those inlined into it. */
static void add_frame(struct sample_walk *walk, const struct pc_frame *frame) {
    const struct pc_profile *profile = walk->job->profile;
    const struct pc_module *module = &profile->modules.at[pc_frame_module(profile, frame)];
    struct pc_frame_info info = {.address = frame->address,
                                 .file_offset = pc_frame_file_offset(profile, frame),
                                 .module = pc_profile_cstr(profile, module->path),
                                 .build_id = pc_profile_cstr(profile, module->build_id),
                                 .kernel = frame->flags & PC_FRAME_KERNEL};
    add_function(walk, info, frame->function, frame->line);
    info.inlined = true;
    for (uint32_t id = frame->inlined; id; id = profile->inlined.at[id].inner)
        add_function(walk, info, profile->inlined.at[id].function, profile->inlined.at[id].line);
}

static bool describe_stack(struct sample_walk *walk, uint32_t stack) {
    const struct pc_profile *profile = walk->job->profile;
    walk->frames.count = walk->pointers.count = 0;
    pc_stack_frames(profile, stack, &walk->arena, &walk->ids);
    for (size_t i = walk->ids.count; i-- > 0;)
        add_frame(walk, &profile->frames.at[walk->ids.at[i]]);
    for (size_t i = walk->frames.count; i-- > 0;)
        PC_VEC_PUSH(&walk->arena, &walk->pointers, &walk->frames.at[i]);
    return pc_ok(walk->job->ctx);
}

static void visit_sample(struct pc_stage *stage, const struct pc_sample *sample,
                         const struct pc_sample_payload *payload) {
    (void)payload;
    struct sample_walk *walk = PC_OUTER(stage, struct sample_walk, stage);
    const struct pc_profile *profile = walk->job->profile;
    if (!describe_stack(walk, sample->stack))
        return;
    const struct pc_sample_info info =
        pc_sample_info_of(profile, sample, walk->pointers.at, walk->pointers.count);
    walk->job->report->samples.written += pc_sample_tally(profile, sample);
    if (!walk->visit(walk->user, &info))
        pc_fail(walk->job->ctx, PC_E_CANCELLED, "cancelled");
}

void pc_job_walk_samples(struct pc_pipeline *p, struct pc_input *const *inputs, size_t count,
                         bool (*visit)(void *user, const struct pc_sample_info *), void *user) {
    pc_pipeline_plan(p, (struct pc_needs){.exact_addresses = true});
    struct sample_walk walk = {
        .arena.ctx = p->job.ctx,
        .stage = {.sample = visit_sample, .change = pc_stage_ignore_change, .end_input = pc_stage_ignore_end},
        .job = &p->job,
        .visit = visit,
        .user = user};
    for (size_t next = 0; pc_merge_open_next(p, inputs, count, &next);) {
        pc_pipeline_read(p, &walk.stage);
        pc_pipeline_close_input(p, false);
    }
    pc_pipeline_end_inputs(p);
    pc_report_enforce_strict(p->job.report, p->job.ctx);
    pc_arena_release(&walk.arena);
}
