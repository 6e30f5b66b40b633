#include "core/job/sections.h"

#include "core/io/container.h"
#include "core/job/detect.h"

#include <inttypes.h>

void pc_sections_init(struct pc_sections *sections, struct pc_job *job,
                      const struct pc_format *const *formats, const struct pc_format *outer_format,
                      struct pc_source *outer) {
    *sections = (struct pc_sections){.job = job,
                                     .formats = formats,
                                     .outer_format = outer_format,
                                     .outer = outer,
                                     .outer_name = job->report->input_name,
                                     .arena.ctx = job->ctx};
}

static void close_section(struct pc_sections *sections) {
    struct pc_job *job = sections->job;
    struct pc_source *source = sections->source;
    if (source) {
        pc_source_verify_rest(source);
        job->report->unverified |= source->unverified;
        if (source->wrapper_damage)
            pc_report_damage(job->report, job->ctx, PC_NO_OFFSET, "%s", source->wrapper_damage);
        pc_source_close(source);
    }
    if (job->report->input_name != sections->outer_name)
        pc_fail_in_input(job->ctx, job->report->input_name);
    job->report->input_name = sections->outer_name;
    sections->source = NULL;
    pc_arena_release(&sections->arena);
}

void pc_sections_deinit(struct pc_sections *sections) {
    close_section(sections);
}

void pc_sections_step_over(struct pc_sections *sections) {
    struct pc_job *job = sections->job;
    const int status = atomic_load(&job->ctx->status);
    if (status != PC_E_FORMAT && status != PC_E_CORRUPT)
        return;
    char cause[sizeof job->ctx->error];
    memcpy(cause, job->ctx->error, sizeof cause);
    pc_context_recover(job->ctx);
    const char *name = job->report->input_name;
    job->report->input_name = sections->outer_name;
    pc_report_damage(job->report, job->ctx, sections->place.offset, "the %s section cannot be read (%s)",
                     sections->place.format, cause);
    job->report->input_name = name;
}

static bool open_section(struct pc_sections *sections) {
    struct pc_job *job = sections->job;
    const struct pc_embedded *place = &sections->place;
    const char *name = pc_arena_printf(&sections->arena, "%s, %s section at %" PRIu64, sections->outer->name,
                                       place->format, place->offset);
    job->report->input_name = name;
    pc_source_seek(sections->outer, place->offset);
    sections->source =
        pc_source_decompress(pc_source_open_slice(sections->outer, place->size, name),
                             job->options->salvage_unverified ? PC_UNVERIFIED_KEEP : PC_UNVERIFIED_REFUSE);
    if (sections->source)
        sections->format = pc_choose_reader(sections->formats, place->format, sections->source);
    return sections->source && sections->format;
}

bool pc_sections_next(struct pc_sections *sections) {
    for (;;) {
        close_section(sections);
        if (!sections->outer_format->next_section || !pc_ok(sections->job->ctx) ||
            !pc_source_make_seekable(sections->outer) ||
            !sections->outer_format->next_section(sections->outer, &sections->place))
            return false;
        if (open_section(sections))
            return true;
        pc_sections_step_over(sections);
    }
}
