// What the command says about itself. cmake/Manual.cmake and the completions in packaging/ read the layout of
// the help, so they change with it.
#pragma once

#include "core/base/buffer.h"
#include "options.h"

/** For conversion the help covers every command; for another command, only that one. */
void pc_cli_describe_usage(struct pc_buffer *out, enum pc_cli_command command);
void pc_cli_describe_formats(struct pc_buffer *out);
void pc_cli_describe_version(struct pc_buffer *out);
