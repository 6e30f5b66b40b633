// Goes through a recording's attrs, features and records as they lie in the file: for a callback, or for
// `dump`.
#include "core/base/text.h"
#include "core/job/dump_text.h"
#include "core/job/jobs.h"
#include "core/job/sections.h"

/** Where the items come from several files, a dump has the name of each before them. */
static void add_heading(struct pc_pipeline *p, const char *name) {
    if (!p->sink)
        return;
    if (p->job.options->json) {
        struct pc_json json = {.out = &p->sink->out};
        pc_json_open(&json, NULL, '{');
        pc_json_string(&json, "item", "input");
        pc_json_string(&json, "name", name);
        pc_json_close(&json, '}');
    } else {
        pc_buffer_str(&p->sink->out, "input ");
        pc_text_printable(&p->sink->out, pc_bytes_str(name));
    }
    pc_buffer_char(&p->sink->out, '\n');
}

/** Returns whether the open input has records. */
static bool walk_open_input(struct pc_pipeline *p, bool is_one_of_several, pc_item_visitor *visit,
                            void *user) {
    bool has_records = p->format->walk != NULL;
    if (has_records && is_one_of_several)
        add_heading(p, p->source->name);
    if (has_records)
        p->format->walk(&p->job, p->source, visit, user);
    struct pc_sections sections;
    pc_sections_init(&sections, &p->job, p->workspace->formats, p->format, p->source);
    while (pc_sections_next(&sections)) {
        has_records = true;
        add_heading(p, sections.source->name);
        sections.format->walk(&p->job, sections.source, visit, user);
    }
    pc_sections_deinit(&sections);
    return has_records;
}

void pc_job_walk_items(struct pc_pipeline *p, struct pc_input *input, pc_item_visitor *visit, void *user) {
    pc_pipeline_plan(p, (struct pc_needs){.records = true});
    const size_t count = pc_pipeline_enter(p, input);
    for (size_t without_records = 0; pc_pipeline_open_next(p); pc_pipeline_close_input(p, true)) {
        if (walk_open_input(p, count > 1, visit, user))
            continue;
        if (++without_records == count)
            pc_fail_at(p->job.ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET,
                       "%s has no records; `--to perf-script` or `--to jsonl` prints its samples",
                       p->format->info.name);
        else
            pc_report_note(p->job.report, PC_NOTE_OMITTED, "no-records", 1,
                           "profiles in a format that has no records");
    }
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
