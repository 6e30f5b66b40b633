#include "formats/perf/copy_doubts.h"

#include "formats/perf/deferred.h"
#include "formats/perf/reader.h"

static void read_for_doubts(struct pc_job *job, struct pc_source *source, struct pc_doubts *out) {
    struct pc_recording_reader *api = pc_perf_open_reader(job, source);
    if (!api)
        return;
    struct pc_perfdata_reader *reader = pc_perfdata_reader_of(api);
    reader->doubts = out;
    for (struct pc_event event; pc_poll(job->ctx) && api->next(api, &event);) {
    }
    api->close(api);
}

static void find_doubts(struct pc_copy *copy) {
    struct pc_job job = *copy->reader->job;
    const uint64_t expanded_bytes = atomic_load(&job.ctx->expanded_bytes);
    job.report = pc_report_create(); // The copy meets the same damage, and reports it.
    if (!job.report) {
        pc_fail(job.ctx, PC_E_NOMEM, "out of memory");
        return;
    }
    job.report->input_name = copy->reader->job->report->input_name;
    struct pc_source *source = pc_source_open_again(copy->container->source);
    if (source)
        read_for_doubts(&job, source, &copy->doubts);
    pc_source_close(source);
    pc_report_destroy(job.report);
    if (pc_ok(job.ctx)) // Only the copy's own reading counts.
        atomic_store(&job.ctx->expanded_bytes, expanded_bytes);
}

bool pc_perf_copy_is_in_doubt(struct pc_copy *copy, const struct pc_record *record) {
    const struct pc_records *records = &copy->reader->records;
    if (!copy->doubts.arena && copy->container->source->seekable &&
        (records->was_compressed || pc_perf_chain_is_deferred(copy->container, records->sample.chain))) {
        copy->doubts.arena = &copy->arena;
        find_doubts(copy);
    }
    return copy->doubts.arena && pc_doubts_have(&copy->doubts, record->offset, record->bytes);
}
