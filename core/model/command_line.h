// Takes the profiled program's arguments off a recorder's command line.
//
// A view is made to be passed on, and arguments hold passwords and tokens. The recorder's own options are
// worth keeping, as they say how the profile was taken:
//
//     perf record -F 99 -g ./server --password=hunter2    becomes    perf record -F 99 -g ./server
//
// The program is the first word that is neither an option nor an option's value. An unknown option is taken
// to have no value, so a doubt ends the line early and never shows an argument.
#pragma once

#include "core/base/bytes.h"

/** The front of `command`, whose words are joined by spaces, up to and including the program's name. */
struct pc_bytes pc_command_without_arguments(struct pc_bytes command);
/** "perf", "simpleperf" or "hiperf" if the command begins with that program; else NULL. */
const char *pc_recorder_of_command(struct pc_bytes command);
