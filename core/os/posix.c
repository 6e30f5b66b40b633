// core/os for Linux and other POSIX systems.
#define _GNU_SOURCE // For O_TMPFILE, mremap, timegm, sync_file_range and sched_getaffinity.

#include "core/os/file.h"
#include "core/os/system.h"
#include "core/os/thread.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#endif

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* ---- Files: looking ---- */

static bool describe(const struct stat *status, struct pc_os_status *out) {
    *out = (struct pc_os_status){.kind = S_ISREG(status->st_mode)   ? PC_OS_REGULAR
                                         : S_ISDIR(status->st_mode) ? PC_OS_FOLDER
                                         : S_ISLNK(status->st_mode) ? PC_OS_LINK
                                                                    : PC_OS_OTHER,
                                 .device = (uint64_t)status->st_dev,
                                 .inode = (uint64_t)status->st_ino,
                                 .size = (uint64_t)status->st_size,
                                 .modified_ns = nanoseconds(status->st_mtim),
                                 .changed_ns = nanoseconds(status->st_ctim),
                                 .mode = status->st_mode & 0777,
                                 .owner = status->st_uid,
                                 .group = status->st_gid,
                                 .links = (uint32_t)status->st_nlink};
    return true;
}

bool pc_os_status(const char *path, struct pc_os_status *out) {
    struct stat status;
    return stat(path, &status) == 0 && describe(&status, out);
}

bool pc_os_link_status(const char *path, struct pc_os_status *out) {
    struct stat status;
    return lstat(path, &status) == 0 && describe(&status, out);
}

bool pc_os_open_status(int fd, struct pc_os_status *out) {
    struct stat status;
    return fstat(fd, &status) == 0 && describe(&status, out);
}

bool pc_os_inode_generation(int fd, uint32_t *out) {
#ifdef __linux__
    // FS_IOC_GETVERSION of <linux/fs.h>. It is declared for a long, but file systems store an int.
    uint32_t generation[2] = {0};
    bool found =
        syscall(SYS_ioctl, fd, _IOR('v', 1, long), generation) == 0; // The type of a request varies by libc.
    *out = generation[0];
    return found;
#else
    (void)fd;
    *out = 0;
    errno = ENOTSUP;
    return false;
#endif
}

bool pc_os_has_exact_name(const char *path) {
#ifdef __APPLE__
    // realpath() spells each name as it is stored. If it differs in more than case, that was a link.
    char real[PATH_MAX];
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *stored = realpath(path, real) ? strrchr(real, '/') + 1 : name;
    return strcmp(name, stored) == 0 || strcasecmp(name, stored) != 0;
#else
    (void)path;
    return true;
#endif
}

bool pc_os_real_path(const char *path, char out[static PC_OS_PATH_BYTES]) {
    _Static_assert(PATH_MAX <= PC_OS_PATH_BYTES, "realpath() fills up to PATH_MAX bytes");
    return realpath(path, out) != NULL;
}

/** `name` is the last part of `path`. */
static int descriptor_named(const char *path, const char *name) {
    char folder[PC_OS_PATH_BYTES], real[PC_OS_PATH_BYTES], ours[PC_OS_PATH_BYTES];
    size_t digits = strspn(name, "0123456789");
    if (digits == 0 || digits > 9 || name[digits])
        return PC_OS_NO_DESCRIPTOR;
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (!realpath(folder, real) || (strcmp(real, "/dev/fd") != 0 && fnmatch("/proc/[0-9]*/fd", real, 0) != 0))
        return PC_OS_NO_DESCRIPTOR;
    bool is_ours =
        strcmp(real, "/dev/fd") == 0 ||
        (realpath("/proc/self", ours) && strncmp(real, ours, strlen(ours)) == 0 && real[strlen(ours)] == '/');
    return is_ours ? (int)strtol(name, NULL, 10) : PC_OS_FOREIGN_DESCRIPTOR;
}

/** Makes `text` the end of `path`, from `at` on. */
static bool set_end(char path[static PC_OS_PATH_BYTES], size_t at, const char *text, size_t length) {
    errno = ENAMETOOLONG;
    if (at + length >= PC_OS_PATH_BYTES)
        return false;
    memcpy(path + at, text, length);
    path[at + length] = '\0';
    return true;
}

