// platform.h for Linux and other POSIX systems. This is the command's only file with system headers.
#define _GNU_SOURCE // For TIOCGWINSZ.

#include "platform.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif
#ifdef PC_HAVE_MIMALLOC
#include <mimalloc.h>
#endif

/* ---- Signals ---- */

enum { GRACE_SECONDS = 5 };

// The one global, since a handler can reach nothing else.
static struct {
    struct pc_converter *const *_Atomic converters;
    atomic_size_t count;
    atomic_int received;
    atomic_int seconds_waited;
} watch;

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler}; // Without SA_RESTART.
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void pc_cli_die_if_interrupted(void) {
    int number = watch.received;
    if (number) {
        handle(number, SIG_DFL);
        (void)raise(number);
    }
}

/** Interrupts a call that began to block just after the signal; in the end, gives up waiting. */
static void on_alarm(int number) {
    (void)number;
    if (++watch.seconds_waited == GRACE_SECONDS)
        pc_cli_die_if_interrupted();
    alarm(1);
}

static void on_signal(int number) {
    int saved_errno = errno;
    int none = 0;
    if (atomic_compare_exchange_strong(&watch.received, &none, number)) {
        for (size_t i = 0; i < watch.count; i++)
            pc_converter_cancel(watch.converters[i]);
        handle(SIGALRM, on_alarm);
        alarm(1);
    }
    errno = saved_errno;
}

void pc_cli_cancel_on_signal(struct pc_converter *const *converters, size_t count) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    watch.count = 0;
    watch.converters = converters;
    watch.count = count;
    for (size_t i = 0; count && i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction inherited;
        // What nohup or a shell's `&` has switched off stays off.
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            handle(numbers[i], on_signal);
    }
}

bool pc_cli_interrupted(void) {
    return watch.received != 0;
}

bool pc_cli_go_on(void *unused) {
    (void)unused;
    return !pc_cli_interrupted();
}

/* ---- The process ---- */

void pc_cli_prepare_process(void) {
    // A file that we open could take a closed descriptor's number, and get our messages. Each stand-in is
    // opened in the wrong direction, so that using it still fails.
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
#ifdef PC_HAVE_MIMALLOC
    mi_option_enable(mi_option_large_os_pages); // It has to know before its first block.
#endif
}

char **pc_cli_arguments(int *argc, char **argv) { // NOLINT(readability-non-const-parameter)
    (void)argc;
    return argv;
}

void pc_cli_keep_freed_memory(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_TOP_PAD, 1 << 20);
#endif
}

void pc_cli_use_huge_pages(void) {
#if defined __GLIBC__ && defined MADV_HUGEPAGE
    enum { HUGE_PAGE_BYTES = 2 << 20, HEAP_BYTES = 64 << 20 };
    pc_cli_keep_freed_memory();
    mallopt(M_ARENA_MAX, 1); // Other threads' heaps would have small pages.
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);
    // This block makes the heap grow, and takes up what lies before the first whole huge page. It is never
    // touched or freed.
    char *end = sbrk(0), *start = end + 2 * HUGE_PAGE_BYTES - (uintptr_t)end % HUGE_PAGE_BYTES;
    mallopt(M_TOP_PAD, HEAP_BYTES);
    static void *volatile filler;
    filler = malloc((size_t)(start - end));
    mallopt(M_TOP_PAD, 1 << 20);
    if (filler && (char *)sbrk(0) > start)
        madvise(start, (size_t)((char *)sbrk(0) - start), MADV_HUGEPAGE);
#endif
}

bool pc_cli_start_command(const char *const *words) {
#ifdef __APPLE__
    extern char **environ;
#endif
    char *const *arguments;
    memcpy(&arguments, &words, sizeof words); // They are only read, though their type lacks `const`.
    // The program would inherit the signals that pc_cli_prepare_process() ignores.
    sigset_t ignored;
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    sigaddset(&ignored, SIGXFSZ);
    posix_spawnattr_t attributes;
    if ((errno = posix_spawnattr_init(&attributes)) != 0)
        return false;
    posix_spawnattr_setsigdefault(&attributes, &ignored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    const int cause = posix_spawnp(&child, words[0], NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    errno = cause;
    return cause == 0;
}

bool pc_cli_open_file(const char *path) {
#ifdef __APPLE__
    return pc_cli_start_command((const char *const[]){"open", path, NULL});
#else
    return pc_cli_start_command((const char *const[]){"xdg-open", path, NULL});
#endif
}

/* ---- Terminals ---- */

bool pc_cli_is_terminal(int fd) {
    return isatty(fd);
}

int pc_cli_open_terminal(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISCHR(status.st_mode))
        return -1;
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0 || isatty(fd))
        return fd;
    close(fd);
    return -1;
}

unsigned pc_cli_columns_of(int fd) {
    struct winsize window = {0};
    return ioctl(fd, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
}

bool pc_cli_input_is_redirected(void) {
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISREG(status.st_mode));
}
