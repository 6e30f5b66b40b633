// Opens an archive for a caller that wants a job for each profile in it.
#include "core/api/converter.h"
#include "core/job/pipeline.h"

enum pc_status pc_converter_open_archive(struct pc_converter *converter, struct pc_input *input,
                                         struct pc_archive **archive_out, struct pc_report **report_out) {
    struct pc_pipeline pipeline;
    *archive_out = NULL;
    if (pc_pipeline_begin(&pipeline, converter ? &converter->workspace : NULL) &&
        pc_pipeline_enter(&pipeline, input) && pipeline.owns_archive) {
        *archive_out = pipeline.archive;
        pipeline.owns_archive = false;
    }
    return pc_pipeline_end(&pipeline, report_out);
}