bool pc_os_follow_links(const char *path, char out[static PC_OS_PATH_BYTES], int *descriptor_out) {
    enum { MOST_LINKS = 40 }; // As Linux has it.
    if (!set_end(out, 0, path, strlen(path)))
        return false;
    for (int links = 0; links < MOST_LINKS; links++) {
        const char *slash = strrchr(out, '/'), *name = slash ? slash + 1 : out;
        *descriptor_out = descriptor_named(out, name);
        char target[PC_OS_PATH_BYTES];
        ssize_t length = *descriptor_out == PC_OS_NO_DESCRIPTOR ? readlink(out, target, sizeof target) : 0;
        if (length <= 0)
            return true;
        if (!set_end(out, *target == '/' ? 0 : (size_t)(name - out), target, (size_t)length))
            return false;
    }
    errno = ELOOP;
    return false;
}

bool pc_os_may_write(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_mode & 0222 &&
           faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
}

#ifdef __linux__
#define ACCESS_LIST "system.posix_acl_access"
enum { ACCESS_LIST_BYTES = 4096 };

/** The layout is that of linux/posix_acl_xattr.h: a version, then little-endian entries of a 16-bit tag,
 *  16 bits of permissions and an id. `size` is what getxattr() returned. */
static bool bars_reading(const uint8_t *list, ssize_t size) {
    enum { VERSION_BYTES = 4, ENTRY_BYTES = 8, USER = 2, OWNING_GROUP = 4, GROUP = 8, READ = 4 };
    for (ssize_t at = VERSION_BYTES; at + ENTRY_BYTES <= size; at += ENTRY_BYTES)
        if (list[at] & (USER | OWNING_GROUP | GROUP) && !(list[at + 2] & READ))
            return true;
    return size < 0 && errno == ERANGE;
}

bool pc_os_access_list_bars_reading(const char *path) {
    uint8_t list[ACCESS_LIST_BYTES] = {0};
    return bars_reading(list, getxattr(path, ACCESS_LIST, list, sizeof list));
}

bool pc_os_open_access_list_bars_reading(int fd) {
    uint8_t list[ACCESS_LIST_BYTES] = {0};
    return bars_reading(list, fgetxattr(fd, ACCESS_LIST, list, sizeof list));
}
#else
bool pc_os_access_list_bars_reading(const char *path) {
    (void)path;
    return false;
}

bool pc_os_open_access_list_bars_reading(int fd) {
    (void)fd;
    return false;
}
#endif

bool pc_os_list(const char *path, bool (*visit)(void *user, const char *name), void *user) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    int cause = 0;
    for (bool go_on = true; go_on;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        cause = errno;
        go_on = entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                          visit(user, entry->d_name));
    }
    closedir(folder);
    errno = cause;
    return cause == 0;
}

/* ---- Files: opening ---- */

int pc_os_open_to_read(const char *path) {
    return open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

int pc_os_open_to_append(const char *path) {
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
}

int pc_os_open_to_overwrite(const char *path, unsigned mode) {
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, mode);
}

int pc_os_open_log(const char *path, unsigned mode) {
    return open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC | O_NOCTTY, mode);
}

int pc_os_lock_folder(const char *path, struct pc_os_status *status_out) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 || (pc_os_try_lock(fd) && pc_os_open_status(fd, status_out)))
        return fd;
    close(fd);
    errno = EBUSY;
    return -1;
}

