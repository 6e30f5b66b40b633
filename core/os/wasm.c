// core/os for WebAssembly, on the JavaScript functions of wasm_host.h. There is one thread.
#define _GNU_SOURCE // For timegm.

#include "core/os/file.h"
#include "core/os/system.h"
#include "core/os/thread.h"
#include "core/os/wasm_host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool succeeded(int result) {
    return pc_wasm_result(result) >= 0;
}

static bool unsupported(void) {
    errno = ENOTSUP;
    return false;
}

typedef int question(const char *about, char *out, size_t room);

static bool ask_for_path(question *ask, const char *about, char out[static PC_OS_PATH_BYTES]) {
    const int size = pc_wasm_result(ask(about, out, PC_OS_PATH_BYTES - 1));
    if (size >= PC_OS_PATH_BYTES)
        errno = ENAMETOOLONG;
    if (size < 0 || size >= PC_OS_PATH_BYTES)
        return false;
    out[size] = '\0';
    return true;
}

/** An answer of any length, with a zero byte after it. To be freed. */
static char *ask_for_text(question *ask, const char *about) {
    for (size_t room = PC_OS_PATH_BYTES;;) {
        char *text = calloc(room + 1, 1);
        const int size = pc_wasm_result(text ? ask(about, text, room) : -ENOMEM);
        if (size >= 0 && (size_t)size <= room)
            return text;
        free(text);
        if (size < 0)
            return NULL;
        room = (size_t)size;
    }
}

static bool fact_is(const char *name, const char *expected) {
    char fact[PC_OS_PATH_BYTES];
    const int cause = errno;
    const bool is_equal = ask_for_path(pc_wasm_fact, name, fact) && strcmp(fact, expected) == 0;
    errno = cause;
    return is_equal;
}

static uint64_t numeric_fact(const char *name) {
    char fact[PC_OS_PATH_BYTES];
    return ask_for_path(pc_wasm_fact, name, fact) ? strtoull(fact, NULL, 10) : 0;
}

#ifdef __EMSCRIPTEN__
bool pc_os_runs_on_linux(void) {
    return fact_is("platform", "linux");
}

bool pc_os_runs_on_windows(void) {
    static int answer = -1; // It is asked for each character of a path.
    if (answer < 0)
        answer = fact_is("platform", "win32");
    return answer;
}
#endif

/* ---- Files: looking ---- */

static bool describe(const struct pc_wasm_status *status, struct pc_os_status *out) {
    const uint64_t kind = status->mode & PC_WASM_KIND_BITS;
    *out = (struct pc_os_status){.kind = kind == PC_WASM_REGULAR  ? PC_OS_REGULAR
                                         : kind == PC_WASM_FOLDER ? PC_OS_FOLDER
                                         : kind == PC_WASM_LINK   ? PC_OS_LINK
                                                                  : PC_OS_OTHER,
                                 .device = status->device,
                                 .inode = status->inode,
                                 .size = status->size,
                                 .modified_ns = status->modified_ns,
                                 .changed_ns = status->changed_ns,
                                 .mode = status->mode & 0777,
                                 .owner = (uint32_t)status->owner,
                                 .group = (uint32_t)status->group,
                                 .links = (uint32_t)status->links};
    return true;
}

bool pc_os_status(const char *path, struct pc_os_status *out) {
    struct pc_wasm_status status;
    return succeeded(pc_wasm_status(path, true, &status)) && describe(&status, out);
}

bool pc_os_link_status(const char *path, struct pc_os_status *out) {
    struct pc_wasm_status status;
    return succeeded(pc_wasm_status(path, false, &status)) && describe(&status, out);
}

bool pc_os_open_status(int fd, struct pc_os_status *out) {
    struct pc_wasm_status status;
    return succeeded(pc_wasm_open_status(fd, &status)) && describe(&status, out);
}

bool pc_os_inode_generation(int fd, uint32_t *out) {
    (void)fd;
    *out = 0;
    return unsupported();
}

bool pc_os_has_exact_name(const char *path) {
    return pc_wasm_has_exact_name(path) != 0;
}

bool pc_os_real_path(const char *path, char out[static PC_OS_PATH_BYTES]) {
    return ask_for_path(pc_wasm_real_path, path, out);
}

bool pc_os_follow_links(const char *path, char out[static PC_OS_PATH_BYTES], int *descriptor_out) {
    if (!ask_for_path(pc_wasm_follow_links, path, out))
        return false;
    const int fd = pc_wasm_descriptor_named(out);
    *descriptor_out = fd >= 0 ? fd : fd == -EPERM ? PC_OS_FOREIGN_DESCRIPTOR : PC_OS_NO_DESCRIPTOR;
    return true;
}

