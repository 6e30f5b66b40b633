// platform.h for Windows.
#include "platform.h"

#include "core/os/windows_shared.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The console. Its settings outlast the process, so they are put back. ---- */

static struct {
    UINT code_page;
    HANDLE screen;
    DWORD mode;
} console;

static void restore_console(void) {
    if (console.screen) {
        SetConsoleOutputCP(console.code_page);
        SetConsoleMode(console.screen, console.mode);
    }
}

/** Has it show UTF-8, and obey the sequence that erases the progress bar. */
static void prepare_console(void) {
    const int fd = pc_cli_is_terminal(PC_CLI_STDERR) ? PC_CLI_STDERR : PC_CLI_STDOUT;
    if (!pc_cli_is_terminal(fd) || atexit(restore_console) != 0)
        return;
    console.screen = pc_windows_handle_of(fd);
    console.code_page = GetConsoleOutputCP();
    GetConsoleMode(console.screen, &console.mode);
    SetConsoleOutputCP(CP_UTF8);
    SetConsoleMode(console.screen,
                   console.mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

/** Unlike isatty(), which says so of NUL too. */
bool pc_cli_is_terminal(int fd) {
    DWORD mode = 0;
    return GetConsoleMode(pc_windows_handle_of(fd), &mode);
}

int pc_cli_open_terminal(const char *path) {
    if (_stricmp(path, "CON") != 0 && _stricmp(path, "CONOUT$") != 0)
        return -1;
    return _open("CONOUT$", _O_RDWR | _O_BINARY | _O_NOINHERIT);
}

unsigned pc_cli_columns_of(int fd) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(pc_windows_handle_of(fd), &screen)
               ? (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1)
               : 80;
}

bool pc_cli_input_is_redirected(void) {
    const DWORD type = GetFileType(pc_windows_handle_of(PC_CLI_STDIN));
    return type == FILE_TYPE_DISK || type == FILE_TYPE_PIPE;
}

/* ---- Ctrl-C. Its handler runs on a thread of its own. ---- */

enum { GRACE_MS = 5000, NUDGE_MS = 100 };

static struct {
    SRWLOCK lock; // Over the converters, which must not be destroyed while they are being cancelled.
    struct pc_converter *const *converters;
    size_t count;
    atomic_bool is_armed, received;
} watch = {.lock = SRWLOCK_INIT};

void pc_cli_die_if_interrupted(void) {
    if (watch.received) {
        restore_console();
        ExitProcess(STATUS_CONTROL_C_EXIT);
    }
}

/** Cancels the jobs, and interrupts calls that block, until the process ends. In the end it gives up waiting.
 */
static BOOL WINAPI on_control(DWORD event) {
    (void)event;
    if (atomic_exchange(&watch.received, true))
        return TRUE;
    AcquireSRWLockExclusive(&watch.lock);
    for (size_t i = 0; i < watch.count; i++)
        pc_converter_cancel(watch.converters[i]);
    ReleaseSRWLockExclusive(&watch.lock);
    for (unsigned waited_ms = 0; watch.is_armed && waited_ms < GRACE_MS; waited_ms += NUDGE_MS) {
        Sleep(NUDGE_MS);
        CancelIoEx(pc_windows_handle_of(PC_CLI_STDIN), NULL);
        if (GetFileType(pc_windows_handle_of(PC_CLI_STDOUT)) == FILE_TYPE_PIPE)
            CancelIoEx(pc_windows_handle_of(PC_CLI_STDOUT), NULL);
    }
    pc_cli_die_if_interrupted();
    return TRUE;
}

void pc_cli_cancel_on_signal(struct pc_converter *const *converters, size_t count) {
    AcquireSRWLockExclusive(&watch.lock);
    watch.converters = converters;
    watch.count = count;
    watch.is_armed = true;
    ReleaseSRWLockExclusive(&watch.lock);
}

bool pc_cli_interrupted(void) {
    return watch.received;
}

bool pc_cli_go_on(void *unused) {
    (void)unused;
    return !pc_cli_interrupted();
}

/* ---- The process ---- */

/** Those that main() gets are in the system's code page, which lacks most scripts. */
char **pc_cli_arguments(int *argc, char **argv) {
    (void)argv;
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    char **words = wide ? calloc((size_t)count + 1, sizeof *words) : NULL;
    bool whole = words != NULL;
    for (int i = 0; whole && i < count; i++)
        whole = (words[i] = pc_windows_to_utf8(wide[i])) != NULL;
    if (!whole) {
        (void)fputs("perfconv: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    LocalFree(wide);
    // The program's name is that which the user typed, with or without the extension.
    char *extension = count ? strrchr(words[0], '.') : NULL;
    if (extension && _stricmp(extension, ".exe") == 0)
        *extension = '\0';
    *argc = count;
    return words;
}

void pc_cli_prepare_process(void) {
    SetErrorMode(SEM_FAILCRITICALERRORS); // An empty drive is an error, and not a dialog.
    prepare_console();
    SetConsoleCtrlHandler(on_control, TRUE);
}

void pc_cli_keep_freed_memory(void) {}

void pc_cli_use_huge_pages(void) {}

static bool execute(const char *path, const char *arguments) {
    wchar_t *file = pc_windows_from_utf8(path), *words = pc_windows_from_utf8(arguments);
    for (wchar_t *at = file; at && (at = wcschr(at, L'/'));)
        *at = L'\\';
    SHELLEXECUTEINFOW request = {.cbSize = sizeof request,
                                 .fMask = SEE_MASK_NOASYNC | SEE_MASK_FLAG_NO_UI,
                                 .lpFile = file,
                                 .lpParameters = *arguments ? words : NULL,
                                 .nShow = SW_SHOWNORMAL};
    const bool started = file && words && (ShellExecuteExW(&request) || pc_windows_fail());
    free(file);
    free(words);
    return started;
}

bool pc_cli_start_command(const char *const *words) {
    char line[2 * PC_OS_PATH_BYTES] = "";
    errno = EINVAL;
    for (const char *const *word = words + 1; *word; word++) {
        const size_t used = strlen(line), length = strlen(*word);
        if (strchr(*word, '"') || (length && (*word)[length - 1] == '\\') || // Either would undo the quoting.
            (size_t)snprintf(line + used, sizeof line - used, "\"%s\" ", *word) >= sizeof line - used)
            return false;
    }
    return execute(words[0], line);
}

bool pc_cli_open_file(const char *path) {
    return execute(path, "");
}
