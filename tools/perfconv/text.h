// Memory and strings. The command needs little of either, and ends if it cannot have that.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define PC_CLI_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/** As realloc(), and never NULL. */
void *pc_cli_resize(void *block, size_t count, size_t item_bytes);

/** A growing string. All zero is an empty one; once anything was added, `data` ends in a NUL and is
 *  the owner's to free. */
struct pc_cli_text {
    char *data;
    size_t size, capacity;
};

void pc_cli_add_bytes(struct pc_cli_text *text, const void *data, size_t size);
PC_CLI_PRINTF(2, 3) void pc_cli_add(struct pc_cli_text *text, const char *format, ...);
PC_CLI_PRINTF(2, 0) void pc_cli_vadd(struct pc_cli_text *text, const char *format, va_list arguments);
/** Any bytes give a valid JSON string, and NULL gives null. */
void pc_cli_add_json(struct pc_cli_text *text, const char *string);

/** A string to free. */
PC_CLI_PRINTF(1, 2) char *pc_cli_format(const char *format, ...);
