// The samples of a job's inputs, kept as they left the transforms, so that several writers can have them
// without the inputs being read again.
//
// A reading stands where a conversion has its collector. To write from it, a job takes a copy of its profile
// and of its report, and plays the samples into a collector of its own. From there on it is a conversion like
// any other, and gives the same bytes. That only holds if the readers and transforms would have done the same
// for the job, which pc_reading_suits() decides.
#pragma once

#include "core/job/pipeline.h"

/** Nothing changes it once it is made, so its owners may be on different threads. */
struct pc_reading {
    struct pc_arena arena;
    struct pc_context memory; // Of this arena and the profile's, with the seed of the profile's indexes.
    atomic_size_t owners;

    struct pc_profile *profile;
    struct pc_report *report;
    PC_VEC(struct pc_sample) samples;
    PC_VEC(size_t) input_ends; // How many samples there were when each input ended.
    PC_VEC(struct pc_change) switches;

    /* What it depends on. */
    struct pc_buffer options; // As pc_options_describe_reading() gives them.
    struct pc_plan plan;
    bool is_merge;
    bool only_recordings; // No input is of a profile format.
    bool has_raw_data;    // As the samples of tracepoints have.

    struct pc_stage stage;
};

/** Reads the inputs as for a viewer. It has one owner. NULL if the job has failed. */
struct pc_reading *pc_reading_create(struct pc_pipeline *pipeline, struct pc_input *const *inputs,
                                     size_t count);
struct pc_reading *pc_reading_retain(struct pc_reading *reading);
void pc_reading_destroy(struct pc_reading *reading);

/** Whether the job, which has its plan, would get these very samples from the inputs. `reading` may be NULL.
 */
bool pc_reading_suits(const struct pc_reading *reading, struct pc_pipeline *pipeline);
/** In place of reading the inputs: tells the job's report what that would have. */
void pc_reading_report(const struct pc_reading *reading, struct pc_pipeline *pipeline);
/** In place of reading the inputs: gives the job a copy of the profile, and collects the samples there. Then
 *  it calls `write`, unless the job has failed. */
void pc_reading_write(const struct pc_reading *reading, struct pc_pipeline *pipeline,
                      void (*write)(struct pc_job *job, struct pc_sink *sink));
