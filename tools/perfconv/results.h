// The two things that a run leaves: its output, and the file of --report.
//
// A run that fails must leave the earlier output as it was, even if what fails is the report. So the output
// waits, whole and on disk, while the report is written, and takes its name only after that.
#pragma once

#include "summary.h"

struct pc_cli_results {
    struct pc_cli_summary *summary;
    struct pc_output *output;           // NULL if there is none. It is destroyed with the results.
    PC_VEC(struct pc_output *) several; // Those of several -o, in place of it. In the summary's arena.
    /** If not NULL, an output to memory whose bytes overwrite the file that `output` names, in place. */
    struct pc_output *in_place;
    struct pc_output *report; // NULL if none is wanted, or it cannot be had.
};

/** Before any job. Fails the summary if the report has no place, or would replace what it must not. */
void pc_cli_results_init(struct pc_cli_results *results, struct pc_cli_summary *summary);
/** After the last job. Publishes both, says the summary, and ends the results. */
void pc_cli_results_finish(struct pc_cli_results *results);
