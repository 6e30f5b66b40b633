#include "inputs.h"

#include "core/io/container.h"
#include "core/io/lines.h"
#include "core/io/links.h"
#include "core/io/staging_area.h"
#include "links.h"
#include "tools/perfconv/files.h"
#include "tools/perfconv/platform.h"

#include <errno.h>

struct walk {
    const struct pc_cli_settings *settings;
    pc_cli_input_visitor *visit;
    void *user;
    struct pc_os_status output;
    bool output_is_here;
    bool stopped;
    const char *root;            // The folder that the user named, and that is being walked.
    char path[PC_OS_PATH_BYTES]; // Where the walk is.
};

static void offer(struct walk *walk, const char *path, const char *problem) {
    walk->stopped = !walk->visit(walk->user, path, problem) || pc_cli_interrupted();
}

static bool holds(const char *folder, const char *name) {
    char path[PC_OS_PATH_BYTES];
    struct pc_os_status status;
    return pc_path_printf(path, "%s/%s", folder, name) && pc_os_link_status(path, &status);
}

static bool look_for_part(void *found, const char *name) {
    const char *digits = pc_bytes_starts(pc_bytes_str(name), "data.") ? name + strlen("data.") : "";
    *(bool *)found = *digits && digits[strspn(digits, "0123456789")] == '\0';
    return !*(bool *)found;
}

/** Any of data.0, data.1 and so on, since a damaged recording may lack the first. */
static bool holds_part(const char *folder) {
    bool found = false;
    pc_os_list(folder, look_for_part, &found);
    return found;
}

/** Offers a file or a directory recording, and returns false for any other folder. */
static bool offer_unless_folder(struct walk *walk, const char *path, struct pc_os_status *status) {
    if (!pc_os_status(path, status))
        offer(walk, path, PC_ERRNO_TEXT(errno));
    else if (status->kind == PC_OS_OTHER)
        offer(walk, path, "not a regular file"); // A FIFO could keep a worker waiting past any timeout.
    else if (status->kind == PC_OS_REGULAR ||    // `perf record --threads` and `--kcore` write folders.
             (holds(path, "data") && (holds_part(path) || holds(path, "kcore_dir"))))
        offer(walk, path, NULL);
    else
        return false;
    return true;
}

static void visit_folder(struct walk *walk);

static void visit_found(struct walk *walk) {
    struct pc_os_status status = {0};
    bool is_link = pc_os_link_status(walk->path, &status) && status.kind == PC_OS_LINK;
    if (status.kind != PC_OS_REGULAR && pc_bytes_ends(pc_bytes_str(walk->path), ".symfs"))
        return; // X.symfs is a part of X.
    if (is_link && !pc_link_stays_within(walk->path, walk->root))
        offer(walk, walk->path,
              "it is a symbolic link that leads out of the folder of inputs, and is not followed");
    // The walk gets to a linked folder by its own name, and links could lead in circles.
    else if (!offer_unless_folder(walk, walk->path, &status) && !is_link &&
             !pc_os_same_file(&status, &walk->output))
        visit_folder(walk);
}

static bool visit_entry(void *user, const char *name) {
    struct walk *walk = user;
    size_t length = strlen(walk->path), start = length + (walk->path[length - 1] != '/');
    if (start + strlen(name) >= sizeof walk->path) {
        offer(walk, walk->path, PC_ERRNO_TEXT(ENAMETOOLONG));
    } else {
        walk->path[start - 1] = '/';
        memcpy(walk->path + start, name, strlen(name) + 1);
        visit_found(walk);
        walk->path[length] = '\0';
    }
    return !walk->stopped;
}

/** The longest path that the system takes bounds the recursion. */
static void visit_folder(struct walk *walk) {
    if (!pc_os_list(walk->path, visit_entry, walk) && !walk->stopped)
        offer(walk, walk->path, PC_ERRNO_TEXT(errno));
}

