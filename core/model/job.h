// One conversion, comparison or inspection, as its readers, stages and writer see it.
//
// What a job does to its samples depends on who gets them. A viewer wants inlined calls spelled out and
// interpreter frames hidden; another recorder's format wants every address where it was. So each consumer
// declares its needs, and pc_plan_for() turns those and the options into the plan. The rest of the library
// asks the plan, and never which format is being written or whether --raw was given.
#pragma once

#include "core/model/profile.h"
#include "core/model/report.h"
#include "core/model/surroundings.h"

/** What the consumer of a job's samples needs. All zero asks for sums by stack, ready to be shown to a
 * person. */
struct pc_needs {
    bool single_samples;            // In time order, in place of sums.
    bool single_samples_on_request; // The same, if the option `each_sample` is set.
    bool one_event;                 // Only the samples of the main event; core reports the others.
    bool digests;                   // Each input has its digest, and each thread its `recording`.
    bool exact_addresses;           // Every frame has the address and mapping of its own process.
    bool tracepoint_fields;         // It shows the fields of single tracepoint samples.
    bool recorded_waits;            // It works out the time off the CPU by itself.
    bool pprof_fields;              // It can hold all that a pprof input says.
    bool own_format;  // The one input has the writer's format, so only what the user asks for is changed.
    bool recording;   // All that a recorder would write, and nothing done for the sake of viewers.
    bool records;     // The input's own records, which bypass the models.
    bool only_counts; // Statistics of the input as it was recorded; no stack is kept.
};

struct pc_plan {
    bool keeps_timeline;  // Samples are collected one by one, not summed.
    bool one_event;       // Only the main event will be written.
    bool keeps_stacks;    // Else a reader should not keep many either.
    bool exact_addresses; // See pc_profile.
    /** Mappings and forks go down the stream, and whatever the target cannot hold is reported. */
    bool translates;
    bool verbatim;        // Records are copied or shown as they are, so none is left out.
    bool viewer_defaults; // Frames are hidden and merged, as the recorder's viewers
                          // do.
    bool lines;           // Source lines and inlined calls are looked up.
    bool weighs_waits;    // Time off the CPU becomes a weight, unasked.
    bool demangles;
    bool shows_tracepoint_fields;
    bool keeps_pprof_fields; // What only pprof has a place for.
    bool keeps_arguments;    // Of the profiled program, which a view does not pass on.
    bool adds_frames;    // A stack may gain a frame that was not recorded, such as a caller from a register.
    bool makes_up_names; // An address without a symbol is named after its module.
    bool exact_names;    // Names are found and spelled as the recorder's own tool does, even where we know
                         // better.
};

struct pc_plan pc_plan_for(struct pc_needs needs, const struct pc_options *options);

struct pc_job {
    struct pc_context *ctx;
    const struct pc_options *options;
    const struct pc_surroundings *surroundings;
    struct pc_plan plan;
    struct pc_report *report;
    struct pc_profile *profile;
    bool merging;               // There are several inputs.
    const struct pc_runs *runs; // Of a comparison (core/aggregate/runs.h); else NULL.
};

/** The input that is being read. */
static inline struct pc_input_info *pc_job_input(const struct pc_job *job) {
    return &job->profile->inputs.at[job->profile->inputs.count - 1];
}

/** The limits that the options set. */
struct pc_limits pc_limits_of(const struct pc_options *options);
