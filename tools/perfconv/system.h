// All that the command needs beyond POSIX, and its clock.
#pragma once

#include <stdint.h>
#include <sys/stat.h>

/** Those that this process may run on; at least 1. */
unsigned pc_cli_core_count(void);
/** Of the terminal on standard error. */
unsigned pc_cli_terminal_columns(void);
/** From a clock that never jumps. */
double pc_cli_seconds(void);
uint64_t pc_cli_modified_ns(const struct stat *status);
/** Asks malloc() to keep a few freed megabytes, which the next job would otherwise fault in again. */
void pc_cli_keep_freed_memory(void);
