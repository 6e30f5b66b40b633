#ifdef __linux__
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for O_TMPFILE and
                    // mremap
#endif

#include "core/base/platform.h"

#include "core/base/sanitizer.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int pc_platform_open_unnamed(const char *directory, unsigned mode) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) // Or it could never be named.
        return open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#endif
    (void)directory;
    (void)mode;
    return -1;
}

bool pc_platform_name_file(int fd, const char *path) {
    char handle[32];
    (void)snprintf(handle, sizeof handle, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static inline size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

void *pc_platform_resize_pages(void *pages, size_t old_bytes, size_t bytes) {
#if defined(MADV_HUGEPAGE) && defined(MREMAP_MAYMOVE) && !defined(PC_SANITIZED)
    // Linux aligns a mapping only if its size is a multiple of a huge page. What is over is then given back,
    // or touching the last byte would cost a whole one.
    size_t aligned = round_up(bytes, PC_HUGE_PAGE_BYTES),
           kept = round_up(bytes, (size_t)sysconf(_SC_PAGESIZE));
    char *moved = pages ? mremap(pages, old_bytes, aligned, MREMAP_MAYMOVE)
                        : mmap(NULL, aligned, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (moved == MAP_FAILED) // NOLINT(performance-no-int-to-ptr)
        return NULL;
    if (kept < aligned)
        munmap(moved + kept, aligned - kept);
    if (!pages)
        madvise(moved, kept, MADV_HUGEPAGE);
    return moved;
#else
    (void)pages, (void)old_bytes, (void)bytes, (void)round_up;
    return NULL;
#endif
}

void pc_platform_free_pages(void *pages, size_t bytes) {
    munmap(pages, bytes);
}
