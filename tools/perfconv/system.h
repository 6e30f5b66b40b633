// Questions to the operating system. All that the command needs beyond POSIX is here.
#pragma once

/** Those that this process may run on; at least 1. */
unsigned pc_cli_core_count(void);
/** Of the terminal on standard error. */
unsigned pc_cli_terminal_columns(void);
/** From a clock that never jumps. */
double pc_cli_seconds(void);
