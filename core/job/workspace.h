// What the jobs of one converter share, one job after the other: the options, the budget, the worker pool and
// the binaries that have been loaded. A public pc_converter is a handle on this.
#pragma once

#include "core/base/large_stack.h"
#include "core/model/format.h"
#include "core/symbols/symbolizer.h"

/** It must not move. */
struct pc_workspace {
    const struct pc_format *const *formats; // Ends in NULL.
    struct pc_options options;
    struct pc_surroundings surroundings;
    struct pc_context ctx;             // Its failure is cleared as each job begins.
    struct pc_binary_cache *binaries;  // NULL until the first job, unless it is shared.
    struct pc_metadata_file *metadata; // What the option of that name gave the last job; or NULL.

    /* For a job that is tried again (retry.h). */
    bool binaries_were_fresh; // When the job began.
    bool is_retrying;
    struct pc_binary_cache *set_aside; // The converter's own, while `binaries` is an empty one for this try.

    struct pc_source_progress progress; // Of the input that is being read.
    struct pc_spare_stacks spare_stacks;
    atomic_bool cancelled;
    atomic_flag in_progress_callback;
};

/** Starts with the default options. False if memory is short; it still has to be ended. */
bool pc_workspace_init(struct pc_workspace *workspace, const struct pc_format *const *formats);
void pc_workspace_deinit(struct pc_workspace *workspace);

/** Before each job: clears the last one's failure, and makes the budget and the pool follow the options. */
void pc_workspace_begin_job(struct pc_workspace *workspace);
/** After each job. Returns its status. */
enum pc_status pc_workspace_end_job(struct pc_workspace *workspace);