static void visit_named(struct walk *walk, const char *path) {
    struct pc_os_status status;
    walk->root = path;
    if (offer_unless_folder(walk, path, &status))
        return;
    if (pc_os_same_file(&status, &walk->output) || (walk->output_is_here && *path != '/'))
        offer(walk, path, "outputs would land among this folder's inputs; give -o another folder");
    else if (pc_path_printf(walk->path, "%s", path))
        visit_folder(walk);
}

/** A list may be saved with a byte order mark, or gzipped. It may also come from a program that waits for
 * each row before it sends the next path, so nothing is read ahead unless the first byte begins such a magic.
 */
static struct pc_source *open_list(struct pc_context *ctx) {
    const struct pc_input input = pc_cli_input_named("-");
    struct pc_source *source = pc_source_open(ctx, &input);
    struct pc_bytes head = source ? pc_source_peek(source, 1) : pc_bytes_str("");
    bool may_have_layer = head.size && head.data[0] && strchr("\xef\xfe\xff\x1f", head.data[0]);
    return may_have_layer ? pc_source_unwrap(source, PC_UNVERIFIED_REFUSE) : source;
}

/** The line reader takes blanks off the end of a line, but a name may end in them. */
static const char *listed_path(const struct pc_line_reader *reader, struct pc_bytes line,
                               struct pc_buffer *out) {
    size_t length = (size_t)(reader->source->offset - reader->offset);
    struct pc_bytes whole = pc_bytes_of(reader->source->window.data - length, length - reader->has_end);
    struct pc_os_status status;
    out->size = 0;
    pc_buffer_bytes(out, whole);
    if (reader->newline && whole.size != line.size && !pc_os_link_status(pc_buffer_cstr(out), &status)) {
        out->size = 0;
        pc_buffer_bytes(out, line);
    }
    return pc_buffer_cstr(out);
}

static void visit_listed(struct walk *walk) {
    struct pc_cli_scratch scratch;
    pc_cli_scratch_init(&scratch);
    scratch.ctx.go_on = pc_cli_go_on;
    struct pc_line_reader reader = {.source = open_list(&scratch.ctx),
                                    .newline = walk->settings->null_separated ? '\0' : '\n'};
    for (struct pc_bytes line; reader.source && !walk->stopped && pc_line_reader_next(&reader, &line);) {
        const char *path = listed_path(&reader, line, &scratch.text);
        if (strlen(path) != scratch.text.size)
            offer(walk, "-", "a line holds a NUL; paths that end in NUL need --null");
        else if (*path)
            visit_named(walk, path);
    }
    pc_line_reader_close(&reader);
    if (!pc_ok(&scratch.ctx) && !walk->stopped && !pc_cli_interrupted())
        offer(walk, "-", scratch.ctx.error);
    pc_cli_scratch_deinit(&scratch);
}

void pc_cli_visit_inputs(const struct pc_cli_settings *settings, pc_cli_input_visitor *visit, void *user) {
    struct walk walk = {.settings = settings, .visit = visit, .user = user};
    struct pc_os_status here;
    walk.output_is_here = pc_os_status(settings->output, &walk.output) && pc_os_status(".", &here) &&
                          pc_os_same_file(&here, &walk.output);
    for (size_t i = 0; i < settings->inputs.count && !walk.stopped; i++) {
        if (pc_cli_is_standard(settings->inputs.at[i]))
            visit_listed(&walk);
        else
            visit_named(&walk, settings->inputs.at[i]);
    }
}

bool pc_cli_inputs_are_streamed(const struct pc_cli_settings *settings) {
    for (size_t i = 0; i < settings->inputs.count; i++)
        if (pc_cli_is_standard(settings->inputs.at[i]))
            return true;
    return false;
}

static bool count_one(void *count, const char *path, const char *problem) {
    (void)path;
    (void)problem;
    ++*(uint64_t *)count;
    return true;
}

uint64_t pc_cli_count_inputs(const struct pc_cli_settings *settings) {
    uint64_t count = 0;
    if (!pc_cli_inputs_are_streamed(settings))
        pc_cli_visit_inputs(settings, count_one, &count);
    return count;
}
