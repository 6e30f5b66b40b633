// Formats a message into a buffer of fixed size.
//
// A message usually reads "PATH: CAUSE", and a path can be of any length. So one that is too long loses its
// middle, where snprintf() would cut off the cause.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define PC_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/** `size` is at least 16. */
PC_PRINTF(3, 4) void pc_message_printf(char *out, size_t size, const char *format, ...);
PC_PRINTF(3, 0) void pc_message_vprintf(char *out, size_t size, const char *format, va_list arguments);
