// Text for people. No control character but the line feed and the tab gets through.
#pragma once

#include "text.h"

#include <stdbool.h>

/** Prints "perfconv: ", the message and a line feed on standard error. */
PC_CLI_PRINTF(1, 2) void pc_cli_say(const char *format, ...);

/** Ready for use once `fd` is set and the rest is zero. */
struct pc_cli_terminal {
    int fd;
    bool holds_c2; // The last byte, which may begin a C1 control character.
};

/** For pc_output_to_callback(), with a pc_cli_terminal. */
bool pc_cli_terminal_write(void *terminal, const void *data, size_t size);

/** Writes to standard output. If that fails, says why. */
bool pc_cli_print(const void *data, size_t size);
