// `info`: an input as it was recorded, whatever the options would make of it.
#include "core/inspect/survey.h"
#include "core/pipeline.h"

static void inspect(struct pc_pipeline *p, const struct pc_input *input) {
    struct pc_survey *survey = pc_survey_create(&p->job);
    if (survey && pc_pipeline_open_input(p, input)) {
        pc_pipeline_feed(p,
                         &(struct pc_feed){.job = &p->job, .next = &survey->stage, .rules = &survey->rules});
        if (pc_pipeline_close_input(p, true)) {
            pc_survey_finish(survey);
            (p->job.options->json ? pc_survey_write_json : pc_survey_write_text)(survey, &p->sink->out);
        }
    }
    pc_arena_destroy(survey);
}

enum pc_status pc_converter_info(struct pc_converter *converter, struct pc_input *input,
                                 struct pc_output *output, struct pc_report **report_out) {
    struct pc_pipeline p;
    struct pc_options options;
    if (pc_pipeline_begin(&p, converter, pc_formats) && pc_pipeline_open_output(&p, output)) {
        options = *p.job.options;
        options.raw = options.no_inline = options.no_demangle = true;
        p.job.options = &options;
        p.job.keeps_no_stacks = true;
        inspect(&p, input);
        pc_pipeline_commit(&p);
    }
    return pc_pipeline_end(&p, report_out);
}
