// One input of a batch: from its path to its row.
#pragma once

#include "batch_journal.h"
#include "settings.h"

#include <sys/stat.h>

/** What all workers share, and none changes. */
struct pc_cli_batch_plan {
    const struct pc_cli_settings *settings;
    const struct pc_format_info *format;
    struct pc_cli_journal journal;
    struct stat *named_inputs; // One for each of the settings' inputs; zero if it is missing.
};

struct pc_cli_worker {
    const struct pc_cli_batch_plan *plan;
    struct pc_converter *converter; // NULL if memory was short.
    double deadline_seconds;
    bool timed_out;
};

/** The worker must not move until its converter is destroyed. */
void pc_cli_worker_init(struct pc_cli_worker *worker, const struct pc_cli_batch_plan *plan);

struct pc_cli_row {
    char *line; // To free.
    enum pc_outcome outcome;
    bool skipped;
};

/** Converts the input, unless that is done already or there is a `problem` with it. */
struct pc_cli_row pc_cli_process(struct pc_cli_worker *worker, const char *input, const char *problem);
