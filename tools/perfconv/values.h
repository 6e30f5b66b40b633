// Turns an option's value into its field of the settings.
#pragma once

#include "options.h"

/** `value` is NULL for an option that takes none, and is borrowed. Returns NULL, or what the value should
 *  have been: "a whole number". */
const char *pc_cli_apply(struct pc_cli_settings *settings, const struct pc_cli_option *option,
                         const char *value);
void pc_cli_add_input(struct pc_cli_settings *settings, const char *path);
