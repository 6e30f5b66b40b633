#include "core/model/job.h"

struct pc_plan pc_plan_for(struct pc_needs needs, const struct pc_options *options) {
    const bool raw = options->raw || needs.only_counts;
    return (struct pc_plan){
        .keeps_timeline = needs.single_samples || (needs.single_samples_on_request && options->each_sample),
        .keeps_stacks = !needs.only_counts,
        .exact_addresses = needs.exact_addresses || needs.recording,
        .translates = needs.recording,
        .verbatim = needs.records,
        .viewer_defaults = !raw && !needs.recording,
        .lines = !options->no_inline && !needs.recording && !needs.only_counts,
        .demangles = !options->no_demangle && !needs.only_counts,
        .adds_frames = !raw,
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
