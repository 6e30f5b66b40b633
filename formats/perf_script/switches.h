// What the text says of context switches, from which time off the CPU is worked out.
#pragma once

#include "core/base/bytes.h"

/** Finds the thread that runs next in the fields of a sched:sched_switch, which come in three spellings:
 *
 *      prev_comm=a prev_pid=7 … next_comm=b next_pid=9 next_prio=120   the kernel's own format
 *      a:7 [120] S ==> b:9 [120]                                       libtraceevent's plugin_sched_switch.c
 *      next_pid : 9                                                    a line of simpleperf's
 * report_sample.py
 */
bool pc_script_parse_next_tid(struct pc_bytes fields, int32_t *out);

/** Parses what `--show-switch-events` prints in an event's place, such as "PERF_RECORD_SWITCH OUT preempt"
 *  (perf_event__fprintf_switch in perf's util/event.c). */
bool pc_script_parse_switch(struct pc_bytes text, bool *out, bool *preempted);
