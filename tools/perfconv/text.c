#include "text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *pc_cli_resize(void *block, size_t count, size_t item_bytes) {
    void *resized = count < SIZE_MAX / item_bytes ? realloc(block, count * item_bytes + 1) : NULL;
    if (!resized) {
        (void)fputs("perfconv: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return resized;
}

/** Makes the text longer, and returns the new part. */
static char *extend(struct pc_cli_text *text, size_t more) {
    if (!text->data || more >= text->capacity - text->size) {
        text->capacity = 2 * (text->size + more + 1);
        text->data = pc_cli_resize(text->data, text->capacity, 1);
    }
    text->size += more;
    text->data[text->size] = '\0';
    return text->data + text->size - more;
}

void pc_cli_add_bytes(struct pc_cli_text *text, const void *data, size_t size) {
    char *to = extend(text, size);
    if (size)
        memcpy(to, data, size);
}

void pc_cli_vadd(struct pc_cli_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int measured = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = measured < 0 ? 0 : (size_t)measured;
    (void)vsnprintf(extend(text, size), size + 1, format, arguments);
}

void pc_cli_add(struct pc_cli_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pc_cli_vadd(text, format, arguments);
    va_end(arguments);
}

char *pc_cli_format(const char *format, ...) {
    struct pc_cli_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    pc_cli_vadd(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

/** The length of the valid UTF-8 character at `at`, or 0. */
static size_t character_length(const unsigned char *at) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*at < 0x80)
        return 1;
    if (*at < 0xc0 || *at > 0xf4)
        return 0;
    size_t length = 2U + (*at >= 0xe0) + (*at >= 0xf0);
    uint32_t code = *at & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : length;
}

void pc_cli_add_json(struct pc_cli_text *text, const char *string) {
    if (!string) {
        pc_cli_add(text, "null");
        return;
    }
    pc_cli_add(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        size_t length = character_length(at);
        if (length == 0)
            pc_cli_add(text, "\\ufffd");
        else if (*at == '"' || *at == '\\')
            pc_cli_add(text, "\\%c", *at);
        else if (*at < ' ' || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0))
            pc_cli_add(text, "\\u%04x", at[length - 1]);
        else
            pc_cli_add_bytes(text, at, length);
        at += length ? length : 1;
    }
    pc_cli_add(text, "\"");
}
