// Finds the recordings of a batch, one at a time, so that their number costs no memory.
#pragma once

#include "core/io/folder.h"
#include "tools/perfconv/settings.h"

/** Goes through the files named, the files under the folders named, and for "-" the paths on standard
 *  input. The output folder has to exist. Returns how many were passed over for --include. */
uint64_t pc_cli_visit_inputs(const struct pc_cli_settings *settings, pc_folder_visitor *visit, void *user);
/** How many there will be; 0 if that cannot be told beforehand. */
uint64_t pc_cli_count_inputs(const struct pc_cli_settings *settings);
/** Whether paths come on standard input, so that the batch may go on for any length of time. */
bool pc_cli_inputs_are_streamed(const struct pc_cli_settings *settings);
