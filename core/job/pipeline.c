#include "core/job/pipeline.h"

#include "core/aggregate/findings.h"
#include "core/io/container.h"
#include "core/io/encoded.h"
#include "core/job/archive.h"
#include "core/job/detect.h"
#include "core/job/sections.h"
#include "core/job/selection.h"
#include "core/model/columns.h"
#include "core/model/command_line.h"
#include "core/resolve/resolver.h"

bool pc_pipeline_begin(struct pc_pipeline *pipeline, struct pc_workspace *workspace) {
    *pipeline = (struct pc_pipeline){.workspace = workspace};
    if (!workspace)
        return false;
    pc_workspace_begin_job(workspace);
    struct pc_job *job = &pipeline->job;
    *job = (struct pc_job){.ctx = &workspace->ctx,
                           .options = &workspace->options,
                           .surroundings = &workspace->surroundings,
                           .report = pc_report_create()};
    if (!job->report)
        return pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
    job->report->strict = job->options->strict;
    job->profile = pc_profile_create(job->ctx);
    pipeline->selection = pc_selection_create(workspace);
    return pc_check_reader_name(workspace->formats, job->ctx, job->options->from) && pc_poll(job->ctx);
}

void pc_pipeline_plan(struct pc_pipeline *pipeline, struct pc_needs needs) {
    struct pc_job *job = &pipeline->job;
    pipeline->needs = needs;
    job->plan = pc_plan_for(needs, job->options);
    job->profile->exact_addresses = job->plan.exact_addresses;
}

void pc_pipeline_leave_input(struct pc_pipeline *pipeline) {
    struct pc_job *job = &pipeline->job;
    pc_source_close(pipeline->source);
    pipeline->source = NULL;
    pipeline->damage_before = job->report ? job->report->damage_count : 0;
    if (job->report && job->report->input_name) {
        pc_fail_in_input(job->ctx, job->report->input_name);
        job->report->input_name = NULL;
    }
}

static void leave_archive(struct pc_pipeline *pipeline) {
    if (pipeline->owns_archive)
        pc_archive_destroy(pipeline->archive);
    pipeline->archive = NULL;
    pipeline->next_profile = pipeline->end_profile = 0;
}

/** A job of one recording has its columns in the report, and so in a batch's row. */
static void report_columns(const struct pc_pipeline *pipeline) {
    const struct pc_job *job = &pipeline->job;
    struct pc_report *report = job->report;
    if (job->merging || job->profile->inputs.count != 1 || report->selects_nothing)
        return;
    struct pc_input_info recording = *pc_job_input(job);
    const struct pc_bytes command =
        pc_command_without_arguments(pc_bytes_str(recording.metadata.text[PC_META_COMMAND]));
    recording.metadata.text[PC_META_COMMAND] = NULL;
    pc_metadata_set(&report->arena, &recording.metadata, PC_META_COMMAND, command);
    if (pipeline->needs.records) { // A copy counts only in the report.
        recording.samples_read = report->samples.read;
        recording.samples_lost = report->samples.lost;
    }
    struct pc_buffer members = {.arena = &report->arena};
    pc_recording_columns_for_report(&(struct pc_json){.out = &members}, &recording);
    report->columns = pc_buffer_cstr(&members);
}

enum pc_status pc_pipeline_end(struct pc_pipeline *pipeline, struct pc_report **report_out) {
    struct pc_job *job = &pipeline->job;
    if (report_out)
        *report_out = job->report;
    if (!pipeline->workspace)
        return PC_E_NOMEM;
    pc_transforms_destroy(pipeline->transforms);
    pc_sink_close(pipeline->sink);
    pc_pipeline_leave_input(pipeline);
    leave_archive(pipeline);
    if (pc_ok(job->ctx) && job->report->target)
        report_columns(pipeline);
    pc_selection_destroy(pipeline->selection);
    pc_profile_destroy(job->profile);
    if (job->report && report_out)
        pc_report_finish(job->report, job->ctx);
    else
        pc_report_destroy(job->report);
    return pc_workspace_end_job(pipeline->workspace);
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
    pc_selection_report(pipeline->selection, pipeline->job.report);
    pc_report_enforce_strict(pipeline->job.report, pipeline->job.ctx);
    return pc_ok(pipeline->job.ctx) && pc_sink_commit(pipeline->sink);
}