int pc_os_create(const char *path, unsigned mode) {
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

int pc_os_create_scratch(const char *folder) {
    char path[PC_OS_PATH_BYTES];
    if ((size_t)snprintf(path, sizeof path, "%s/perfconv-XXXXXX", folder) >= sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

int pc_os_create_unnamed(const char *folder, unsigned mode) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) // Naming it later goes through /proc.
        return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#endif
    (void)folder, (void)mode;
    errno = ENOTSUP;
    return -1;
}

bool pc_os_name_file(int fd, const char *path) {
    char handle[32];
    (void)snprintf(handle, sizeof handle, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

bool pc_os_close(int fd) {
    return close(fd) == 0;
}

/* ---- Files: reading and writing ---- */

ptrdiff_t pc_os_read(int fd, void *data, size_t size) {
    return read(fd, data, size);
}

ptrdiff_t pc_os_read_at(int fd, uint64_t offset, void *data, size_t size) {
    return pread(fd, data, size, (off_t)offset);
}

ptrdiff_t pc_os_write(int fd, const void *data, size_t size) {
    return write(fd, data, size);
}

ptrdiff_t pc_os_write_at(int fd, uint64_t offset, const void *data, size_t size) {
    return pwrite(fd, data, size, (off_t)offset);
}

bool pc_os_position(int fd, uint64_t *out) {
    off_t position = lseek(fd, 0, SEEK_CUR);
    *out = (uint64_t)position;
    return position >= 0;
}

bool pc_os_wait_until_ready(int fd, bool writing, unsigned timeout_ms) {
    struct pollfd wanted = {.fd = fd, .events = writing ? POLLOUT : POLLIN};
    int ready = poll(&wanted, 1, (int)timeout_ms);
    return ready > 0 || (ready < 0 && errno != EINTR); // After an error, the read or write will tell of it.
}

void pc_os_start_sync(int fd) {
#ifdef SYNC_FILE_RANGE_WRITE
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
#else
    (void)fd;
#endif
}

bool pc_os_sync(int fd) {
    return fsync(fd) == 0 || errno == EINVAL; // That is the answer of a file system with nothing to sync.
}

bool pc_os_sync_file_system(int fd) {
#ifdef __linux__
    return syncfs(fd) == 0;
#else
    (void)fd;
    errno = ENOTSUP;
    return false;
#endif
}

bool pc_os_try_lock(int fd) {
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* ---- Files: changing ---- */

bool pc_os_set_mode(int fd, unsigned mode) {
    return fchmod(fd, (mode_t)mode) == 0;
}

bool pc_os_set_group(int fd, uint32_t group) {
    return fchown(fd, (uid_t)-1, (gid_t)group) == 0;
}

bool pc_os_make_folder(const char *path, unsigned mode) {
    return mkdir(path, (mode_t)mode) == 0;
}

bool pc_os_rename(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool pc_os_remove(const char *path) {
    return remove(path) == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    (void)remove(path);
    return 0;
}

void pc_os_remove_tree(const char *path) {
    enum { MOST_OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* ---- Threads ---- */

_Static_assert(sizeof(pthread_t) <= sizeof(struct pc_os_thread), "a thread has to fit");
_Static_assert(sizeof(pthread_mutex_t) <= sizeof(struct pc_os_mutex), "a mutex has to fit");
_Static_assert(sizeof(pthread_cond_t) <= sizeof(struct pc_os_condition), "a condition has to fit");

#define AS(type, wrapper) ((type *)(void *)(wrapper)->opaque)

bool pc_os_thread_start(struct pc_os_thread *thread, void *(*run)(void *), void *argument) {
    enum { STACK_BYTES = 8 << 20 }; // macOS and musl would give too little for demangling.
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before; // A new thread inherits the mask.
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(AS(pthread_t, thread), &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void pc_os_thread_join(struct pc_os_thread *thread) {
    pthread_join(*AS(pthread_t, thread), NULL);
}

void pc_os_mutex_init(struct pc_os_mutex *mutex) {
    pthread_mutex_init(AS(pthread_mutex_t, mutex), NULL);
}

void pc_os_mutex_deinit(struct pc_os_mutex *mutex) {
    pthread_mutex_destroy(AS(pthread_mutex_t, mutex));
}

/** Most locks are held for less time than it takes to go to sleep. */
void pc_os_lock(struct pc_os_mutex *mutex) {
    enum { TRIES = 100, STEPS_BETWEEN_TRIES = 64 };
    for (int i = 0; i < TRIES; i++) {
        if (pthread_mutex_trylock(AS(pthread_mutex_t, mutex)) == 0)
            return;
        for (volatile int step = 0; step < STEPS_BETWEEN_TRIES; step++) {
        }
    }
    pthread_mutex_lock(AS(pthread_mutex_t, mutex));
}

void pc_os_unlock(struct pc_os_mutex *mutex) {
    pthread_mutex_unlock(AS(pthread_mutex_t, mutex));
}

void pc_os_condition_init(struct pc_os_condition *condition) {
    pthread_cond_init(AS(pthread_cond_t, condition), NULL);
}

void pc_os_condition_deinit(struct pc_os_condition *condition) {
    pthread_cond_destroy(AS(pthread_cond_t, condition));
}

void pc_os_wait(struct pc_os_condition *condition, struct pc_os_mutex *mutex) {
    pthread_cond_wait(AS(pthread_cond_t, condition), AS(pthread_mutex_t, mutex));
}

void pc_os_wake_one(struct pc_os_condition *condition) {
    pthread_cond_signal(AS(pthread_cond_t, condition));
}

void pc_os_wake_all(struct pc_os_condition *condition) {
    pthread_cond_broadcast(AS(pthread_cond_t, condition));
}

/* ---- Memory ---- */

#if defined(MADV_HUGEPAGE) && defined(MREMAP_MAYMOVE)
static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

void *pc_os_resize_pages(void *pages, size_t old_bytes, size_t bytes) {
    // Linux aligns a mapping only if its size is a multiple of a huge page. What is over is then given back,
    // or touching the last byte would cost a whole one.
    size_t aligned = round_up(bytes, PC_HUGE_PAGE_BYTES);
    size_t kept = round_up(bytes, (size_t)sysconf(_SC_PAGESIZE));
    char *moved = pages ? mremap(pages, old_bytes, aligned, MREMAP_MAYMOVE)
                        : mmap(NULL, aligned, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (moved == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        return NULL;
    if (kept < aligned)
        munmap(moved + kept, aligned - kept);
    if (!pages)
        madvise(moved, kept, MADV_HUGEPAGE);
    return moved;
}
#else
void *pc_os_resize_pages(void *pages, size_t old_bytes, size_t bytes) {
    (void)pages, (void)old_bytes, (void)bytes;
    return NULL;
}
#endif

void pc_os_free_pages(void *pages, size_t bytes) {
    munmap(pages, bytes);
}

/* ---- Time ---- */

static uint64_t read_clock(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return nanoseconds(now);
}

uint64_t pc_os_wall_ns(void) {
    return read_clock(CLOCK_REALTIME);
}

uint64_t pc_os_monotonic_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}

void pc_os_sleep(unsigned milliseconds) {
    poll(NULL, 0, (int)milliseconds);
}

bool pc_os_to_calendar(int64_t seconds, struct tm *out) {
    time_t time = (time_t)seconds;
    return time == seconds && gmtime_r(&time, out);
}

int64_t pc_os_from_calendar(struct tm calendar) {
    return timegm(&calendar);
}

/* ---- Text ---- */

const char *pc_os_error_text(int number, char storage[static 96]) {
#ifdef __GLIBC__
    return strerror_r(number, storage, 96);
#elif defined \
    __linux__ // A library that was built with musl may be linked with glibc, whose strerror_r() differs.
    (void)snprintf(storage, 96, "%s", strerror(number));
    return storage;
#else
    return strerror_r(number, storage, 96) == 0 ? storage : "unknown error";
#endif
}

/* ---- This process and machine ---- */

uint64_t pc_os_process_id(void) {
    return (uint64_t)getpid();
}

uint32_t pc_os_user_id(void) {
    return geteuid();
}

unsigned pc_os_core_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

char *pc_os_working_folder(void) {
    return getcwd(NULL, 0);
}

char *pc_os_temporary_folder(void) {
    // The shell of an Android or OpenHarmony device has only the second, and a bare container has neither.
    static const char *const folders[] = {"/tmp", "/data/local/tmp", "."};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (access(folders[i], W_OK | X_OK) == 0)
            return strdup(folders[i]);
    return NULL;
}

bool pc_os_copy_variable(const char *name, char **out) {
    const char *value = getenv(name);
    *out = value && *value ? strdup(value) : NULL;
    return *out || !value || !*value;
}

bool pc_os_is_host(const char *name, const char *release) {
    struct utsname host;
    return uname(&host) == 0 && strcmp(name, host.nodename) == 0 && strcmp(release, host.release) == 0;
}

const void *pc_os_vdso(size_t *size_out) {
#ifdef __linux__
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    *size_out = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    return header;
#else
    *size_out = 0;
    return NULL;
#endif
}

void *pc_os_load_library(const char *name) {
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

bool pc_os_find_function(void *library, const char *name, void *function_out) {
    void *address = dlsym(library, name);
    memcpy(function_out, &address, sizeof address); // ISO C has no cast from that to a function pointer.
    return address != NULL;
}
