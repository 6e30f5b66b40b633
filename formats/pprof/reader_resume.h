// Finds where to go on reading after a broken field.
//
// Protobuf has no markers to search for, and almost any bytes parse as some field. But a profile has long
// runs of samples, locations, functions or strings. Three well-formed fields of one such kind in a row are
// taken as proof.
#pragma once

#include "core/base/bytes.h"
#include "core/base/context.h"

/** The first offset after 0 at which a run of samples, locations or functions, or the string table, begins
 *  beyond doubt; else the size of `rest`. */
size_t pc_pprof_find_resumption(struct pc_context *ctx, struct pc_bytes rest);
