// What the command says about itself.
#pragma once

#include "settings.h"
#include "text.h"

/** For conversion the help covers every command; for another command, only that one. */
void pc_cli_describe_usage(struct pc_cli_text *out, enum pc_cli_command command);
void pc_cli_describe_formats(struct pc_cli_text *out);
void pc_cli_describe_version(struct pc_cli_text *out);
