// Terminals and signals: what the command needs of the system beyond core/os. posix.c and windows.c implement
// it.
//
// A signal does not end the process at once. It cancels the running jobs, so that they clean up and the
// report is written, and only then does the process end by that signal.
#pragma once

#include <perfconv/perfconv.h>

enum { PC_CLI_STDIN = 0, PC_CLI_STDOUT = 1, PC_CLI_STDERR = 2 };

/** First of all. Afterwards the standard descriptors are taken, and a closed pipe or a limit on the size of
 *  files is a failed write, where it would have killed the process. */
void pc_cli_prepare_process(void);
/** The arguments of main(), in the encoding of paths. They last as long as the process. */
char **pc_cli_arguments(int *argc, char **argv);
/** Asks malloc() to keep a few freed megabytes, which the next job would otherwise fault in again. */
void pc_cli_keep_freed_memory(void);
/** For a process that runs one job. Small blocks then lie in huge pages too, which spares a small job most of
 *  its page faults, and a large one many misses in the CPU's cache of pages. */
void pc_cli_use_huge_pages(void);

bool pc_cli_is_terminal(int fd);
/** A descriptor for writing if `path` is a terminal, such as /dev/tty; else -1. */
int pc_cli_open_terminal(const char *path);
unsigned pc_cli_columns_of(int fd);
/** Whether standard input is a pipe or a file. */
bool pc_cli_input_is_redirected(void);

/* These two do not wait for the program. They return false with `errno` set. */

/** Starts a program from PATH, through no shell. `words` has its name, its arguments and NULL. */
bool pc_cli_start_command(const char *const *words);
/** Has the system open a file, as a double click would. */
bool pc_cli_open_file(const char *path);

/** Until the next call, SIGINT, SIGTERM and SIGHUP cancel these converters and interrupt system calls. */
void pc_cli_cancel_on_signal(struct pc_converter *const *converters, size_t count);
bool pc_cli_interrupted(void);
/** The opposite, as the `go_on` of a context. */
bool pc_cli_go_on(void *unused);
/** If one of those signals came, ends the process by it, so that a calling shell stops too. */
void pc_cli_die_if_interrupted(void);
