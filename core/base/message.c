#include "core/base/message.h"

#include <stdio.h>
#include <stdlib.h>

void pc_message_vprintf(char *out, size_t size, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(out, size, format, arguments);
    char *whole = length > 0 && (size_t)length >= size ? malloc((size_t)length + 1) : NULL;
    if (whole) {
        (void)vsnprintf(whole, (size_t)length + 1, format, again);
        size_t head = size / 4, tail = size - head - sizeof "...";
        (void)snprintf(out + head, size - head, "...%s", whole + (size_t)length - tail);
        free(whole);
    }
    va_end(again);
}

void pc_message_printf(char *out, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pc_message_vprintf(out, size, format, arguments);
    va_end(arguments);
}
