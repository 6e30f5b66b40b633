// The checks on the options as a job starts.
//
// A C caller fills the struct without going through the parsers, so whatever they would refuse is looked for
// again here, along with options that contradict each other.
#pragma once

#include "core/base/context.h"

/** Fails the context with PC_E_USAGE at the first fault. Returns pc_ok(). */
bool pc_options_check(const struct pc_options *options, struct pc_context *ctx);
