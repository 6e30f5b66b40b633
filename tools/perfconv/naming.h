// The names of outputs that the user did not name.
#pragma once

#include "core/base/buffer.h"

/** A name in the working directory that is not taken: "a/perf.data" gives "perf.data.pb.gz", or else
 *  "perf.data.2.pb.gz". */
const char *pc_cli_name_here(struct pc_arena *arena, const char *input, const struct pc_format_info *format);
/** A path under `folder` that mirrors the input's. Different files never share one. */
const char *pc_cli_name_under(struct pc_arena *arena, const char *folder, const char *input,
                              const struct pc_format_info *format, const struct pc_options *options);
