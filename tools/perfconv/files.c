#include "files.h"

#include "signals.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool pc_cli_is_standard(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

static bool examine(const char *path, int fd, struct stat *out) {
    return (pc_cli_is_standard(path) ? fstat(fd, out) : stat(path, out)) == 0;
}

bool pc_cli_same_node(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/** A path to free. */
static char *beside(const char *path, const char *name) {
    return pc_cli_format("%.*s%s", (int)(last_part(path) - path), path, name);
}

static bool examine_parent(const char *path, struct stat *out) {
    char *parent = beside(path, ".");
    bool found = stat(parent, out) == 0;
    free(parent);
    return found;
}

bool pc_cli_same_file(const char *a, int a_fd, const char *b, int b_fd) {
    struct stat first;
    struct stat second;
    if (examine(a, a_fd, &first) && examine(b, b_fd, &second))
        return S_ISREG(first.st_mode) && pc_cli_same_node(&first, &second);
    return !pc_cli_is_standard(a) && !pc_cli_is_standard(b) && strcmp(last_part(a), last_part(b)) == 0 &&
           examine_parent(a, &first) && examine_parent(b, &second) && pc_cli_same_node(&first, &second);
}

/** perf's directory recordings consist of "data" and "data.N". */
static bool is_part_of(const char *path, const char *folder) {
    struct stat parent;
    struct stat input;
    return strncmp(last_part(path), "data", 4) == 0 && examine_parent(path, &parent) &&
           stat(folder, &input) == 0 && pc_cli_same_node(&parent, &input);
}

bool pc_cli_is_input(const struct pc_cli_settings *settings, const char *path) {
    for (size_t i = 0; i < settings->input_count; i++) {
        const char *input = settings->inputs[i];
        if (pc_cli_same_file(path, STDOUT_FILENO, input, STDIN_FILENO) || is_part_of(path, input))
            return true;
    }
    return false;
}

bool pc_cli_write_all(int fd, const void *data, size_t size) {
    for (const char *at = data; size;) {
        ssize_t written = write(fd, at, size);
        if (written < 0 && (errno != EINTR || pc_cli_interrupted()))
            return false;
        if (written > 0) {
            at += written;
            size -= (size_t)written;
        }
    }
    return true;
}

static bool write_file(const char *path, int flags, const void *data, size_t size) {
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (fd < 0)
        return false;
    bool written = pc_cli_write_all(fd, data, size);
    return close(fd) == 0 && written;
}

bool pc_cli_write_in_place(const char *path, const void *data, size_t size) {
    return write_file(path, O_TRUNC, data, size);
}

static bool is_special(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool pc_cli_may_write_whole(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    char *parent = beside(path, ".");
    bool may = is_special(path) || access(parent, W_OK) == 0;
    free(parent);
    return may;
}

bool pc_cli_write_whole(const char *path, const void *data, size_t size) {
    if (is_special(path))
        return pc_cli_write_in_place(path, data, size);
    char name[32];
    snprintf(name, sizeof name, ".perfconv-%ld", (long)getpid());
    char *temporary = beside(path, name);
    bool written = write_file(temporary, O_EXCL, data, size) && rename(temporary, path) == 0;
    int cause = errno;
    if (!written)
        unlink(temporary);
    free(temporary);
    errno = cause;
    return written;
}

bool pc_cli_make_parents(const char *path) {
    struct stat status;
    if (examine_parent(path, &status))
        return true;
    char *partial = pc_cli_format("%s", path);
    int cause = 0;
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST && !cause)
            cause = errno;
        *slash = '/';
    }
    free(partial);
    bool made = examine_parent(path, &status);
    errno = cause ? cause : errno;
    return made;
}
