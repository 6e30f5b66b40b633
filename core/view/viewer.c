#include "core/view/viewer.h"

#include <inttypes.h>
#include <math.h>

uint32_t pc_used_number(struct pc_arena *arena, struct pc_used *used, uint32_t id) {
    if (!PC_VEC_COVER(arena, &used->by_id, id))
        return 0;
    if (!used->by_id.at[id]) {
        if (!PC_VEC_PUSH(arena, &used->ids, id))
            return 0;
        used->by_id.at[id] = (uint32_t)used->ids.count;
    }
    return used->by_id.at[id] - 1;
}

uint32_t pc_viewer_process_name(const struct pc_profile *profile, uint32_t thread) {
    const struct pc_thread *row = &profile->threads.at[thread];
    return row->process_name ? row->process_name : row->name;
}

static uint32_t busiest_thread(const struct pc_profile *profile, struct pc_arena *scratch) {
    uint64_t *counts = pc_arena_array(scratch, profile->threads.count, sizeof *counts);
    if (!counts)
        return 0;
    for (size_t i = 0; i < profile->totals.count; i++)
        if (profile->totals.at[i].event == profile->main_event)
            counts[profile->totals.at[i].thread] += (uint64_t)imaxabs(profile->totals.at[i].count);
    for (size_t i = 0; i < profile->timeline.count; i++)
        if (profile->timeline.at[i].event == profile->main_event)
            counts[profile->timeline.at[i].thread] += (uint64_t)imaxabs(profile->timeline.at[i].count);
    uint32_t busiest = 0;
    for (uint32_t thread = 1; thread < profile->threads.count; thread++)
        if (counts[thread] > counts[busiest])
            busiest = thread;
    return busiest;
}

struct pc_bytes pc_viewer_title(const struct pc_profile *profile, struct pc_arena *scratch) {
    const struct pc_metadata *metadata = &profile->inputs.at[0].metadata;
    if (metadata->text[PC_META_APP])
        return pc_bytes_str(metadata->text[PC_META_APP]);
    if (metadata->system_wide)
        return pc_bytes_str("Whole system");
    uint32_t name = pc_viewer_process_name(profile, busiest_thread(profile, scratch));
    return name ? pc_profile_text(profile, name) : pc_bytes_str("Profile");
}

void pc_viewer_thread_label(const struct pc_profile *profile, uint32_t thread, struct pc_buffer *out) {
    const struct pc_thread *row = &profile->threads.at[thread];
    size_t start = out->size;
    pc_buffer_bytes(out, pc_profile_text(profile, row->name ? row->name : row->process_name));
    const char *separator = out->size > start ? " " : "";
    if (row->pid != PC_NO_ID) {
        pc_buffer_printf(out, "%s%" PRId32, separator, row->pid);
        separator = "/";
    }
    if (row->tid != PC_NO_ID)
        pc_buffer_printf(out, "%s%" PRId32, separator, row->tid);
    if (out->size == start)
        pc_buffer_str(out, "all threads");
}

uint64_t pc_viewer_address(const struct pc_profile *profile, uint32_t frame_id, uint32_t module) {
    const struct pc_frame *frame = &profile->frames.at[frame_id];
    const struct pc_module *own = &profile->modules.at[pc_frame_module(profile, frame)];
    bool is_same_binary = own == &profile->modules.at[module] ||
                          (own->build_id && own->build_id == profile->modules.at[module].build_id);
    if (!is_same_binary || !frame->address)
        return 0;
    return pc_frame_vaddr(profile, frame) - (frame->address - pc_frame_instruction(frame));
}

static double convert(struct pc_job *job, int64_t weight, double factor) {
    double converted = (double)weight * factor;
    if (fabs(converted) > 0x1p63)
        pc_fail(job->ctx, PC_E_UNSUPPORTED,
                "the value %" PRId64 " is too large for this format's unit; pprof can hold it", weight);
    return converted;
}

double pc_viewer_milliseconds(struct pc_job *job, int64_t weight, struct pc_unit unit) {
    const double scale = (double)unit.scale; // Dividing by a whole number rounds least.
    return scale < 1e6 ? (double)weight / (1e6 / scale) : convert(job, weight, scale / 1e6);
}

uint32_t pc_viewer_label_frame(struct pc_job *job, struct pc_bytes label) {
    label.size = PC_MIN(label.size, job->ctx->limits.name_bytes);
    struct pc_function function = {.name = pc_profile_string(job->profile, label)};
    struct pc_frame frame = {.function = pc_profile_function(job->profile, function),
                             .flags = PC_FRAME_PSEUDO};
    return pc_profile_frame(job->profile, &frame);
}

uint32_t pc_viewer_no_stack_frame(struct pc_job *job) {
    return pc_viewer_label_frame(job, pc_bytes_str("[no stack]"));
}

void pc_viewer_drop_negative(struct pc_job *job, const char *viewer) {
    struct pc_profile *profile = job->profile;
    size_t kept = 0;
    uint64_t dropped = 0;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        struct pc_sample sample = profile->timeline.at[i];
        if (sample.period < 0 || sample.count < 0)
            dropped += pc_sample_tally(profile, &sample);
        else
            profile->timeline.at[kept++] = sample;
    }
    if (kept == profile->timeline.count)
        return;
    profile->timeline.count = kept;
    job->report->samples.written -= dropped;
    pc_report_note(job->report, PC_NOTE_DROPPED, "negative-values", dropped,
                   "samples with a negative value, which %s cannot show", viewer);
}

void pc_viewer_check_size(struct pc_job *job, const struct pc_sink *sink, const char *viewer,
                          uint32_t limit_mb, const char *other_options) {
    uint64_t size_mb = pc_sink_offset(sink) / 1000000;
    if (size_mb >= limit_mb)
        pc_report_note(job->report, PC_NOTE_WARNING, "large-output", 0,
                       "At %" PRIu64
                       " MB uncompressed, the output may be too large for %s to open. Shrink it "
                       "with --time, --pid, --tid, --event, --max-chain-length or %s.",
                       size_mb, viewer, other_options);
}
