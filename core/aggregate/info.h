// What `info` counts of an input. It keeps no stacks, so its memory does not follow the file.
#pragma once

#include "core/model/stream.h"

struct pc_info_event {
    uint64_t samples;
    int64_t period;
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

    PC_VEC(struct pc_info_stack_depth) shapes; // They stand in for stacks.
    struct pc_map shape_rows, thread_rows, process_rows;
};

/** pc_arena_destroy() ends it. */
struct pc_info *pc_info_create(struct pc_job *job);
void pc_info_finish(struct pc_info *info);
