#include "batch_inputs.h"

#include "files.h"
#include "signals.h"
#include "text.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct walk {
    const struct pc_cli_settings *settings;
    pc_cli_input_visitor *visit;
    void *user;
    struct stat output;
    bool output_is_here;
    bool stopped;
};

static void offer(struct walk *walk, const char *path, const char *problem) {
    walk->stopped = !walk->visit(walk->user, path, problem) || pc_cli_interrupted();
}

static bool holds(const char *folder, const char *name) {
    char *path = pc_cli_format("%s/%s", folder, name);
    struct stat status;
    bool found = stat(path, &status) == 0;
    free(path);
    return found;
}

/** What `perf record --threads` or `--kcore` writes. */
static bool is_directory_recording(const char *folder) {
    return holds(folder, "data") && (holds(folder, "data.0") || holds(folder, "kcore_dir"));
}

/** Of a folder that was found, not named: links could lead in circles, and X.symfs is a part of X. */
static bool is_passed_over(const struct walk *walk, const char *folder, const struct stat *status) {
    const char *dot = strrchr(folder, '.');
    struct stat link;
    return pc_cli_same_node(status, &walk->output) || (dot && strcmp(dot, ".symfs") == 0) ||
           (lstat(folder, &link) == 0 && S_ISLNK(link.st_mode));
}

static void visit_path(struct walk *walk, const char *path, bool named);

/** The longest path that the system takes bounds the recursion. */
static void visit_folder(struct walk *walk, const char *folder) {
    DIR *listing = opendir(folder);
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    while (listing && !walk->stopped) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry)
            break;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            char *path = pc_cli_format("%s%s%s", folder, separator, entry->d_name);
            visit_path(walk, path, false);
            free(path);
        }
    }
    if (errno && !walk->stopped)
        offer(walk, folder, strerror(errno));
    if (listing)
        closedir(listing);
}

static void visit_path(struct walk *walk, const char *path, bool named) {
    struct stat status;
    if (stat(path, &status) != 0)
        offer(walk, path, strerror(errno));
    else if (S_ISREG(status.st_mode) || (S_ISDIR(status.st_mode) && is_directory_recording(path)))
        offer(walk, path, NULL);
    else if (!S_ISDIR(status.st_mode))
        offer(walk, path, "not a regular file"); // A FIFO could keep a worker waiting past any timeout.
    else if (named && (pc_cli_same_node(&status, &walk->output) || (walk->output_is_here && *path != '/')))
        offer(walk, path, "outputs would land among this folder's inputs; give -o another folder");
    else if (named || !is_passed_over(walk, path, &status))
        visit_folder(walk, path);
}

static void visit_listed(struct walk *walk) {
    char end = walk->settings->null_separated ? '\0' : '\n';
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; !walk->stopped && (length = getdelim(&line, &capacity, end, stdin)) > 0;) {
        if (line[length - 1] == end)
            line[--length] = '\0';
        if (end && length && line[length - 1] == '\r')
            line[--length] = '\0';
        if (length && !pc_cli_interrupted())
            visit_path(walk, line, true);
    }
    if (ferror(stdin) && !walk->stopped && !pc_cli_interrupted())
        offer(walk, "-", strerror(errno));
    free(line);
}

void pc_cli_visit_inputs(const struct pc_cli_settings *settings, pc_cli_input_visitor *visit, void *user) {
    struct walk walk = {.settings = settings, .visit = visit, .user = user};
    struct stat here;
    walk.output_is_here = stat(settings->output, &walk.output) == 0 && stat(".", &here) == 0 &&
                          pc_cli_same_node(&here, &walk.output);
    for (size_t i = 0; i < settings->input_count && !walk.stopped; i++) {
        if (pc_cli_is_standard(settings->inputs[i]))
            visit_listed(&walk);
        else
            visit_path(&walk, settings->inputs[i], true);
    }
}

static bool count_one(void *count, const char *path, const char *problem) {
    (void)path;
    (void)problem;
    ++*(uint64_t *)count;
    return true;
}

uint64_t pc_cli_count_inputs(const struct pc_cli_settings *settings) {
    for (size_t i = 0; i < settings->input_count; i++) {
        if (pc_cli_is_standard(settings->inputs[i]))
            return 0;
    }
    uint64_t count = 0;
    pc_cli_visit_inputs(settings, count_one, &count);
    return count;
}
