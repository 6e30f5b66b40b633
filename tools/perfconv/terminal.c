#include "terminal.h"

#include "files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = 64 << 10 };

static bool write_piece(struct pc_cli_terminal *state, const unsigned char *data, size_t size) {
    struct pc_cli_text shown = {0};
    for (const unsigned char *at = data; size; at++, size--) {
        bool c1 = state->holds_c2 && *at >= 0x80 && *at < 0xa0;
        if (state->holds_c2)
            pc_cli_add(&shown, c1 ? "\\xc2" : "\xc2");
        state->holds_c2 = *at == 0xc2;
        if (c1 || *at == 0x7f || (*at < ' ' && *at != '\n' && *at != '\t'))
            pc_cli_add(&shown, "\\x%02x", *at);
        else if (!state->holds_c2)
            pc_cli_add_bytes(&shown, at, 1);
    }
    bool written = pc_cli_write_all(state->fd, shown.data, shown.size);
    int cause = errno;
    free(shown.data);
    errno = cause;
    return written;
}

bool pc_cli_terminal_write(void *terminal, const void *data, size_t size) {
    for (size_t at = 0; at < size; at += PIECE_BYTES)
        if (!write_piece(terminal, (const unsigned char *)data + at,
                         size - at < PIECE_BYTES ? size - at : PIECE_BYTES))
            return false;
    return true;
}

void pc_cli_say(const char *format, ...) {
    struct pc_cli_text line = {0};
    pc_cli_add(&line, "perfconv: ");
    va_list arguments;
    va_start(arguments, format);
    pc_cli_vadd(&line, format, arguments);
    va_end(arguments);
    if (line.data[line.size - 1] != '\n')
        pc_cli_add(&line, "\n");
    pc_cli_terminal_write(&(struct pc_cli_terminal){.fd = STDERR_FILENO}, line.data, line.size);
    free(line.data);
}

bool pc_cli_print(const void *data, size_t size) {
    if (pc_cli_write_all(STDOUT_FILENO, data, size))
        return true;
    pc_cli_say("cannot write standard output: %s", strerror(errno));
    return false;
}
