#include "core/transform/frame_edits.h"

#include "core/model/names.h"
#include "core/transform/frames.h"

bool pc_frame_edits_requested(const struct pc_options *options) {
    return pc_listed(options->proguard_mapping_files) || pc_listed(options->remove_methods) ||
           options->granularity != PC_BY_ADDRESS;
}

static void add_mapping_file(struct pc_frame_edits *edits, const char *path) {
    struct pc_input *input = PC_NEW(edits->arena, struct pc_input);
    if (!input)
        return;
    *input = (struct pc_input){.kind = PC_INPUT_PATH, .name = path};
    if (!pc_proguard_add(edits->proguard, input) && pc_ok(edits->job->ctx))
        pc_report_note(edits->job->report, PC_NOTE_WARNING, 0,
                       "%s maps no class; is it a mapping file of ProGuard or R8?", path);
}

void pc_frame_edits_init(struct pc_frame_edits *edits, struct pc_job *job, struct pc_arena *arena) {
    const struct pc_options *options = job->options;
    edits->job = job;
    edits->arena = arena;
    edits->restored_name.arena = arena;
    pc_patterns_init(&edits->removed, job, arena, "--remove-method", options->remove_methods, false);
    if (!pc_listed(options->proguard_mapping_files))
        return;
    edits->proguard = pc_proguard_create(job->ctx);
    for (const char *const *path = options->proguard_mapping_files; *path && pc_ok(job->ctx); path++)
        add_mapping_file(edits, *path);
}

void pc_frame_edits_deinit(struct pc_frame_edits *edits) {
    pc_proguard_destroy(edits->proguard);
}

/** A frame without a module, as in folded stacks, may be anything. */
static bool may_be_java(const struct pc_profile *profile, const struct pc_frame *frame) {
    enum pc_category category = pc_frame_category(profile, frame);
    return !pc_frame_module(profile, frame) || category == PC_CATEGORY_JAVA || category == PC_CATEGORY_JIT ||
           pc_bytes_ends(pc_frame_path(profile, frame), ".dex");
}

static uint32_t restore_function(struct pc_frame_edits *edits, uint32_t id) {
    struct pc_profile *profile = edits->job->profile;
    struct pc_function function = profile->functions.at[id];
    struct pc_bytes name = pc_java_method_name(pc_profile_text(profile, function.name));
    edits->restored_name.size = 0;
    if (!pc_proguard_restore(edits->proguard, name, &edits->restored_name))
        return id;
    edits->any_restored = true;
    function.name = pc_profile_string(profile, pc_buffer_view(&edits->restored_name));
    function.system_name = 0;
    return pc_profile_function(profile, function);
}

/** Fills `calls` with those of the frame that stay, as they are to be shown. */
static void edit_calls(struct pc_frame_edits *edits, const struct pc_frame *frame) {
    const struct pc_profile *profile = edits->job->profile;
    bool restores = edits->proguard && may_be_java(profile, frame);
    edits->calls.count = 0;
    struct pc_inlined call = {
        .function = frame->function, .line = frame->line, .column = frame->column, .inner = frame->inlined};
    for (;; call = profile->inlined.at[call.inner]) {
        if (restores)
            call.function = restore_function(edits, call.function);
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
    if (!frame.function) // Its address is all that can name it later.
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
    if (edits->proguard && !edits->any_restored)
        pc_report_note(report, PC_NOTE_WARNING, 0,
                       "--proguard-mapping-file maps no class that was sampled; is it of another build?");
    if (edits->removed.matchers.count && !edits->any_removed)
        pc_report_note(report, PC_NOTE_WARNING, 0, "--remove-method matches no function");
}
