// Holds a job's inputs so that later jobs can read them again, and get the same bytes.
//
// What can be read only once is spooled. A file may be removed in the meantime, as an upload often is, so a
// small one is copied and a large one is kept open. Where that would take too much memory or too many
// descriptors, the file is opened anew, and a job fails if it is no longer the same.
#pragma once

#include "core/job/folders.h"

struct pc_held_inputs {
    struct pc_context memory;
    struct pc_arena arena;
    pc_input_vec inputs;      // For a job to read. Folders have become their files.
    struct pc_report *report; // Of finding those.
    PC_VEC(struct pc_held_input *) held;
    uint64_t copied_bytes;
    size_t open_files;
};

/** It must not move. After a failure, which is the job's, it still has to be ended. */
bool pc_held_inputs_init(struct pc_held_inputs *held, struct pc_pipeline *pipeline,
                         struct pc_input *const *inputs, size_t count);
void pc_held_inputs_deinit(struct pc_held_inputs *held);

/** Before a job reads them: fails it if a file has changed, and tells its report how they were found. */
bool pc_held_inputs_begin(struct pc_held_inputs *held, struct pc_job *job);
/** As pc_output_guard_input(), for each input as it was given. */
bool pc_held_inputs_guard(const struct pc_held_inputs *held, struct pc_output *output,
                          struct pc_context *ctx);
