// The weight of each source line of some functions: the numbers of --source, and of pprof's -list.
//
// A line that calls a function, inlined or not, has that call in its total.
#pragma once

#include "core/aggregate/top.h"

/** Each match is followed by its lines that have samples, in the order of file and number. Samples without a
 *  line are on line 0. The grouping is by function. */
void pc_top_lines(struct pc_top *top, const char *pattern);
