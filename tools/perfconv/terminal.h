// Text for people, and writing to the standard streams.
//
// Names in a recording may hold escape sequences, which a terminal would obey. So of the control characters
// only the line feed and the tab get through to one, and the others are shown as \xNN.
#pragma once

#include "core/base/bytes.h"
#include "core/base/message.h"

/** Prints "perfconv: " and the message on standard error, and ends the line. */
PC_PRINTF(1, 2) void pc_cli_say(const char *format, ...);

struct pc_cli_terminal {
    int fd;
    bool holds_c2; // The last byte was 0xc2, which may begin a C1 control character.
};

/** False with `errno` set. */
bool pc_cli_terminal_write(struct pc_cli_terminal *terminal, struct pc_bytes text);

/** Writes the bytes as they are, until a signal comes. False with `errno` set. */
bool pc_cli_write(int fd, struct pc_bytes bytes);
/** Writes to standard output. If that fails it says why, unless the reader has merely stopped reading. */
bool pc_cli_print(struct pc_bytes bytes);
