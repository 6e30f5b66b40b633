#ifdef __linux__
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for O_TMPFILE
#endif

#include "core/base/platform.h"

#include <fcntl.h>
#include <stdio.h>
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
