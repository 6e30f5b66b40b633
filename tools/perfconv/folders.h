// Folders among the inputs. The library reads them; this is for what the command writes and says itself.
#pragma once

#include "core/io/sink_output.h"
#include "settings.h"

/** Whether the input is a folder of recordings. */
bool pc_cli_is_folder(const char *input);
/** Guards an output against the files under those folders, as pc_cli_guard() does against the inputs that are
 * named. Only a report may be replaced there. Returns pc_ok(). */
bool pc_cli_guard_folders(struct pc_output *output, struct pc_context *ctx,
                          const struct pc_cli_settings *settings);