/** `digest` is "" if it is not needed. */
static bool add_input(struct pc_pipeline *pipeline, const char *digest) {
    struct pc_profile *profile = pipeline->job.profile;
    const char *name = pipeline->source->name;
    struct pc_input_info input = {.name = pc_arena_text(&profile->arena, name, strlen(name)),
                                  .format = pipeline->format->info.name};
    if (*digest)
        input.digest = pc_arena_text(&profile->arena, digest, strlen(digest));
    return PC_VEC_PUSH(&profile->arena, &profile->inputs, input) && pc_ok(pipeline->job.ctx);
}

static void enter_one_profile(struct pc_pipeline *pipeline, const struct pc_input *input) {
    struct pc_context *ctx = pipeline->job.ctx;
    if (pc_archive_context(input->archive) != ctx || input->profile >= pc_archive_count(input->archive)) {
        pc_fail(ctx, PC_E_USAGE, "%s: the archive has no such profile, or another converter opened it",
                input->name);
        return;
    }
    pipeline->archive = input->archive;
    pipeline->next_profile = input->profile;
    pipeline->end_profile = input->profile + 1;
}

static void enter_file(struct pc_pipeline *pipeline, const struct pc_input *input) {
    struct pc_job *job = &pipeline->job;
    struct pc_input confined = *input;
    confined.stays_in_folder = !job->options->host_files;
    struct pc_source *source =
        pc_source_decompress(pc_source_open(job->ctx, &confined),
                             job->options->salvage_unverified ? PC_UNVERIFIED_KEEP : PC_UNVERIFIED_REFUSE);
    if (source && pc_is_archive(source)) {
        pc_source_track(source, &pipeline->workspace->progress);
        pipeline->archive = pc_archive_create(job, pipeline->workspace->formats, input, source);
        pipeline->end_profile = pipeline->archive ? pc_archive_count(pipeline->archive) : 0;
    } else {
        pipeline->source = source;
        pipeline->end_profile = source != NULL;
    }
}

size_t pc_pipeline_enter(struct pc_pipeline *pipeline, const struct pc_input *input) {
    struct pc_job *job = &pipeline->job;
    leave_archive(pipeline);
    if (!input)
        return pc_fail(job->ctx, PC_E_NOMEM, "out of memory");
    job->report->input_name = input->name;
    atomic_store(&job->ctx->expanded_bytes, 0); // The profiles of an archive share the limit.
    pipeline->damage_before = job->report->damage_count;
    pipeline->owns_archive = !input->archive;
    (input->archive ? enter_one_profile : enter_file)(pipeline, input);
    if (pipeline->archive)
        pc_archive_report(pipeline->archive, job);
    if (!pc_ok(job->ctx))
        pipeline->end_profile = pipeline->next_profile;
    return pipeline->end_profile - pipeline->next_profile;
}

bool pc_pipeline_open_next(struct pc_pipeline *pipeline) {
    struct pc_job *job = &pipeline->job;
    if (!pc_pipeline_has_next(pipeline) || !pc_ok(job->ctx))
        return false;
    const size_t index = pipeline->next_profile++;
    pipeline->read_before = job->report->samples.read;
    job->report->observed = (struct pc_observations){0};
    if (pipeline->archive) {
        job->report->input_name = pc_archive_full_name(pipeline->archive, index);
        pipeline->source = pc_archive_open_profile(pipeline->archive, index);
    }
    if (!pipeline->source)
        return false;
    pc_source_track(pipeline->source, &pipeline->workspace->progress);
    char digest[33] = "";
    if (pipeline->needs.digests || pc_selection_needs_ids(pipeline->selection))
        pc_source_digest(pipeline->source, digest);
    pipeline->source = pc_encoded_open(pipeline->source);
    if (!pc_ok(job->ctx))
        return false;
    pipeline->format = pc_choose_reader(pipeline->workspace->formats, job->options->from, pipeline->source);
    if (pipeline->format && !job->report->format)
        job->report->format = pipeline->format->info.name;
    if (pipeline->format && pipeline->archive)
        pipeline->source = pc_archive_append_companions(pipeline->archive, index, pipeline->source);
    if (!pipeline->format || !pipeline->source)
        return false;
    pc_selection_begin_input(pipeline->selection, pipeline->source->name,
                             pipeline->archive ? pc_archive_input(pipeline->archive)->name : NULL);
    return add_input(pipeline, digest);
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
    struct pc_recording *recording = reader ? reader->recording : NULL;
    if (recording) // --proguard-dir goes by the app and its version.
        pc_selection_supply(pipeline->selection, &recording->arena, &recording->metadata);
    struct pc_symbolizer *symbolizer =
        pc_symbolizer_create(feed->job, pipeline->workspace->binaries, recording, pipeline->source->path);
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
    pc_selection_begin_feed(pipeline->selection, feed);
    if (pipeline->format->next_section)
        pc_source_make_seekable(pipeline->source);
    struct pc_recording_reader *reader = NULL;
    if (pipeline->format->open_reader && pc_ok(job->ctx))
        reader = pipeline->format->open_reader(job, pipeline->source);
    if (pc_ok(job->ctx))
        read_with_symbols(pipeline, feed, reader);
    if (reader)
        reader->close(reader);

    struct pc_sections sections;
    pc_sections_init(&sections, job, pipeline->workspace->formats, pipeline->format, pipeline->source);
    while (pc_sections_next(&sections)) {
        reader = sections.format->open_reader(job, sections.source);
        if (pc_ok(job->ctx))
            read_with_symbols(pipeline, feed, reader);
        else
            pc_sections_step_over(&sections);
        if (reader)
            reader->close(reader);
    }
    pc_sections_deinit(&sections);
    pc_selection_end_feed(pipeline->selection, feed);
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
        if (note->kind == PC_NOTE_DAMAGE && strcmp(note->input, job->report->input_name) == 0)
            pc_fail_at(job->ctx, PC_E_CORRUPT, note->offset, "%s; no sample could be saved", note->text);
    }
    pc_fail_at(job->ctx, PC_E_CORRUPT, PC_NO_OFFSET, "it is damaged, and no sample could be saved");
}

