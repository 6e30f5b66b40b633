#include "item.h"

#include "core/io/folder.h"
#include "core/io/staging_area.h"
#include "tools/perfconv/files.h"
#include "tools/perfconv/naming.h"
#include "tools/perfconv/summary.h"

#include <errno.h>
#include <stdlib.h>

struct pc_cli_item *pc_cli_item_create(const struct pc_cli_batch_plan *plan, const char *input,
                                       const char *problem) {
    struct pc_cli_item *item = calloc(1, sizeof *item);
    if (!item)
        return NULL;
    pc_cli_scratch_init(&item->memory);
    struct pc_arena *arena = &item->memory.arena;
    item->input = pc_arena_text(arena, input, strlen(input));
    item->output_path =
        pc_cli_name_under(arena, plan->settings->output, input, plan->format, plan->settings->options);
    item->problem = problem ? pc_arena_text(arena, problem, strlen(problem)) : NULL;
    item->report = (struct pc_buffer){.arena = arena};
    if (pc_ok(&item->memory.ctx))
        return item;
    pc_cli_item_destroy(item);
    return NULL;
}

void pc_cli_item_destroy(struct pc_cli_item *item) {
    pc_output_destroy(item->output);
    pc_cli_scratch_deinit(&item->memory);
    free(item);
}

void pc_cli_item_fail(struct pc_cli_item *item, const char *why, const struct pc_report *partial) {
    item->report.size = 0;
    pc_cli_failure_json(&item->report, pc_arena_printf(&item->memory.arena, "%s: %s", item->input, why),
                        partial);
    item->outcome = PC_OUTCOME_FAILED;
}

bool pc_cli_is_fault_of_run(int error) {
    return error && error != ENAMETOOLONG && error != ENOTDIR && error != EISDIR && error != EEXIST &&
           error != EILSEQ && error != EINVAL;
}

static bool within_deadline(void *user, const struct pc_progress *progress) {
    (void)progress;
    struct pc_cli_worker *worker = user;
    worker->timed_out =
        (double)(pc_os_monotonic_ns() - worker->start_ns) > worker->plan->settings->timeout_seconds * 1e9;
    return !worker->timed_out;
}

void pc_cli_worker_init(struct pc_cli_worker *worker, const struct pc_cli_batch_plan *plan) {
    struct pc_options options = *plan->settings->options;
    options.to = plan->format->name;
    options.threads = 1;
    options.progress = plan->settings->timeout_seconds > 0 ? within_deadline : NULL;
    options.progress_user = worker;
    *worker = (struct pc_cli_worker){.plan = plan, .converter = pc_converter_create(&options)};
    pc_cli_scratch_init(&worker->memory);
}

void pc_cli_worker_deinit(struct pc_cli_worker *worker) {
    pc_converter_destroy(worker->converter);
    pc_cli_scratch_deinit(&worker->memory);
}

/** A folder is listed once, however many inputs it has. */
static uint32_t hash_jit_files_beside(struct pc_cli_worker *worker, struct pc_cli_item *item) {
    struct pc_arena *arena = &item->memory.arena;
    const char *folder = pc_arena_text(arena, item->input, (size_t)pc_path_folder_length(item->input));
    struct pc_cli_stamp name = {0}, files = {0};
    pc_cli_stamp_bytes(&name, pc_bytes_str(folder));
    uint32_t hash = pc_map_get(&worker->jit_files, name.low, (uint32_t)name.high);
    if (!hash) {
        pc_cli_stamp_jit_files(&files, arena, folder);
        hash = (uint32_t)files.low | 1;
        pc_map_put(&worker->memory.arena, &worker->jit_files, name.low, (uint32_t)name.high, hash);
    }
    return hash;
}

static void stamp_input(struct pc_cli_worker *worker, struct pc_cli_item *item) {
    struct pc_arena *arena = &item->memory.arena;
    item->stamp = worker->plan->stamp;
    pc_cli_stamp_with_symfs(&item->stamp, arena, item->input);
    if (worker->plan->settings->options->host_files) {
        uint32_t hash = hash_jit_files_beside(worker, item);
        pc_cli_stamp_bytes(&item->stamp, pc_bytes_of(&hash, sizeof hash));
    }
}

/** Takes the report from the journal, if that has the same stamp. */
static bool recall(struct pc_cli_worker *worker, struct pc_cli_item *item) {
    struct pc_arena *arena = &item->memory.arena;
    struct pc_cli_stamp with_output = item->stamp;
    pc_cli_stamp_with_symfs(&with_output, arena, item->output_path);
    struct pc_cli_journal_line line;
    item->skipped = pc_cli_journal_find(worker->plan->journal, with_output, arena, &line);
    if (item->skipped) {
        item->outcome = line.outcome;
        pc_buffer_bytes(&item->report, line.report);
    }
    return item->skipped;
}

/** The disk of the temporary files may be the full one, and only the message tells of that. */
static bool tells_of_full_disk(const struct pc_report *report) {
    static const int errors[] = {ENOSPC, EDQUOT, EFBIG};
    for (size_t i = 0; i < PC_COUNT(errors); i++)
        if (pc_bytes_ends(pc_bytes_str(pc_report_error(report)), PC_ERRNO_TEXT(errors[i])))
            return true;
    return false;
}

