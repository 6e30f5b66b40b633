// What `info` counts of an input. It keeps no stacks, so its memory does not follow the file.
#pragma once

#include "core/model/stream.h"

struct pc_survey_event {
    uint64_t samples;
    int64_t period;
};

/** The samples of a thread or process, of all events. */
struct pc_survey_share {
    uint32_t thread; // Under its latest name.
    uint64_t samples;
};

typedef PC_VEC(struct pc_survey_share) pc_survey_shares;

struct pc_survey {
    struct pc_arena arena;
    struct pc_job *job;
    struct pc_stage stage;
    struct pc_frame_rules rules;

    PC_VEC(struct pc_survey_event) events; // By event type.
    pc_survey_shares threads, processes;   // After pc_survey_finish(), the busiest first.
    uint64_t frames, named_frames, cut_stacks, switches;

    PC_VEC(struct pc_survey_shape) shapes; // They stand in for stacks.
    struct pc_map shape_rows, thread_rows, process_rows;
};

/** pc_arena_destroy() ends it. */
struct pc_survey *pc_survey_create(struct pc_job *job);
void pc_survey_finish(struct pc_survey *survey);

void pc_survey_write_text(const struct pc_survey *survey, struct pc_buffer *out);
void pc_survey_write_json(const struct pc_survey *survey, struct pc_buffer *out);
