#include "signals.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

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

void pc_cli_survive_failed_writes(void) {
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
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

bool pc_cli_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    enum { STACK_BYTES = 8 << 20 }; // As the main thread's; macOS and musl would give far less.
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}
