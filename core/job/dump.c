// Goes through a recording's attrs, features and records as they lie in the file: for a callback, or for
// `dump`.
#include "core/job/dump_text.h"
#include "core/job/jobs.h"

void pc_job_walk_items(struct pc_pipeline *p, struct pc_input *input, pc_item_visitor *visit, void *user) {
    pc_pipeline_plan(p, (struct pc_needs){.records = true});
    if (!pc_pipeline_open_input(p, input))
        return;
    if (p->format->walk)
        p->format->walk(&p->job, p->source, visit, user);
    else
        pc_fail_at(p->job.ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET,
                   "%s has no records; `--to perf-script` or `--to jsonl` prints its samples",
                   p->format->info.name);
    pc_pipeline_close_input(p, true);
    pc_report_enforce_strict(p->job.report, p->job.ctx);
}

static bool dump_item(void *user, const struct pc_item_info *item) {
    struct pc_pipeline *p = user;
    if (p->job.options->json)
        pc_buffer_str(&p->sink->out, item->json);
    else
        pc_dump_text(item, &p->sink->out);
    pc_buffer_char(&p->sink->out, '\n');
    return pc_sink_step(p->sink);
}

void pc_job_dump(struct pc_pipeline *p, struct pc_input *input, struct pc_output *output) {
    if (pc_pipeline_open_output(p, output)) {
        pc_job_walk_items(p, input, dump_item, p);
        pc_pipeline_commit(p);
    }
}