static void start_clock(struct pc_cli_worker *worker) {
    worker->start_ns = pc_os_monotonic_ns();
    worker->timed_out = false;
}

/** `report` is NULL if memory was short. */
static void take_result(const struct pc_cli_worker *worker, struct pc_cli_item *item, enum pc_status status,
                        const struct pc_report *report) {
    if (!report) {
        pc_cli_item_fail(item, "out of memory", NULL);
    } else if (status == PC_E_CANCELLED && worker->timed_out) {
        pc_cli_item_fail(item, "took longer than --timeout allows", report);
    } else {
        item->outcome = pc_report_outcome(report);
        pc_buffer_bytes(&item->report, pc_cli_report_json(report));
        item->is_not_selected = pc_cli_selects_nothing(report);
        item->cannot_be_written =
            status == PC_E_IO &&
            ((item->output && pc_cli_is_fault_of_run(item->output->error)) || tells_of_full_disk(report));
        item->is_refused = status == PC_E_FORMAT || status == PC_E_CORRUPT || status == PC_E_UNSUPPORTED ||
                           status == PC_E_LIMIT || status == PC_E_STRICT;
    }
}

static bool is_named_input(const struct pc_cli_batch_plan *plan, const char *path) {
    struct pc_os_status status;
    return pc_os_status(path, &status) &&
           pc_map_get(&plan->named_inputs, status.inode, (uint32_t)status.device);
}

static void convert(struct pc_cli_worker *worker, struct pc_cli_item *item, struct pc_input *input) {
    if (is_named_input(worker->plan, item->output_path)) {
        pc_cli_item_fail(item, "its output would replace another input", NULL);
    } else if (!pc_cli_make_parents(item->output_path)) {
        int error = errno;
        item->cannot_be_written = pc_cli_is_fault_of_run(error);
        pc_cli_item_fail(item,
                         pc_arena_printf(&item->memory.arena, "cannot make the folder of %s: %s",
                                         item->output_path, PC_ERRNO_TEXT(error)),
                         NULL);
    } else {
        item->output = pc_cli_output_to(item->output_path);
        struct pc_report *report = NULL;
        enum pc_status status = pc_converter_convert(worker->converter, &input, 1, item->output, &report);
        take_result(worker, item, status, item->output ? report : NULL);
        pc_report_destroy(report);
    }
}

/** The output is named by the profile's number, so that the archive has no say in any path. `whole` has the
 * stamp from before the archive was opened. NULL if memory is short. */
static struct pc_cli_item *process_member(struct pc_cli_worker *worker, const struct pc_cli_item *whole,
                                          struct pc_archive *archive, size_t index) {
    const struct pc_cli_batch_plan *plan = worker->plan;
    struct pc_cli_item *item = pc_cli_item_create(plan, whole->input, NULL);
    if (!item)
        return NULL;
    struct pc_arena *arena = &item->memory.arena;
    const char *name = pc_archive_name(archive, index);
    item->member = pc_arena_text(arena, name, strlen(name));
    item->output_path = pc_cli_name_under(arena, plan->settings->output,
                                          pc_arena_printf(arena, "%s/%zu", whole->input, index + 1),
                                          plan->format, plan->settings->options);
    item->stamp = whole->stamp;
    if (!recall(worker, item)) {
        struct pc_input *input = pc_input_from_archive(archive, index);
        convert(worker, item, input);
        pc_input_destroy(input);
    }
    return item;
}

/** An archive has one --timeout, for finding its profiles and for converting them all. Returns whether `item`
 * has the result; else each profile has gone to `take`. */
static bool process_file(struct pc_cli_worker *worker, struct pc_cli_item *item, pc_cli_item_taker *take,
                         void *user) {
    start_clock(worker);
    struct pc_input *whole = pc_input_from_path(item->input);
    struct pc_archive *archive = NULL;
    struct pc_report *report = NULL;
    const enum pc_status status = pc_converter_open_archive(worker->converter, whole, &archive, &report);
    const size_t count = archive ? pc_archive_count(archive) : 0;
    if (status != PC_OK) {
        take_result(worker, item, status, report);
    } else if (count <= 1) {
        struct pc_input *only = archive ? pc_input_from_archive(archive, 0) : NULL;
        convert(worker, item, archive ? only : whole);
        pc_input_destroy(only);
    }
    for (size_t i = 0; count > 1 && i < count && take(user, process_member(worker, item, archive, i));)
        i++;
    pc_report_destroy(report);
    pc_archive_destroy(archive);
    pc_input_destroy(whole);
    return count <= 1;
}

void pc_cli_process(struct pc_cli_worker *worker, struct pc_cli_item *item, pc_cli_item_taker *take,
                    void *user) {
    const char *problem =
        item->problem ? item->problem : pc_find_escaping_link(&item->memory.arena, item->input);
    if (problem) {
        struct pc_os_status status;
        item->is_refused =
            !item->problem || (pc_os_link_status(item->input, &status) && status.kind != PC_OS_FOLDER);
        pc_cli_item_fail(item, problem, NULL);
    } else {
        stamp_input(worker, item);
    }
    if (problem || recall(worker, item) || process_file(worker, item, take, user))
        take(user, item);
    else
        pc_cli_item_destroy(item);
}
