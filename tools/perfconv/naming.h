// The names of outputs that the user did not name.
#pragma once

#include <perfconv/perfconv.h>

/** The format that `to` names, pprof for NULL; NULL if none of that name is written. */
const struct pc_format_info *pc_cli_target(const char *to);

/** A name in the working directory, to free: "a/perf.data" gives "perf.data.pb.gz". */
char *pc_cli_name_here(const char *input, const struct pc_format_info *format);
/** A path under `folder` that mirrors the input's, to free. Different files never share one. */
char *pc_cli_name_under(const char *folder, const char *input, const struct pc_format_info *format);
