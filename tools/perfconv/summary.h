// Tells how the jobs of a run ended: to a person, as lines of JSON for --report, and by the exit status.
//
// An error is said at once. What says that all went well waits in `text` until the output has taken its name,
// since that can still fail.
#pragma once

#include "core/io/json.h"
#include "exit_status.h"
#include "settings.h"

/** It must not move. */
struct pc_cli_summary {
    struct pc_cli_scratch memory;
    const struct pc_cli_settings *settings;
    enum pc_cli_exit status;
    struct pc_buffer text;    // Messages, each ended by a NUL.
    struct pc_buffer reports; // A line for each job.
};

void pc_cli_summary_init(struct pc_cli_summary *summary, const struct pc_cli_settings *settings);
void pc_cli_summary_deinit(struct pc_cli_summary *summary);

/** Tells of a job that the library ran into `output`, and destroys its report. Either may be NULL. */
void pc_cli_summarize(struct pc_cli_summary *summary, enum pc_status status, struct pc_report *report,
                      const struct pc_output *output);
/** Tells of a failure of the command's own. */
PC_PRINTF(3, 4)
void pc_cli_fail(struct pc_cli_summary *summary, enum pc_cli_exit status, const char *format, ...);
/** Tells of the failure in `ctx`, which came from guarding or writing `output`. */
void pc_cli_fail_to_write(struct pc_cli_summary *summary, const struct pc_context *ctx,
                          const struct pc_output *output);
/** Adds a message to `text`. */
PC_PRINTF(2, 3) void pc_cli_say_later(struct pc_cli_summary *summary, const char *format, ...);
void pc_cli_say_summary(const struct pc_cli_summary *summary);

/** A report's JSON object, without a line end. */
struct pc_bytes pc_cli_report_json(const struct pc_report *report);
/** Whether --where has selected none of the job's inputs. */
bool pc_cli_selects_nothing(const struct pc_report *report);
/** Whether a report's JSON has the finding that an option matched nothing. */
bool pc_cli_has_unused_option(struct pc_bytes json);
/** Writes such an object for a failure that the library has no report of. `partial` may be NULL. */
void pc_cli_failure_json(struct pc_buffer *out, const char *error, const struct pc_report *partial);
