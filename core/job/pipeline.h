// The steps that every kind of job is made of.
//
// A job begins a pipeline, says what its consumer needs, and opens the output. Then it enters each input that
// it was given, which is one profile or an archive of them, and opens, reads and closes each of those:
// samples go from the format's reader, through the resolver and the transforms, into a last stage that the
// job supplies. Last it commits the output. Whatever step fails, pc_pipeline_end() frees all and finishes the
// report.
#pragma once

#include "core/job/workspace.h"
#include "core/transform/transforms.h"

struct pc_pipeline {
    struct pc_job job;
    struct pc_workspace *workspace;
    struct pc_transforms *transforms;
    struct pc_selection *selection; // NULL without --where and --metadata.
    struct pc_needs needs;
    struct pc_sink *sink;
    struct pc_map input_of_digest; // In a merge.

    /* The input that was entered last. */
    struct pc_archive *archive; // NULL unless it is one.
    bool owns_archive;
    size_t next_profile, end_profile;

    /* The profile that is open, if any. From here on it is an input like any other. */
    struct pc_source *source;
    const struct pc_format *format;
    uint64_t damage_before, read_before; // The report's counts when it was opened.
};

/** Begins a job. On failure too, pc_pipeline_end() ends it. `workspace` is NULL if memory was short. */
bool pc_pipeline_begin(struct pc_pipeline *pipeline, struct pc_workspace *workspace);
/** Says what the consumer of the samples needs, before any are read. */
void pc_pipeline_plan(struct pc_pipeline *pipeline, struct pc_needs needs);
/** Frees everything, and finishes the report and hands it over. */
enum pc_status pc_pipeline_end(struct pc_pipeline *pipeline, struct pc_report **report_out);

/** Before the inputs, so that none of them can be replaced. */
bool pc_pipeline_open_output(struct pc_pipeline *pipeline, struct pc_output *output);
/** Commits the output, unless the job has failed or `strict` makes it fail. */
bool pc_pipeline_commit(struct pc_pipeline *pipeline);

/** Returns how many profiles the input holds, or 0 if the job has failed. */
size_t pc_pipeline_enter(struct pc_pipeline *pipeline, const struct pc_input *input);
static inline bool pc_pipeline_has_next(const struct pc_pipeline *pipeline) {
    return pipeline->next_profile < pipeline->end_profile;
}
/** Opens the next of them, detects its format, and adds it to the job's profile. False if there is none left,
 * or if the job has failed. */
bool pc_pipeline_open_next(struct pc_pipeline *pipeline);
/** Reads the open input through the transforms into `last`, which is the same for all of a job's inputs. */
void pc_pipeline_read(struct pc_pipeline *pipeline, struct pc_stage *last);
/** Reads it into a feed of the caller's own, without the transforms. */
void pc_pipeline_feed(struct pc_pipeline *pipeline, struct pc_feed *feed);
/** Once it is read: reports damage to its layers, and fails the job if it was damaged and no sample was
 * saved, unless it `may_be_empty`. */
void pc_pipeline_judge_input(struct pc_pipeline *pipeline, bool may_be_empty);
/** Closes it, and gives a failure in it its name. */
void pc_pipeline_leave_input(struct pc_pipeline *pipeline);
/** Both of those. Returns pc_ok(). */
bool pc_pipeline_close_input(struct pc_pipeline *pipeline, bool may_be_empty);
/** After the last input. */
void pc_pipeline_end_inputs(struct pc_pipeline *pipeline);
/** The part of that which has the findings and the transforms report, for a job that describes each input
 * apart. */
void pc_pipeline_end_transforms(struct pc_pipeline *pipeline);
