#include "core/pipeline.h"

#include "core/detect.h"
#include "core/resolve/resolver.h"

bool pc_pipeline_begin(struct pc_pipeline *pipeline, struct pc_converter *converter,
                       const struct pc_format *const *formats) {
    *pipeline = (struct pc_pipeline){.converter = converter, .formats = formats};
    if (!converter)
        return false;
    struct pc_context *ctx = &converter->ctx;
    atomic_store(&ctx->status, PC_OK);
    atomic_store(&ctx->packed_bytes, 0);
    ctx->progress = (struct pc_progress){0};
    pipeline->job = (struct pc_job){.ctx = ctx, .options = &ctx->options, .report = pc_report_create()};
    if (!pipeline->job.report)
        return pc_fail(ctx, PC_E_NOMEM, "out of memory");
    if (converter->options_too_new)
        return pc_fail(ctx, PC_E_USAGE, "the options are from a newer perfconv than this one, " PC_VERSION);
    pipeline->job.profile = pc_profile_create(ctx);
    return pc_check_reader_name(formats, ctx) && pc_poll(ctx);
}

/** Binaries are kept for the next job, unless they may be half loaded or would crowd it. */
static void review_binaries(struct pc_converter *converter) {
    struct pc_context *ctx = &converter->ctx;
    enum pc_status status = (enum pc_status)atomic_load(&ctx->status);
    // Loading stops at any failure, and a reader on another thread can fail at any time.
    bool was_interrupted = status != PC_OK && status != PC_E_FORMAT;
    bool is_partial = atomic_exchange(&ctx->went_without, 0) != 0;
    if (was_interrupted || is_partial || atomic_load(&ctx->used_bytes) > ctx->options.max_memory_bytes / 2) {
        pc_binaries_destroy(converter->binaries);
        converter->binaries = NULL;
    }
}

enum pc_status pc_pipeline_end(struct pc_pipeline *pipeline, struct pc_report **report_out) {
    struct pc_job *job = &pipeline->job;
    if (report_out)
        *report_out = job->report;
    if (!pipeline->converter)
        return PC_E_NOMEM;
    pc_source_close(pipeline->source);
    pc_transforms_destroy(pipeline->transforms);
    pc_sink_close(pipeline->sink);
    pc_profile_destroy(job->profile);
    review_binaries(pipeline->converter);
    job->ctx->input_name = NULL;
    if (job->report && report_out)
        pc_report_finish(job->report, job->ctx);
    else
        pc_report_destroy(job->report);
    enum pc_status status = (enum pc_status)atomic_load(&job->ctx->status);
    if (status == PC_E_CANCELLED)
        atomic_store(&job->ctx->cancelled, false);
    return status;
}

bool pc_pipeline_open_output(struct pc_pipeline *pipeline, struct pc_output *output) {
    struct pc_job *job = &pipeline->job;
    if (!output)
        return pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
    job->report->output_name = pc_arena_text(&job->report->arena, output->name, strlen(output->name));
    pipeline->sink = pc_sink_open(job->ctx, output);
    if (pipeline->sink && output->kind == PC_OUTPUT_PATH && pc_bytes_ends(pc_bytes_str(output->name), ".gz"))
        pc_sink_use_gzip(pipeline->sink);
    return pipeline->sink != NULL;
}

bool pc_pipeline_commit(struct pc_pipeline *pipeline) {
    pc_report_enforce_strict(pipeline->job.report, pipeline->job.ctx);
    return pc_ok(pipeline->job.ctx) && pc_sink_commit(pipeline->sink);
}

static bool add_origin(struct pc_pipeline *pipeline) {
    struct pc_profile *profile = pipeline->job.profile;
    const char *name = pipeline->source->name;
    struct pc_origin origin = {.name = pc_arena_text(&profile->arena, name, strlen(name)),
                               .format = pipeline->format->info.name};
    char digest[33];
    if (pipeline->wants_digests && pc_source_digest(pipeline->source, digest))
        origin.digest = pc_arena_text(&profile->arena, digest, strlen(digest));
    return PC_VEC_PUSH(&profile->arena, &profile->origins, origin) && pc_ok(pipeline->job.ctx);
}

bool pc_pipeline_open_input(struct pc_pipeline *pipeline, const struct pc_input *input) {
    struct pc_job *job = &pipeline->job;
    if (!input)
        return pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
    job->ctx->input_name = input->name;
    atomic_store(&job->ctx->expanded_bytes, 0);
    pipeline->damage_before = job->report->damage_count;
    pipeline->read_before = job->report->samples.read;
    pipeline->source = pc_source_open(job->ctx, input);
    if (!pipeline->source)
        return false;
    if (pipeline->sink && pipeline->sink->path && pc_source_is_file(pipeline->source, pipeline->sink->path))
        return pc_fail(job->ctx, PC_E_USAGE, "%s is both input and output; name another output",
                       pipeline->sink->path);
    pipeline->format = pc_choose_reader(pipeline->formats, pipeline->source);
    if (pipeline->format && !job->report->format)
        job->report->format = pipeline->format->info.name;
    return pipeline->format && add_origin(pipeline);
}

