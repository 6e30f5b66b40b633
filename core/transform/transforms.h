// Everything that the options and the defaults do to the stream between a reader and the last stage.
//
// There are two kinds of change. Frame rules (frame_rules.h) rewrite a stack before it is interned, once for
// each distinct one. Stages (stages.h) see every sample, and may weigh, drop, hold back or relabel it. Both
// work on the resolved stream, so each acts alike on every input and output format.
#pragma once

#include "core/model/stream.h"

struct pc_transforms;

/** Builds the stages that the job needs, and no others, in front of `last`. Faults in the options (a
 *  bad pattern, a missing file) fail the context. NULL if it failed. */
struct pc_transforms *pc_transforms_create(struct pc_job *job, struct pc_stage *last);
/** The same, with only the stages that select samples, and no frame rules. */
struct pc_transforms *pc_transforms_create_filters(struct pc_job *job, struct pc_stage *last);
void pc_transforms_destroy(struct pc_transforms *transforms);

/** Sets the feed's `next` and `rules`. */
void pc_transforms_attach(struct pc_transforms *transforms, struct pc_feed *feed);
/** NULL if `transforms` is. */
struct pc_vitals *pc_transforms_vitals(struct pc_transforms *transforms);
/** After the last input: tells the report of filters that matched nothing, and the like. */
void pc_transforms_report(struct pc_transforms *transforms);

/** Whether the options ask for any change to samples or frames, which rules out a verbatim copy. */
bool pc_transforms_requested(const struct pc_options *options);
