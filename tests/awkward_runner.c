// Runs conversions for tests/awkward.py, in such a way that Cachegrind gives the instructions of each.
//
// Valgrind takes about a second to start a program and translate its code, so one process serves many
// conversions. Cachegrind writes a count whenever a process exits, and a child starts with its parent's count
// and translations. So a conversion costs the count of a child that does it, minus that of one that does
// nothing.
//
// A request is five lines: "rehearse" or "count", the input, the symfs, the output's format, and a tagroot or
// nothing. A rehearsal runs in this process, so that its code is translated once for all later children, and
// has no answer. The answer to "count" is a line with the pids of the idle child and of the converting one.
#include <perfconv/perfconv.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct request {
    char action[16], input[4096], symfs[4096], to[64], tagroot[64];
};

static bool read_line(char *line, int capacity) {
    if (!fgets(line, capacity, stdin))
        return false;
    line[strcspn(line, "\n")] = '\0';
    return true;
}

static bool read_request(struct request *out) {
    return read_line(out->action, sizeof out->action) && read_line(out->input, sizeof out->input) &&
           read_line(out->symfs, sizeof out->symfs) && read_line(out->to, sizeof out->to) &&
           read_line(out->tagroot, sizeof out->tagroot);
}

static bool discard(void *user, const void *data, size_t size) {
    (void)user;
    (void)data;
    (void)size;
    return true;
}

static bool convert(const struct request *request) {
    const char *const tagroots[] = {request->tagroot, NULL};
    struct pc_options options = PC_OPTIONS_INIT;
    options.to = request->to;
    options.symfs = request->symfs;
    options.tagroots = *request->tagroot ? tagroots : NULL;
    struct pc_input *input = pc_input_from_path(request->input);
    struct pc_output *output = pc_output_to_callback(discard, NULL, NULL);
    struct pc_report *report = NULL;
    const enum pc_status status = pc_convert(&options, input, output, &report);
    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
    return status == PC_OK;
}

/** Returns the pid of a child that has done the request, or nothing for NULL; -1 if it failed. */
static pid_t run_child(const struct request *request) {
    const pid_t child = fork();
    if (child == 0)
        _exit(!request || convert(request) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0 ? child : -1;
}

int main(void) {
    struct request request;
    while (read_request(&request)) {
        if (strcmp(request.action, "rehearse") == 0) {
            convert(&request);
            continue;
        }
        const pid_t idle = run_child(NULL);
        const pid_t converting = run_child(&request);
        if (printf("%ld %ld\n", (long)idle, (long)converting) < 0 || fflush(stdout) != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
