// Gives a job's recordings the columns of --metadata, and chooses among them by --where.
//
// Samples cannot be taken out of a merge again, so the choice comes before an input is read. It is made as
// cheaply as it can be: from the supplied columns, else from the recording's header, and only else from
// reading it through on trial (trial.c). Of a merged pprof, some recordings may be chosen and others not;
// then a stage at the head of the stream leaves out the others' samples.
#pragma once

#include "core/job/conditions.h"
#include "core/job/workspace.h"

/** Where a job has neither option there is none, and each function takes NULL. */
struct pc_selection;

/** NULL also if the context failed. */
struct pc_selection *pc_selection_create(struct pc_workspace *workspace);
void pc_selection_destroy(struct pc_selection *selection);
/** Whether it asks for the inputs' digests. */
bool pc_selection_needs_ids(const struct pc_selection *selection);

/** Turns to the input that has just been opened. `archive_name` is NULL unless it is in one. */
void pc_selection_begin_input(struct pc_selection *selection, const char *name, const char *archive_name);
/** Whether --metadata has a line for it. */
bool pc_selection_supplies(const struct pc_selection *selection);
/** Puts its supplied columns in place. */
void pc_selection_supply(const struct pc_selection *selection, struct pc_arena *arena,
                         struct pc_metadata *metadata);
/** Whether it is chosen, from what is `known` of it; `is_read` as for pc_conditions_judge(). A verdict that
 * is not open is final, and is counted. */
enum pc_verdict pc_selection_judge(struct pc_selection *selection, const struct pc_input_info *known,
                                   bool is_read);

/** Around the reading of a chosen input. */
void pc_selection_begin_feed(struct pc_selection *selection, struct pc_feed *feed);
void pc_selection_end_feed(struct pc_selection *selection, struct pc_feed *feed);

/** Whether there were recordings, and none was chosen. */
bool pc_selection_is_empty(const struct pc_selection *selection);
/** Tells of the inputs since the last call for which --metadata has no line. */
void pc_selection_report_metadata(struct pc_selection *selection, struct pc_report *report);
/** After the last input: tells what was left out, and of an option that was of no use. Only once. */
void pc_selection_report(struct pc_selection *selection, struct pc_report *report);
