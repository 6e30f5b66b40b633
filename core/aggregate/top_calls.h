// Who calls some functions, and what they call: the numbers of --callers and --callees, and of pprof's -peek.
//
// The total of a call is the weight of the samples whose stack has it, each counted once. Its self weight is
// the part in which the function that was called is running. A function is not listed as its own caller.
#pragma once

#include "core/aggregate/top.h"

/** Each match is followed by its callers and then its callees. One of the patterns may be NULL. The grouping
 *  is by function. */
void pc_top_calls(struct pc_top *top, const char *callers, const char *callees);
