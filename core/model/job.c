#include "core/model/job.h"

struct pc_plan pc_plan_for(struct pc_needs needs, const struct pc_options *options) {
    const bool raw = options->raw || needs.only_counts;
    const bool keeps_timeline =
        needs.single_samples || (needs.single_samples_on_request && options->each_sample);
    const bool viewer_defaults = !raw && !needs.recording && !needs.own_format;
    return (struct pc_plan){
        .keeps_timeline = keeps_timeline,
        .shows_tracepoint_fields = needs.tracepoint_fields && keeps_timeline,
        .one_event = needs.one_event,
        .keeps_arguments = needs.recording || needs.records || needs.only_counts,
        .keeps_stacks = !needs.only_counts,
        .exact_addresses = needs.exact_addresses || needs.recording || needs.own_format,
        .translates = needs.recording,
        .verbatim = needs.records,
        .viewer_defaults = viewer_defaults,
        .weighs_waits = viewer_defaults && !needs.recorded_waits,
        .lines = !options->no_inline && !needs.recording && !needs.only_counts,
        .demangles = !options->no_demangle && !needs.only_counts,
        .keeps_pprof_fields = needs.pprof_fields,
        .adds_frames = !raw && !needs.own_format,
        .makes_up_names = !raw,
        .exact_names = raw,
    };
}

struct pc_limits pc_limits_of(const struct pc_options *options) {
    return (struct pc_limits){.memory_bytes = options->max_memory_bytes,
                              .unpacked_bytes = options->max_unpacked_bytes,
                              .stack_depth = options->max_stack_depth,
                              .name_bytes = options->max_name_bytes,
                              .events = options->max_events,
                              .nesting = options->max_nesting,
                              .no_files = options->no_files};
}
