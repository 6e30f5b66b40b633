// Runs a script through the transforms, with no reader or writer. A line of the script, and of the result, is
//
//     EVENT PID/TID NAME TIME PERIOD: leaf;caller;root       a sample
//     !KIND PID/TID NAME TIME                                a change: map, fork, exit, in or out
//
// A frame is "function>inlined@module+offset", where all but the function is optional and `?` is no function.
// A `*` before the stack marks it incomplete. A process is called "p" and its pid, and a CPU is the tid
// modulo 2. The result leaves out the offsets.
#pragma once

#include "core/transform/transforms.h"
#include "tests/support/test.h"

struct pc_rig {
    /* Set what is wanted of these, and leave the rest zero. */
    struct pc_options options;
    bool to_recording, merging;
    enum pc_offcpu_habit habit;
    const char *clock;
    const char *switch_format;               // Of sched:sched_switch.
    const struct pc_recording *recording;    // NULL as for text input.
    const struct pc_sample_payload *payload; // Of the samples that are fed next.

    struct pc_context ctx;
    struct pc_job job;
    struct pc_feed feed;
    struct pc_stage last;
    struct pc_transforms *transforms;
    struct pc_buffer result;

    /* After pc_rig_finish(). */
    const char *notes; // One a line, after its count.
    struct pc_sample_counts samples;
};

/** Starts the first input. If it returns false, `ctx` says why and there is nothing to finish. */
bool pc_rig_start(struct pc_rig *rig);
/** Samples also go into the profile's totals, one each. Raw bytes are shown after the stack. */
void pc_rig_feed(struct pc_rig *rig, const char *script);
void pc_rig_next_input(struct pc_rig *rig);
/** Ends the last input, checks the books, frees the job and returns the result. */
const char *pc_rig_finish(struct pc_rig *rig);

/** All of that for one input. */
const char *pc_rig_run(struct pc_rig *rig, const char *script);
/** What becomes of one stack. */
const char *pc_rig_stack(struct pc_rig rig, const char *stack);

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define IDS(first, last) ((struct pc_ranges){&(struct pc_range){first, last}, 1})