void pc_pipeline_judge_input(struct pc_pipeline *pipeline, bool may_be_empty) {
    struct pc_job *job = &pipeline->job;
    struct pc_source *source = pipeline->source;
    pc_source_verify_rest(source);
    job->report->unverified |= source->unverified;
    if (source->wrapper_damage)
        pc_report_damage(job->report, job->ctx,
                         source->seekable ? source->size : source->offset + source->window.size, "%s",
                         source->wrapper_damage);
    bool damaged = pc_job_input(job)->damaged = job->report->damage_count > pipeline->damage_before;
    if (job->report->samples.read == pipeline->read_before && !may_be_empty && pc_ok(job->ctx)) {
        if (damaged && !job->merging)
            fail_with_first_damage(job);
        else if (!damaged)
            pc_report_note(job->report, PC_NOTE_WARNING, "no-samples", 0, "%s holds no samples",
                           source->name);
    }
}

static void hide_arguments(struct pc_job *job) {
    struct pc_metadata *metadata = &pc_job_input(job)->metadata;
    struct pc_bytes shown = pc_command_without_arguments(pc_bytes_str(metadata->text[PC_META_COMMAND]));
    metadata->text[PC_META_COMMAND] = NULL;
    pc_metadata_set(&job->profile->arena, metadata, PC_META_COMMAND, shown);
}

bool pc_pipeline_close_input(struct pc_pipeline *pipeline, bool may_be_empty) {
    struct pc_job *job = &pipeline->job;
    pc_pipeline_judge_input(pipeline, may_be_empty);
    if (pc_ok(job->ctx))
        pc_find_in_input(job, pc_transforms_vitals(pipeline->transforms));
    if (!job->plan.keeps_arguments && pc_ok(job->ctx))
        hide_arguments(job);
    pc_pipeline_leave_input(pipeline);
    return pc_ok(job->ctx);
}

/** Writers count on an input, if only on one without samples. */
static void stand_in_for_inputs(struct pc_job *job) {
    PC_VEC_PUSH(&job->profile->arena, &job->profile->inputs,
                (struct pc_input_info){.name = "no recording",
                                       .format = job->report->format ? job->report->format : ""});
}

void pc_pipeline_end_inputs(struct pc_pipeline *pipeline) {
    pc_selection_report(pipeline->selection, pipeline->job.report);
    if (pc_selection_is_empty(pipeline->selection))
        stand_in_for_inputs(&pipeline->job);
    pc_pipeline_end_transforms(pipeline);
}

void pc_pipeline_end_transforms(struct pc_pipeline *pipeline) {
    if (pipeline->transforms && pc_ok(pipeline->job.ctx)) {
        pc_find_in_job(&pipeline->job, pc_transforms_vitals(pipeline->transforms));
        pc_transforms_report(pipeline->transforms);
    }
    pc_transforms_destroy(pipeline->transforms);
    pipeline->transforms = NULL;
}
