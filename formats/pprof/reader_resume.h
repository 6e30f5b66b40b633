// Where to go on after a broken field. Protobuf has no marks, and the parts of one message look like others.
#pragma once

#include "core/base/bytes.h"
#include "core/base/context.h"

/** The first offset after 0 at which a run of samples, locations or functions, or the string table, begins
 *  beyond doubt; else the size of `rest`. */
size_t pc_pprof_find_resumption(struct pc_context *ctx, struct pc_bytes rest);
