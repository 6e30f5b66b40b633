// Signals cancel the running jobs, so that they clean up, and only then end the process.
#pragma once

#include <perfconv/perfconv.h>
#include <pthread.h>

/** Makes a closed pipe or a file size limit a failed write, where it would kill the process. */
void pc_cli_survive_failed_writes(void);

/** Until the next call, SIGINT, SIGTERM and SIGHUP cancel these converters and interrupt system calls. */
void pc_cli_cancel_on_signal(struct pc_converter *const *converters, size_t count);
bool pc_cli_interrupted(void);
/** If one of those signals came, ends the process by it, so that a calling shell stops too. */
void pc_cli_die_if_interrupted(void);

/** Starts a thread that leaves all signals to the main one. */
bool pc_cli_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);
