#include "inputs.h"

#include "core/io/container.h"
#include "core/io/lines.h"
#include "core/io/path.h"
#include "glob.h"
#include "tools/perfconv/files.h"
#include "tools/perfconv/platform.h"

struct walk {
    const struct pc_cli_settings *settings;
    pc_folder_visitor *visit;
    void *user;
    struct pc_os_status output;
    bool output_is_here;
    bool stopped;
    uint64_t not_included;
};

static void offer(struct walk *walk, const char *path, const char *problem) {
    walk->stopped = !walk->visit(walk->user, path, problem) || pc_cli_interrupted();
}

static bool is_included(const struct pc_cli_settings *settings, const char *path) {
    for (size_t i = 0; i < settings->includes.count; i++)
        if (pc_cli_glob_matches(settings->includes.at[i], path))
            return true;
    return settings->includes.count == 0;
}

/** A folder that cannot be listed may hold what is wanted, so that is told of in any case. */
static bool offer_if_included(void *user, const char *path, const char *problem) {
    struct walk *walk = user;
    struct pc_os_status status;
    if (is_included(walk->settings, path) ||
        (problem && (!pc_os_link_status(path, &status) || status.kind == PC_OS_FOLDER)))
        offer(walk, path, problem);
    else
        walk->not_included++;
    return !walk->stopped && !pc_cli_interrupted();
}

static void visit_named(struct walk *walk, const char *path) {
    struct pc_os_status status;
    if (pc_os_status(path, &status) && status.kind == PC_OS_FOLDER && !pc_is_directory_recording(path) &&
        (pc_os_same_file(&status, &walk->output) || (walk->output_is_here && pc_path_is_relative(path))))
        offer(walk, path, "outputs would land among this folder's inputs; give -o another folder");
    else
        walk->stopped = !pc_folder_walk(path, &walk->output, offer_if_included, walk);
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

uint64_t pc_cli_visit_inputs(const struct pc_cli_settings *settings, pc_folder_visitor *visit, void *user) {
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
    return walk.not_included;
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
