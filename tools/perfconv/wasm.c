// platform.h for WebAssembly under Node.
//
// Node hands signals only to its main thread, so the command runs in a worker
// (bindings/js/src/node/command.js). The host passes a signal on at the module's next call to it, and ends
// the process once main() has returned.
#include "platform.h"

#include "core/os/file.h"
#include "core/os/wasm_host.h"

/* ---- Signals ---- */

static struct {
    struct pc_converter *const *converters;
    size_t count;
    bool received;
} watch;

void pc_cli_interrupt(void);
void PC_EXPORT(pc_cli_interrupt)(void) {
    watch.received = true;
    for (size_t i = 0; i < watch.count; i++)
        pc_converter_cancel(watch.converters[i]);
}

void pc_cli_cancel_on_signal(struct pc_converter *const *converters, size_t count) {
    watch.converters = converters;
    watch.count = count;
    if (watch.received)
        pc_cli_interrupt();
}

bool pc_cli_interrupted(void) {
    return watch.received;
}

bool pc_cli_go_on(void *unused) {
    (void)unused;
    return !watch.received;
}

void pc_cli_die_if_interrupted(void) {}

/* ---- The process. Node has seen to the standard descriptors and to SIGPIPE. ---- */

void pc_cli_prepare_process(void) {}

char **pc_cli_arguments(int *argc, char **argv) { // NOLINT(readability-non-const-parameter)
    (void)argc;
    return argv;
}

void pc_cli_keep_freed_memory(void) {}

void pc_cli_use_huge_pages(void) {}

bool pc_cli_start_command(const char *const *words) {
    return pc_wasm_result(pc_wasm_start_command(words)) >= 0;
}

bool pc_cli_open_file(const char *path) {
    return pc_wasm_result(pc_wasm_open_file(path)) >= 0;
}

/* ---- Terminals ---- */

bool pc_cli_is_terminal(int fd) {
    return pc_wasm_terminal_columns(fd) >= 0;
}

int pc_cli_open_terminal(const char *path) {
    struct pc_wasm_status status;
    if (pc_wasm_status(path, true, &status) < 0 ||
        (status.mode & PC_WASM_KIND_BITS) != PC_WASM_CHARACTER_DEVICE)
        return -1;
    const int fd = pc_os_open_to_append(path);
    if (fd < 0 || pc_cli_is_terminal(fd))
        return fd;
    pc_os_close(fd);
    return -1;
}

unsigned pc_cli_columns_of(int fd) {
    const int columns = pc_wasm_terminal_columns(fd);
    return columns > 0 ? (unsigned)columns : 80;
}

bool pc_cli_input_is_redirected(void) {
    struct pc_wasm_status status;
    const uint64_t kind =
        pc_wasm_open_status(PC_CLI_STDIN, &status) < 0 ? 0 : status.mode & PC_WASM_KIND_BITS;
    return kind == PC_WASM_FIFO || kind == PC_WASM_SOCKET || kind == PC_WASM_REGULAR;
}
