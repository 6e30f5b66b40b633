// The recorders' many names for one event.
//
// perf's "cycles:ppp", simpleperf's "cpu-cycles" and hiperf's "hw-cpu-cycles" count the same thing. To add
// them up, a name is taken apart as perf spells it, and put together again from the parts that say what is
// counted. Those that only say how samples are taken are left out.
#pragma once

#include "core/base/buffer.h"

/** Appends the name that like events share: "cpu-cycles:u" for "cpu_atom/cycles/uP". An event that is
 *  none of the kernel's generic ones keeps its name. A common name is its own common name. */
void pc_common_event_name(struct pc_bytes name, struct pc_buffer *out);

/** If the event is bound to one kind of core, returns that PMU, and appends the name of the event on all
 *  cores: "cpu_atom" and "mem-loads:P" for "cpu_atom/mem-loads/P". Else the result is empty. So it is for a
 *  raw code such as "cpu_core/r1a/", which means something else to each kind. */
struct pc_bytes pc_event_name_on_all_cores(struct pc_bytes name, struct pc_buffer *out);
