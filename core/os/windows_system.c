// core/os/thread.h and core/os/system.h for Windows. windows_shared.h describes the port.
#include "core/os/windows_shared.h"

#include "core/os/system.h"
#include "core/os/thread.h"

#include <errno.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Threads ---- */

struct thread {
    HANDLE handle;
    void *(*run)(void *);
    void *argument;
};

_Static_assert(sizeof(struct thread) <= sizeof(struct pc_os_thread), "a thread has to fit");

#define AS(type, wrapper) ((type *)(void *)(wrapper)->opaque)

static unsigned __stdcall run_thread(void *argument) {
    const struct thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool pc_os_thread_start(struct pc_os_thread *thread, void *(*run)(void *), void *argument) {
    enum { STACK_BYTES = 8 << 20 };
    struct thread *ours = AS(struct thread, thread);
    *ours = (struct thread){.run = run, .argument = argument};
    ours->handle =
        (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_thread, ours, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return ours->handle != NULL;
}

void pc_os_thread_join(struct pc_os_thread *thread) {
    WaitForSingleObject(AS(struct thread, thread)->handle, INFINITE);
    CloseHandle(AS(struct thread, thread)->handle);
}

void pc_os_mutex_init(struct pc_os_mutex *mutex) {
    InitializeSRWLock(AS(SRWLOCK, mutex));
}

void pc_os_mutex_deinit(struct pc_os_mutex *mutex) {
    (void)mutex;
}

void pc_os_lock(struct pc_os_mutex *mutex) {
    AcquireSRWLockExclusive(AS(SRWLOCK, mutex));
}

void pc_os_unlock(struct pc_os_mutex *mutex) {
    ReleaseSRWLockExclusive(AS(SRWLOCK, mutex));
}

void pc_os_condition_init(struct pc_os_condition *condition) {
    InitializeConditionVariable(AS(CONDITION_VARIABLE, condition));
}

void pc_os_condition_deinit(struct pc_os_condition *condition) {
    (void)condition;
}

void pc_os_wait(struct pc_os_condition *condition, struct pc_os_mutex *mutex) {
    SleepConditionVariableSRW(AS(CONDITION_VARIABLE, condition), AS(SRWLOCK, mutex), INFINITE, 0);
}

void pc_os_wake_one(struct pc_os_condition *condition) {
    WakeConditionVariable(AS(CONDITION_VARIABLE, condition));
}

void pc_os_wake_all(struct pc_os_condition *condition) {
    WakeAllConditionVariable(AS(CONDITION_VARIABLE, condition));
}

/* ---- Memory. Large pages take a privilege that users lack. ---- */

void *pc_os_resize_pages(void *pages, size_t old_bytes, size_t bytes) {
    (void)pages, (void)old_bytes, (void)bytes;
    return NULL;
}

void pc_os_free_pages(void *pages, size_t bytes) {
    (void)pages, (void)bytes;
}

/* ---- Time ---- */

static uint64_t ticks_of(FILETIME time) {
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

uint64_t pc_os_wall_ns(void) {
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return pc_windows_unix_ns(ticks_of(now));
}

uint64_t pc_os_monotonic_ns(void) {
    LARGE_INTEGER count, per_second;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&per_second);
    return (uint64_t)(count.QuadPart / per_second.QuadPart) * 1000000000 +
           (uint64_t)(count.QuadPart % per_second.QuadPart * 1000000000 / per_second.QuadPart);
}

void pc_os_sleep(unsigned milliseconds) {
    Sleep(milliseconds);
}

/* The C runtime's calendar lasts only from 1970 to 3000. But the calendar repeats every 400 years, so it is
 * asked about the same day in a cycle that it has. */

#define CYCLE_SECONDS (INT64_C(146097) * 24 * 3600)

bool pc_os_to_calendar(int64_t seconds, struct tm *out) {
    const __time64_t stand_in = seconds % CYCLE_SECONDS + CYCLE_SECONDS;
    if (_gmtime64_s(out, &stand_in) != 0)
        return false;
    const int64_t year = out->tm_year + 400 * (seconds / CYCLE_SECONDS - 1);
    out->tm_year = (int)year;
    return out->tm_year == year;
}

int64_t pc_os_from_calendar(struct tm calendar) {
    const int cycles = calendar.tm_year / 400 - 1 - (calendar.tm_year < 0);
    calendar.tm_year = (int)(calendar.tm_year - INT64_C(400) * cycles);
    return _mkgmtime64(&calendar) + cycles * CYCLE_SECONDS;
}

/* ---- Text ---- */

/** The number of units at the front that are whole characters, and take at most `room` bytes in UTF-8. */
static size_t whole_characters(const wchar_t *units, size_t count, size_t room) {
    size_t at = 0;
    while (at < count) {
        const bool is_pair = at + 1 < count && IS_SURROGATE_PAIR(units[at], units[at + 1]);
        const size_t bytes = is_pair ? 4 : units[at] < 0x80 ? 1 : units[at] < 0x800 ? 2 : 3;
        if (bytes > room || (!is_pair && (IS_HIGH_SURROGATE(units[at]) || IS_LOW_SURROGATE(units[at]))))
            break;
        room -= bytes;
        at += is_pair ? 2 : 1;
    }
    return at;
}

ptrdiff_t pc_os_utf16_to_utf8(const uint8_t **input, size_t *size, bool big_endian, uint8_t *to,
                              size_t room) {
    for (size_t stored = 0;;) {
        wchar_t units[256];
        size_t count = min(*size / 2, ARRAYSIZE(units));
        for (size_t i = 0; i < count; i++)
            units[i] = (wchar_t)((*input)[2 * i + big_endian] | (*input)[2 * i + !big_endian] << 8);
        count = whole_characters(units, count, room - stored);
        if (!count)
            return (ptrdiff_t)stored;
        stored += (size_t)WideCharToMultiByte(CP_UTF8, 0, units, (int)count, (char *)to + stored,
                                              (int)min(room - stored, 3 * count), NULL, NULL);
        *input += 2 * count;
        *size -= 2 * count;
    }
}

const char *pc_os_error_text(int number, char storage[static 96]) {
    if (number == EBUSY) // The C runtime says "Resource device".
        return "Another program is using it";
    return strerror_s(storage, 96, number) == 0 ? storage : "unknown error";
}

/* ---- This process and machine ---- */

uint64_t pc_os_process_id(void) {
    return GetCurrentProcessId();
}

unsigned pc_os_core_count(void) {
    DWORD_PTR allowed = 0, present = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    return allowed ? (unsigned)__builtin_popcountll(allowed)
                   : max(1, GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

enum { LONGEST_TEXT = 32767 }; // Of a path or a variable.

/** `text` is from malloc(), and `length` is what the call that filled it returned. */
static char *take_text(wchar_t *text, DWORD length) {
    char *result = length && length < LONGEST_TEXT ? pc_windows_to_utf8(text) : NULL;
    free(text);
    return result;
}

char *pc_os_working_folder(void) {
    wchar_t *text = calloc(LONGEST_TEXT, sizeof *text);
    return take_text(text, text ? GetCurrentDirectoryW(LONGEST_TEXT, text) : 0);
}

char *pc_os_temporary_folder(void) {
    wchar_t *text = calloc(LONGEST_TEXT, sizeof *text);
    return take_text(text, text ? GetTempPathW(LONGEST_TEXT, text) : 0);
}

bool pc_os_copy_variable(const char *name, char **out) {
    wchar_t *wide_name = pc_windows_from_utf8(name), *text = calloc(LONGEST_TEXT, sizeof *text);
    const bool asked = wide_name && text;
    const DWORD length = asked ? GetEnvironmentVariableW(wide_name, text, LONGEST_TEXT) : 0;
    free(wide_name);
    *out = take_text(text, length);
    return asked && (*out || !length);
}

bool pc_os_is_host(const char *name, const char *release) {
    (void)name, (void)release;
    return false;
}

const void *pc_os_vdso(size_t *size_out) {
    *size_out = 0;
    return NULL;
}

/* The only library that is asked for, libdebuginfod, does not exist for Windows. */

void *pc_os_load_library(const char *name) {
    (void)name;
    return NULL;
}

bool pc_os_find_function(void *library, const char *name, void *function_out) {
    (void)library, (void)name, (void)function_out;
    return false;
}
