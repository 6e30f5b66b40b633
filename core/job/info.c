// `info`: reads an input as it was recorded, and writes what core/aggregate/info.c has counted.
#include "core/job/info_output.h"
#include "core/job/jobs.h"

static void inspect(struct pc_pipeline *p, const struct pc_input *input) {
    struct pc_info *info = pc_info_create(&p->job);
    if (info && pc_pipeline_open_input(p, input)) {
        pc_pipeline_feed(p, &(struct pc_feed){.job = &p->job, .next = &info->stage, .rules = &info->rules});
        if (pc_pipeline_close_input(p, true)) {
            pc_info_finish(info);
            (p->job.options->json ? pc_info_write_json : pc_info_write_text)(info, &p->sink->out);
        }
    }
    pc_arena_destroy(info);
}

void pc_job_info(struct pc_pipeline *p, struct pc_input *input, struct pc_output *output) {
    pc_pipeline_plan(p, (struct pc_needs){.only_counts = true});
    if (pc_pipeline_open_output(p, output)) {
        inspect(p, input);
        pc_pipeline_commit(p);
    }
}
