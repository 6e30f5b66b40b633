// A progress bar on standard error, if that is a terminal and the work turns out to be long.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** For one thread at a time. */
struct pc_cli_progress {
    bool enabled, drawn;
    bool shares_terminal; // With standard output.
    bool counts_bytes;    // Else files.
    uint64_t next_ns;     // It is not drawn before then.
};

void pc_cli_progress_init(struct pc_cli_progress *bar, bool wanted, bool counts_bytes);
/** `total` is 0 if unknown. */
void pc_cli_progress_show(struct pc_cli_progress *bar, uint64_t done, uint64_t total);
void pc_cli_progress_erase(struct pc_cli_progress *bar);
/** Erases the bar if it would be in the way of a line on standard output. */
void pc_cli_progress_make_way(struct pc_cli_progress *bar);
