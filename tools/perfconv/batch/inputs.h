// Finds the recordings of a batch, one at a time, so that their number costs no memory.
#pragma once

#include "tools/perfconv/settings.h"

/** `problem` is NULL, or why the path cannot be converted. Returns false to stop. */
typedef bool pc_cli_input_visitor(void *user, const char *path, const char *problem);

/** Goes through the files named, the files under the folders named, and for "-" the paths on standard
 *  input. The output folder has to exist. */
void pc_cli_visit_inputs(const struct pc_cli_settings *settings, pc_cli_input_visitor *visit, void *user);
/** How many there will be; 0 if that cannot be told beforehand. */
uint64_t pc_cli_count_inputs(const struct pc_cli_settings *settings);
/** Whether paths come on standard input, so that the batch may go on for any length of time. */
bool pc_cli_inputs_are_streamed(const struct pc_cli_settings *settings);
