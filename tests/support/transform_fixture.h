// Runs a script through the transforms, with no reader or writer. A line of the script, and of the result, is
//
//     EVENT PID/TID NAME TIME PERIOD: leaf;caller;root       a sample
//     !KIND PID/TID NAME TIME                                a change: map, fork, exit, in, out or lost
//
// A frame is "function>inlined@module+offset", where all but the function is optional and `?` is no function.
// A `*` before the stack marks it incomplete. A process is called "p" and its pid, and a CPU is the tid
// modulo 2. The result leaves out the offsets, and has a + before the event of a PC_SAMPLE_COPY.
#pragma once

#include "core/transform/transforms.h"
#include "tests/support/test.h"

struct transform_fixture {
    /* Set what is wanted of these, and leave the rest zero. */
    struct pc_options options;
    bool to_recording, merging;
    enum pc_offcpu_timing timing;
    bool measures_waits;
    const char *clock;
    const char *app, *app_version;
    const char *switch_format;               // Of sched:sched_switch.
    const struct pc_recording *recording;    // NULL as for text input.
    const struct pc_sample_payload *payload; // Of the samples that are fed next.

    struct pc_context ctx;
    struct pc_job job;
    struct pc_feed feed;
    struct pc_stage last;
    struct pc_transforms *transforms;
    struct pc_buffer result;

    /* After transform_fixture_finish(). */
    const char *notes; // One a line, after its count.
    struct pc_sample_counts samples;
};

/** Starts the first input. If it returns false, `ctx` says why and there is nothing to finish. */
bool transform_fixture_start(struct transform_fixture *fixture);
/** Samples also go into the profile's totals, one each. Raw bytes are shown after the stack. */
void transform_fixture_feed(struct transform_fixture *fixture, const char *script);
void transform_fixture_next_input(struct transform_fixture *fixture);
/** Ends the last input, checks that the counts of samples balance, frees the job and returns the result. */
const char *transform_fixture_finish(struct transform_fixture *fixture);

/** All of that for one input. */
const char *transform_fixture_run(struct transform_fixture *fixture, const char *script);
/** What becomes of one stack. */
const char *transform_fixture_stack(struct transform_fixture fixture, const char *stack);

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define IDS(low, high) \
    ((struct pc_ranges){.at = &(struct pc_range){.first = (low), .last = (high)}, .count = 1})