static void name_frame(void *symbolizer, struct pc_frame *frame) {
    pc_symbolizer_name(symbolizer, PC_NO_ID, frame);
}

static void set_recording(struct pc_feed *feed, const struct pc_recording *recording) {
    if (feed->rules && feed->rules->set_recording)
        feed->rules->set_recording(feed->rules, recording);
}

/** `reader` is NULL for a profile format. */
static void read_with_symbols(struct pc_pipeline *pipeline, struct pc_feed *feed,
                              struct pc_recording_reader *reader) {
    const struct pc_recording *recording = reader ? reader->recording : NULL;
    struct pc_symbolizer *symbolizer =
        pc_symbolizer_create(feed->job, pipeline->converter->binaries, recording, pipeline->source->path);
    if (!symbolizer)
        return;
    feed->name_frame = name_frame;
    feed->name_frame_user = symbolizer;
    set_recording(feed, recording);
    if (reader)
        pc_resolve(feed, reader, symbolizer);
    else
        pipeline->format->read(feed, pipeline->source);
    if (pc_ok(feed->job->ctx)) {
        feed->next->end_input(feed->next);
        pc_symbolizer_report(symbolizer);
    }
    set_recording(feed, NULL);
    pc_symbolizer_destroy(symbolizer);
}

void pc_pipeline_feed(struct pc_pipeline *pipeline, struct pc_feed *feed) {
    struct pc_job *job = &pipeline->job;
    if (!pipeline->converter->binaries)
        pipeline->converter->binaries = pc_binaries_create(job->ctx);
    struct pc_recording_reader *reader = NULL;
    if (pipeline->format->open_reader && pc_ok(job->ctx))
        reader = pipeline->format->open_reader(job, pipeline->source);
    if (pc_ok(job->ctx))
        read_with_symbols(pipeline, feed, reader);
    if (reader)
        reader->close(reader);
}

void pc_pipeline_read(struct pc_pipeline *pipeline, struct pc_stage *last) {
    if (!pipeline->transforms)
        pipeline->transforms = pc_transforms_create(&pipeline->job, last);
    if (!pipeline->transforms)
        return;
    struct pc_feed feed = {.job = &pipeline->job};
    pc_transforms_attach(pipeline->transforms, &feed);
    pc_pipeline_feed(pipeline, &feed);
}

static void fail_with_first_damage(struct pc_job *job) {
    pc_report_sort(job->report);
    for (size_t i = 0; i < job->report->notes.count; i++) {
        const struct pc_note *note = &job->report->notes.at[i];
        if (note->kind == PC_NOTE_DAMAGE && strcmp(note->input, job->ctx->input_name) == 0)
            pc_fail_at(job->ctx, PC_E_CORRUPT, note->offset, "%s; no sample could be saved", note->text);
    }
    pc_fail_at(job->ctx, PC_E_CORRUPT, PC_NO_OFFSET, "it is damaged, and no sample could be saved");
}

bool pc_pipeline_close_input(struct pc_pipeline *pipeline, bool is_harmless) {
    struct pc_job *job = &pipeline->job;
    struct pc_source *source = pipeline->source;
    if (source->wrapper_damage)
        pc_report_damage(job->report, job->ctx,
                         source->seekable ? source->size : source->offset + source->window.size, "%s",
                         source->wrapper_damage);
    bool damaged = pc_job_origin(job)->damaged = job->report->damage_count > pipeline->damage_before;
    if (job->report->samples.read == pipeline->read_before && !is_harmless && pc_ok(job->ctx)) {
        if (damaged && !job->merging)
            fail_with_first_damage(job);
        else if (!damaged)
            pc_report_note(job->report, PC_NOTE_WARNING, 0, "%s holds no samples", source->name);
    }
    pc_source_close(source);
    pipeline->source = NULL;
    job->ctx->input_name = NULL;
    return pc_ok(job->ctx);
}

void pc_pipeline_end_inputs(struct pc_pipeline *pipeline) {
    if (pipeline->transforms && pc_ok(pipeline->job.ctx))
        pc_transforms_report(pipeline->transforms);
    pc_transforms_destroy(pipeline->transforms);
    pipeline->transforms = NULL;
}