bool pc_os_may_write(const char *path) {
    struct pc_os_status status;
    return pc_os_status(path, &status) && status.mode & 0222 && succeeded(pc_wasm_check_writable(path));
}

// Node cannot read extended attributes.
bool pc_os_access_list_bars_reading(const char *path) {
    (void)path;
    return false;
}

bool pc_os_open_access_list_bars_reading(int fd) {
    (void)fd;
    return false;
}

bool pc_os_list(const char *path, bool (*visit)(void *user, const char *name), void *user) {
    char *names = ask_for_text(pc_wasm_list, path);
    if (!names)
        return false;
    for (const char *name = names; *name && visit(user, name);)
        name += strlen(name) + 1;
    free(names);
    return true;
}

/* ---- Files: opening ---- */

static int open_with(const char *path, const char *flags, unsigned mode) {
    return pc_wasm_result(pc_wasm_open(path, flags, mode));
}

int pc_os_open_to_read(const char *path) {
    return open_with(path, "O_RDONLY O_NOCTTY O_NONBLOCK", 0);
}

int pc_os_open_to_append(const char *path) {
    return open_with(path, "O_WRONLY O_APPEND O_NOCTTY", 0);
}

int pc_os_open_to_overwrite(const char *path, unsigned mode) {
    return open_with(path, "O_WRONLY O_CREAT O_TRUNC O_NOCTTY", mode);
}

int pc_os_open_log(const char *path, unsigned mode) {
    return open_with(path, "O_RDWR O_CREAT O_APPEND O_NOFOLLOW O_NOCTTY", mode);
}

int pc_os_lock_folder(const char *path, struct pc_os_status *status_out) {
    const int fd = open_with(path, "O_RDONLY O_DIRECTORY O_NOFOLLOW", 0);
    if (fd < 0 || (succeeded(pc_wasm_lock(fd)) && pc_os_open_status(fd, status_out)))
        return fd;
    pc_wasm_close(fd);
    return -1;
}

int pc_os_create(const char *path, unsigned mode) {
    return open_with(path, "O_RDWR O_CREAT O_EXCL", mode);
}

int pc_os_create_scratch(const char *folder) {
    return pc_wasm_result(pc_wasm_open_scratch(folder));
}

int pc_os_create_unnamed(const char *folder, unsigned mode) {
    (void)folder, (void)mode;
    return pc_wasm_result(-ENOTSUP);
}

bool pc_os_name_file(int fd, const char *path) {
    (void)fd, (void)path;
    return unsupported();
}

bool pc_os_close(int fd) {
    return succeeded(pc_wasm_close(fd));
}

/* ---- Files: reading and writing ---- */

/** The result has to fit an int. */
static size_t portion(size_t size) {
    enum { MOST_BYTES = 1 << 30 };
    return size < MOST_BYTES ? size : MOST_BYTES;
}

ptrdiff_t pc_os_read(int fd, void *data, size_t size) {
    return pc_wasm_result(pc_wasm_read(fd, -1, data, portion(size)));
}

ptrdiff_t pc_os_read_at(int fd, uint64_t offset, void *data, size_t size) {
    return pc_wasm_result(pc_wasm_read(fd, (double)offset, data, portion(size)));
}

ptrdiff_t pc_os_write(int fd, const void *data, size_t size) {
    return pc_wasm_result(pc_wasm_write(fd, -1, data, portion(size)));
}

ptrdiff_t pc_os_write_at(int fd, uint64_t offset, const void *data, size_t size) {
    return pc_wasm_result(pc_wasm_write(fd, (double)offset, data, portion(size)));
}

bool pc_os_position(int fd, uint64_t *out) {
    const double position = pc_wasm_position(fd);
    *out = position < 0 ? 0 : (uint64_t)position;
    return position >= 0 || succeeded((int)position);
}

// The host has no poll(), so it is its reads and writes that wait.
bool pc_os_wait_until_ready(int fd, bool writing, unsigned timeout_ms) {
    (void)fd, (void)writing, (void)timeout_ms;
    return true;
}

void pc_os_start_sync(int fd) {
    (void)fd;
}

bool pc_os_sync(int fd) {
    return succeeded(pc_wasm_sync(fd)) || errno == EINVAL;
}

bool pc_os_sync_file_system(int fd) {
    (void)fd;
    return unsupported();
}

