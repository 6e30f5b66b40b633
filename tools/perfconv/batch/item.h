// One input of a batch, and a worker's part in it: to find out whether it is done already, and else to
// convert it.
#pragma once

#include "journal.h"
#include "tools/perfconv/settings.h"

/** What all workers share, and none changes. */
struct pc_cli_batch_plan {
    const struct pc_cli_settings *settings;
    const struct pc_format_info *format;
    const struct pc_cli_journal *journal;
    struct pc_cli_stamp stamp;  // Of the options, and of the files and folders that they name.
    struct pc_map named_inputs; // The inodes and devices of the inputs on the command line.
};

/** It belongs to one thread at a time. */
struct pc_cli_item {
    struct pc_cli_scratch memory;
    const char *input, *output_path;
    const char *member;  // Its name in `input`, if that is an archive of several profiles; else NULL.
    const char *problem; // Why the search for inputs refused it, or NULL.

    /* Set by a worker. */
    enum pc_outcome outcome;
    bool skipped;
    bool is_not_selected;      // By --where. It gets no output and no row.
    bool is_refused;           // It failed for what it is, and so would in an empty folder too.
    bool cannot_be_written;    // It failed for a fault of the whole run's, such as a full disk.
    struct pc_buffer report;   // A JSON object.
    struct pc_cli_stamp stamp; // Of all that the output is made from.
    struct pc_output *output;  // If it was converted: the file, which waits for its name.
};

/** Copies the strings. NULL if memory is short. */
struct pc_cli_item *pc_cli_item_create(const struct pc_cli_batch_plan *plan, const char *input,
                                       const char *problem);
void pc_cli_item_destroy(struct pc_cli_item *item);
/** Replaces the report by that of a failure. `partial` may be NULL. */
void pc_cli_item_fail(struct pc_cli_item *item, const char *why, const struct pc_report *partial);
/** Whether writing fails with this `errno` for all outputs alike, and not for the name of one. */
bool pc_cli_is_fault_of_run(int error);

/** It must not move. */
struct pc_cli_worker {
    struct pc_cli_scratch memory;
    const struct pc_cli_batch_plan *plan;
    struct pc_converter *converter; // NULL if memory was short.
    uint64_t start_ns;
    bool timed_out;
    struct pc_map jit_files; // From a folder's name to a hash of the perf maps and jitdumps in it.
};

void pc_cli_worker_init(struct pc_cli_worker *worker, const struct pc_cli_batch_plan *plan);
void pc_cli_worker_deinit(struct pc_cli_worker *worker);
/** Takes over an item that is done, or NULL if there was no memory for one. Returns false to stop. */
typedef bool pc_cli_item_taker(void *user, struct pc_cli_item *item);
/** Takes over the item, and hands it to `take`. For an archive of several profiles, it hands on one for each.
 */
void pc_cli_process(struct pc_cli_worker *worker, struct pc_cli_item *item, pc_cli_item_taker *take,
                    void *user);
