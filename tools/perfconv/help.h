// What the command says about itself. cmake/Manual.cmake and the completions in packaging/ read the layout of
// `help all`, so they change with it.
#pragma once

#include "core/base/buffer.h"
#include "options.h"

/** The short help. For conversion it covers every command; for another command, only that one. */
void pc_cli_describe_usage(struct pc_buffer *out, enum pc_cli_command command);
/** For the words after `perfconv help`: none, a command, a topic, or `all` with or without a command. False
 * for any others. `out` has to be empty. */
bool pc_cli_describe_subject(struct pc_buffer *out, const char *const *words, size_t count);
void pc_cli_describe_formats(struct pc_buffer *out);
void pc_cli_describe_version(struct pc_buffer *out);
