// The rest of what the library asks of the operating system: memory, time, text encodings, and the machine
// and process that it runs in.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* ---- Memory ---- */

enum { PC_HUGE_PAGE_BYTES = 2 << 20 };

/** Memory in huge pages, which makes tables that are read at random far quicker, most of all in a virtual
 *  machine. `pages` is NULL, or from an earlier call that gave `old_bytes`. Returns NULL, with `pages`
 *  untouched, on failure and where the system has no such thing. */
void *pc_os_resize_pages(void *pages, size_t old_bytes, size_t bytes);
void pc_os_free_pages(void *pages, size_t bytes);

/* ---- Time ---- */

/** Since 1970. */
uint64_t pc_os_wall_ns(void);
/** From a clock that never jumps. */
uint64_t pc_os_monotonic_ns(void);
void pc_os_sleep(unsigned milliseconds);
/** Between seconds since 1970 and the calendar, in UTC. */
bool pc_os_to_calendar(int64_t seconds, struct tm *out);
int64_t pc_os_from_calendar(struct tm calendar);

/* ---- Text ---- */

/** Converts whole characters from the front of `*input` to UTF-8, as far as `room` allows, and moves `*input`
 *  and `*size` past them. It stops before a lone surrogate. Returns the number of bytes stored, or -1. */
ptrdiff_t pc_os_utf16_to_utf8(const uint8_t **input, size_t *size, bool big_endian, uint8_t *to, size_t room);
/** strerror() for any thread. The text lives in `storage`. */
const char *pc_os_error_text(int number, char storage[static 96]);
#define PC_ERRNO_TEXT(number) pc_os_error_text(number, (char[96]){0})

/* ---- This process and machine ---- */

uint64_t pc_os_process_id(void);
/** The owner of the files that this process creates. */
uint32_t pc_os_user_id(void);
/** The cores that this process may run on; at least 1. */
unsigned pc_os_core_count(void);
/** To be freed; NULL if it cannot be told. */
char *pc_os_working_folder(void);
/** Where temporary files go unless the user says otherwise. To be freed; NULL if there is no such place. */
char *pc_os_temporary_folder(void);
/** Stores a copy of an environment variable, to be freed; or NULL if it is empty or not set. False if memory
 * is short. */
bool pc_os_copy_variable(const char *name, char **out);

/* Elsewhere than on Linux, no path in a recording means a file of this machine. */
#ifdef __linux__
#define PC_OS_IS_LINUX true
#elif defined __EMSCRIPTEN__ // One module runs on any system.
bool pc_os_runs_on_linux(void);
#define PC_OS_IS_LINUX pc_os_runs_on_linux()
#else
#define PC_OS_IS_LINUX false
#endif

/** Whether this machine has that host name and kernel release. */
bool pc_os_is_host(const char *name, const char *release);
/** The ELF image that Linux maps into every process, or NULL. */
const void *pc_os_vdso(size_t *size_out);

/** Loads a shared library for good, or returns NULL. */
void *pc_os_load_library(const char *name);
/** Stores a function's address in the function pointer at `function_out`. */
bool pc_os_find_function(void *library, const char *name, void *function_out);
