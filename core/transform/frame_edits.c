#include "core/transform/frame_edits.h"

#include "core/transform/frames.h"

bool pc_frame_edits_requested(const struct pc_options *options) {
    return pc_java_restorer_requested(options) || pc_arkts_restorer_requested(options) ||
           pc_listed(options->remove_methods) || options->granularity != PC_BY_ADDRESS;
}

void pc_frame_edits_init(struct pc_frame_edits *edits, struct pc_job *job, struct pc_arena *arena) {
    *edits = (struct pc_frame_edits){.job = job,
                                     .arena = arena,
                                     .restores_java = pc_java_restorer_requested(job->options),
                                     .restores_arkts = pc_arkts_restorer_requested(job->options)};
    pc_patterns_init(&edits->removed, job, arena, "--remove-method", job->options->remove_methods, false);
    pc_java_restorer_init(&edits->java, job, arena);
    pc_arkts_restorer_init(&edits->arkts, job, arena);
}

void pc_frame_edits_deinit(struct pc_frame_edits *edits) {
    pc_java_restorer_deinit(&edits->java);
}

void pc_frame_edits_begin_input(struct pc_frame_edits *edits) {
    pc_java_restorer_begin_input(&edits->java);
}

/** Fills `calls` with those of the frame that stay, as they are to be shown. */
static void edit_calls(struct pc_frame_edits *edits, const struct pc_frame *frame) {
    const struct pc_profile *profile = edits->job->profile;
    edits->calls.count = 0;
    struct pc_inlined call = {
        .function = frame->function, .line = frame->line, .column = frame->column, .inner = frame->inlined};
    for (;; call = profile->inlined.at[call.inner]) {
        if (edits->restores_java)
            pc_java_restore(&edits->java, frame, &call);
        if (edits->restores_arkts)
            pc_arkts_restore(&edits->arkts, &call);
        if (edits->job->options->granularity == PC_BY_FUNCTION)
            call.line = call.column = 0;
        if (pc_patterns_match_function(&edits->removed, call.function))
            edits->any_removed = true;
        else
            PC_VEC_PUSH(edits->arena, &edits->calls, call);
        if (!call.inner)
            return;
    }
}

static void store_calls(struct pc_frame_edits *edits, struct pc_frame *frame) {
    frame->function = edits->calls.at[0].function;
    frame->line = edits->calls.at[0].line;
    frame->column = edits->calls.at[0].column;
    frame->inlined = 0;
    for (size_t i = edits->calls.count - 1; i > 0; i--) {
        edits->calls.at[i].inner = frame->inlined;
        frame->inlined = pc_profile_inlined(edits->job->profile, edits->calls.at[i]);
    }
}

static uint32_t without_address(struct pc_profile *profile, struct pc_frame frame) {
    struct pc_mapping mapping = profile->mappings.at[frame.mapping];
    if (frame.mapping)
        frame.mapping = pc_mapping_of_module(profile, mapping.module, mapping.flags & PC_MAPPING_KERNEL);
    frame.address = 0;
    frame.symbol_offset = frame.symbol_size = 0;
    frame.flags &= PC_FRAME_KERNEL | PC_FRAME_PSEUDO;
    return pc_profile_frame(profile, &frame);
}

/** A recording cannot do without addresses, so there the first of each line or function stands for all. */
static uint32_t coarsen(struct pc_frame_edits *edits, const struct pc_frame *frame) {
    struct pc_profile *profile = edits->job->profile;
    uint32_t coarse = without_address(profile, *frame);
    if (!edits->job->plan.translates)
        return coarse;
    uint32_t first = pc_map_get(&edits->first_frames, coarse, frame->mapping);
    if (!first) {
        first = pc_profile_frame(profile, frame);
        pc_map_put(edits->arena, &edits->first_frames, coarse, frame->mapping, first);
    }
    return first;
}

uint32_t pc_frame_edits_apply(struct pc_frame_edits *edits, struct pc_frame frame) {
    if (!frame.function) // It keeps its address, by which a later tool may name it.
        return pc_profile_frame(edits->job->profile, &frame);
    edit_calls(edits, &frame);
    if (!edits->calls.count)
        return 0;
    store_calls(edits, &frame);
    return edits->job->options->granularity == PC_BY_ADDRESS ? pc_profile_frame(edits->job->profile, &frame)
                                                             : coarsen(edits, &frame);
}

void pc_frame_edits_report(const struct pc_frame_edits *edits) {
    struct pc_report *report = edits->job->report;
    pc_java_restorer_report(&edits->java);
    pc_arkts_restorer_report(&edits->arkts);
    if (edits->removed.matchers.count && !edits->any_removed)
        pc_report_finding(report, PC_FINDING_UNUSED_OPTION, "", "`perfconv top` lists the names",
                          "--remove-method matches no function%s", pc_patterns_reading(&edits->removed));
}
