// The statistics that `info` gives: samples by event, thread and process, and how healthy the stacks are.
//
// No stack is kept, so memory does not grow with the file. In place of the frame rules, each new stack is
// reduced to a summary (its depth, how many frames have names, whether it reaches its thread's start), of
// which there are few. Only under a filter that looks at stacks are they kept, and summarised afterwards.
#pragma once

#include "core/aggregate/private_matter.h"
#include "core/transform/vitals.h"

struct pc_info_event {
    uint64_t samples;
    int64_t period;
    bool overflowed; // Then `period` is the most that it can hold.
};

/** The samples of a thread or process, of all events. */
struct pc_info_share {
    uint32_t thread; // Under its latest name.
    uint64_t samples;
};

typedef PC_VEC(struct pc_info_share) pc_info_shares;

struct pc_info {
    struct pc_arena arena;
    struct pc_job *job;
    struct pc_stage stage;
    struct pc_frame_rules rules;

    PC_VEC(struct pc_info_event) events; // By event type.
    pc_info_shares threads, processes;   // After pc_info_finish(), the busiest first.
    uint64_t frames, named_frames, cut_stacks, switches;

    PC_VEC(struct pc_stack_summary) summaries; // A sample's `stack` is one of these, from 1.
    PC_VEC(uint8_t) frame_marks;               // By frame; see pc_completeness_marks().
    struct pc_stack_ends ends;
    pc_u32_vec summary_of_stack, stack_frames; // If stacks are kept.
    pc_private_items private_matter;           // After pc_info_finish().
    bool is_android;
    uint32_t kind_count; // Of summaries, apart from their numbers of frames.
    struct pc_map summary_kinds, summary_rows, thread_rows, process_rows;
};

/** pc_arena_destroy() ends it. */
struct pc_info *pc_info_create(struct pc_job *job);
/** Puts the summaries in the place of stacks, unless the plan keeps those. */
void pc_info_attach(struct pc_info *info, struct pc_feed *feed, struct pc_vitals *vitals);
void pc_info_finish(struct pc_info *info);
