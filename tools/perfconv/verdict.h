// Telling how a job ended: to a person, in JSON, and by the exit status.
#pragma once

#include "settings.h"
#include "text.h"

/** Adds the report's JSON object. */
void pc_cli_add_report(struct pc_cli_text *out, const struct pc_report *report);
/** Adds the like for a failure that the library has no report of. `partial` may be NULL. */
void pc_cli_add_failure(struct pc_cli_text *out, const char *error, const struct pc_report *partial);

/** The verdict on all the jobs of one run. All but `settings` starts as zero. */
struct pc_cli_verdict {
    const struct pc_cli_settings *settings;
    enum pc_cli_exit status;
    bool wants_report;
    struct pc_cli_text reports; // A line for each job.
};

/** Tells of a job that the library ran, and destroys its report, which may be NULL. */
void pc_cli_judge(struct pc_cli_verdict *verdict, enum pc_status status, struct pc_report *report);
/** Tells of a failure of the command's own. */
PC_CLI_PRINTF(3, 4)
void pc_cli_fail(struct pc_cli_verdict *verdict, enum pc_cli_exit status, const char *format, ...);

/** Fails, and gives up on --report, if that cannot be written or would replace an input or the output.
 *  Before any job, so that such a failure leaves no output. */
void pc_cli_check_report(struct pc_cli_verdict *verdict);
/** Writes --report and ends the verdict. */
enum pc_cli_exit pc_cli_conclude(struct pc_cli_verdict *verdict);