bool pc_os_try_lock(int fd) {
    return succeeded(pc_wasm_lock(fd)) || errno != EBUSY;
}

/* ---- Files: changing ---- */

bool pc_os_set_mode(int fd, unsigned mode) {
    return succeeded(pc_wasm_set_mode(fd, mode));
}

bool pc_os_set_group(int fd, uint32_t group) {
    return succeeded(pc_wasm_set_group(fd, group));
}

bool pc_os_make_folder(const char *path, unsigned mode) {
    return succeeded(pc_wasm_make_folder(path, mode));
}

bool pc_os_rename(const char *from, const char *to) {
    return succeeded(pc_wasm_rename(from, to));
}

bool pc_os_remove(const char *path) {
    return succeeded(pc_wasm_remove(path, false));
}

void pc_os_remove_tree(const char *path) {
    pc_wasm_remove(path, true);
}

/* ---- Threads. None starts, so the pool runs each task on the caller's, and nobody ever waits. ---- */

bool pc_os_thread_start(struct pc_os_thread *thread, void *(*run)(void *), void *argument) {
    (void)thread, (void)run, (void)argument;
    return unsupported();
}

#define NOTHING_TO_DO(name, object) \
    void name(struct pc_os_##object *(object)) { \
        (void)(object); \
    }
NOTHING_TO_DO(pc_os_thread_join, thread)
NOTHING_TO_DO(pc_os_mutex_init, mutex)
NOTHING_TO_DO(pc_os_mutex_deinit, mutex)
NOTHING_TO_DO(pc_os_lock, mutex)
NOTHING_TO_DO(pc_os_unlock, mutex)
NOTHING_TO_DO(pc_os_condition_init, condition)
NOTHING_TO_DO(pc_os_condition_deinit, condition)
NOTHING_TO_DO(pc_os_wake_one, condition)
NOTHING_TO_DO(pc_os_wake_all, condition)

void pc_os_wait(struct pc_os_condition *condition, struct pc_os_mutex *mutex) {
    (void)condition, (void)mutex;
}

/* ---- Memory ---- */

void *pc_os_resize_pages(void *pages, size_t old_bytes, size_t bytes) {
    (void)pages, (void)old_bytes, (void)bytes;
    return NULL;
}

void pc_os_free_pages(void *pages, size_t bytes) {
    (void)pages, (void)bytes;
}

/* ---- Time ---- */

uint64_t pc_os_wall_ns(void) {
    return pc_wasm_clock_ns(false);
}

uint64_t pc_os_monotonic_ns(void) {
    return pc_wasm_clock_ns(true);
}

void pc_os_sleep(unsigned milliseconds) {
    pc_wasm_sleep(milliseconds);
}

bool pc_os_to_calendar(int64_t seconds, struct tm *out) {
    return gmtime_r(&(time_t){seconds}, out) != NULL;
}

int64_t pc_os_from_calendar(struct tm calendar) {
    return timegm(&calendar);
}

/* ---- Text ---- */

const char *pc_os_error_text(int number, char storage[static 96]) {
    (void)snprintf(storage, 96, "%s", strerror(number));
    return storage;
}

/* ---- This process and machine ---- */

uint64_t pc_os_process_id(void) {
    return numeric_fact("processId");
}

uint32_t pc_os_user_id(void) {
    return (uint32_t)numeric_fact("userId");
}

unsigned pc_os_core_count(void) {
    return 1;
}

char *pc_os_working_folder(void) {
    return ask_for_text(pc_wasm_fact, "workingFolder");
}

char *pc_os_temporary_folder(void) {
    return ask_for_text(pc_wasm_fact, "temporaryFolder");
}

bool pc_os_copy_variable(const char *name, char **out) {
    *out = ask_for_text(pc_wasm_variable, name);
    return *out || errno != ENOMEM;
}

bool pc_os_is_host(const char *name, const char *release) {
    return fact_is("hostName", name) && fact_is("kernelRelease", release);
}

const void *pc_os_vdso(size_t *size_out) {
    static uint8_t image[64 << 10];
    const int size = pc_wasm_vdso(image, sizeof image);
    *size_out = size > 0 && (size_t)size <= sizeof image ? (size_t)size : 0;
    return *size_out ? image : NULL;
}

void *pc_os_load_library(const char *name) {
    (void)name;
    return NULL;
}

bool pc_os_find_function(void *library, const char *name, void *function_out) {
    (void)library, (void)name, (void)function_out;
    return false;
}
