#include "terminal.h"

#include "core/io/file.h"
#include "platform.h"
#include "scratch.h"

#include <errno.h>
#include <stdio.h>

bool pc_cli_write(int fd, struct pc_bytes bytes) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    ctx.go_on = pc_cli_go_on;
    return pc_file_write(&ctx, fd, PC_NO_OFFSET, bytes);
}

bool pc_cli_terminal_write(struct pc_cli_terminal *terminal, struct pc_bytes text) {
    enum { PIECE_BYTES = 16 << 10, MOST_FOR_A_BYTE = sizeof "\\xc2\\x80" };
    char shown[PIECE_BYTES + MOST_FOR_A_BYTE];
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.data[i];
        bool is_c1 = terminal->holds_c2 && c >= 0x80 && c < 0xa0;
        if (terminal->holds_c2 && !is_c1)
            shown[size++] = '\xc2';
        terminal->holds_c2 = c == 0xc2;
        if (is_c1 || c == 0x7f || (c < ' ' && c != '\n' && c != '\t'))
            size += (size_t)snprintf(shown + size, sizeof shown - size, "%s\\x%02x", is_c1 ? "\\xc2" : "", c);
        else if (!terminal->holds_c2)
            shown[size++] = (char)c;
        if (size >= PIECE_BYTES || i + 1 == text.size) {
            if (!pc_cli_write(terminal->fd, pc_bytes_of(shown, size)))
                return false;
            size = 0;
        }
    }
    return true;
}

void pc_cli_say(const char *format, ...) {
    struct pc_cli_scratch line;
    pc_cli_scratch_init(&line);
    pc_buffer_str(&line.text, "perfconv: ");
    va_list arguments;
    va_start(arguments, format);
    pc_buffer_vprintf(&line.text, format, arguments);
    va_end(arguments);
    if (!pc_bytes_ends(pc_buffer_view(&line.text), "\n"))
        pc_buffer_char(&line.text, '\n');
    pc_cli_terminal_write(&(struct pc_cli_terminal){.fd = PC_CLI_STDERR},
                          pc_ok(&line.ctx) ? pc_buffer_view(&line.text)
                                           : pc_bytes_str("perfconv: out of memory\n"));
    pc_cli_scratch_deinit(&line);
}

bool pc_cli_print(struct pc_bytes bytes) {
    if (pc_cli_write(PC_CLI_STDOUT, bytes))
        return true;
    if (errno != EPIPE)
        pc_cli_say("cannot write standard output: %s", PC_ERRNO_TEXT(errno));
    return false;
}
