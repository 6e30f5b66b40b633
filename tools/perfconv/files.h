// The files that the command writes itself: the report, and results that it has put together from several
// jobs. They go through the library's sink, and so are as well guarded and as whole as any output.
#pragma once

#include "core/io/sink.h"
#include "settings.h"

/** For `path` or, if that is "-" or NULL, for standard output. A file is deferred. NULL if memory is short.
 */
struct pc_output *pc_cli_output_to(const char *path);
/** The input of that name, with "-" for standard input. */
struct pc_input pc_cli_input_named(const char *path);

/** Shows the output the files that the options name. Returns pc_ok(), as do the next two. */
bool pc_cli_guard_option_files(struct pc_output *output, struct pc_context *ctx,
                               const struct pc_options *options);
/** Guards an output that is no recording as the library would for a job with all of the inputs. */
bool pc_cli_guard(struct pc_output *output, struct pc_context *ctx, const struct pc_cli_settings *settings);
/** Writes all of an output's content. */
bool pc_cli_write_output(struct pc_output *output, struct pc_context *ctx, struct pc_bytes content,
                         bool gzips);

/** Whether two outputs are one regular file, or will be. */
bool pc_cli_same_output(const char *a, const char *b);
/** Makes the folders that lead to `path`. False with `errno` set. */
bool pc_cli_make_parents(const char *path);
