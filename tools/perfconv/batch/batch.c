#include "batch.h"

#include "core/base/pool.h"
#include "core/io/sink_output.h"
#include "core/io/staging.h"
#include "inputs.h"
#include "publish.h"
#include "queue.h"
#include "tools/perfconv/platform.h"
#include "tools/perfconv/progress.h"
#include "tools/perfconv/terminal.h"

#include <inttypes.h>

enum { MOST_WORKERS = 1000 };

struct batch {
    struct pc_cli_scratch memory;
    struct pc_cli_batch_plan plan;
    struct pc_cli_journal journal;
    struct pc_cli_queue found, converted;
    atomic_bool rows_failed, ran_out_of_memory; // Either stops the batch.
    uint64_t not_included;

    /* The publisher's. */
    bool outputs_failed;
    uint64_t by_outcome[PC_OUTCOME_FAILED + 1], skipped, finished, total;
    uint64_t not_selected, with_unused_option;
    struct pc_cli_progress bar;
};

struct seat {
    struct batch *batch;
    struct pc_cli_worker worker;
    struct pc_task task;
};

/* ---- The three hands ---- */

static bool has_to_stop(struct batch *batch) {
    return batch->rows_failed || batch->ran_out_of_memory || pc_cli_interrupted();
}

static bool add_found(void *user, const char *path, const char *problem) {
    struct batch *batch = user;
    struct pc_cli_item *item = pc_cli_item_create(&batch->plan, path, problem);
    if (item)
        pc_cli_queue_add(&batch->found, item);
    else
        batch->ran_out_of_memory = true;
    return !has_to_stop(batch);
}

static bool add_converted(void *user, struct pc_cli_item *item) {
    struct batch *batch = user;
    if (item)
        pc_cli_queue_add(&batch->converted, item);
    else
        batch->ran_out_of_memory = true;
    return !has_to_stop(batch);
}

static void work(void *argument) {
    struct seat *seat = argument;
    struct batch *batch = seat->batch;
    for (struct pc_cli_item *item; pc_cli_queue_take(&batch->found, &item, 1);) {
        if (has_to_stop(batch))
            pc_cli_item_destroy(item);
        else
            pc_cli_process(&seat->worker, item, add_converted, batch);
    }
}

static void publish_one(struct batch *batch, struct pc_cli_item *item) {
    if (item->is_not_selected) {
        batch->not_selected++;
        batch->total -= batch->total > 1;
        pc_cli_item_destroy(item);
        return;
    }
    batch->with_unused_option += pc_cli_has_unused_option(pc_buffer_view(&item->report));
    struct pc_bytes row = pc_cli_publish(item, &batch->journal);
    pc_cli_progress_make_way(&batch->bar);
    if (!pc_ok(&item->memory.ctx))
        batch->ran_out_of_memory = true;
    else if (!batch->rows_failed && !pc_cli_print(row))
        batch->rows_failed = true;
    batch->outputs_failed |= item->cannot_be_written;
    batch->by_outcome[item->outcome]++;
    batch->skipped += item->skipped;
    batch->finished++; // An archive may have more rows than the one that was counted for it.
    pc_cli_progress_show(&batch->bar, batch->finished,
                         batch->total ? PC_MAX(batch->total, batch->finished) : 0);
    pc_cli_item_destroy(item);
}

/** Whatever piled up during one wait for the disk shares the next. */
static void publish(void *argument) {
    struct batch *batch = argument;
    struct pc_cli_item *items[PC_CLI_QUEUE_SLOTS];
    for (size_t count; (count = pc_cli_queue_take(&batch->converted, items, PC_COUNT(items)));) {
        struct pc_staging *files[PC_CLI_QUEUE_SLOTS] = {0};
        size_t file_count = 0;
        for (size_t i = 0; i < count; i++)
            if (items[i]->output && items[i]->output->waiting)
                files[file_count++] = items[i]->output->waiting;
        pc_staging_sync_together(files, file_count);
        for (size_t i = 0; i < count; i++)
            publish_one(batch, items[i]);
    }
}

/** Starts up to `wanted` workers, and returns how many. */
static size_t start_workers(struct batch *batch, struct pc_pool *pool, struct seat *seats,
                            struct pc_converter **converters, size_t wanted) {
    for (size_t count = 0; count < wanted; count++) {
        struct seat *seat = &seats[count];
        seat->batch = batch;
        pc_cli_worker_init(&seat->worker, &batch->plan);
        converters[count] = seat->worker.converter;
        if (pc_converter_share_binaries(converters[count], converters[0]) != PC_OK ||
            !pc_task_start_beside(pool, &seat->task, work, seat)) {
            pc_cli_worker_deinit(&seat->worker);
            return count;
        }
    }
    return wanted;
}

/** False if not even one worker could be started. */
static bool run_workers(struct batch *batch) {
    const struct pc_cli_settings *settings = batch->plan.settings;
    unsigned wanted = PC_MIN(settings->options->threads, MOST_WORKERS);
    struct seat *seats = pc_arena_array(&batch->memory.arena, wanted, sizeof *seats);
    struct pc_converter **converters =
        pc_arena_array(&batch->memory.arena, wanted, sizeof(struct pc_converter *));
    struct pc_pool *pool = pc_pool_create(wanted + 1);
    struct pc_task publisher = {0};
    size_t count = 0;
    if (seats && converters && pc_task_start_beside(pool, &publisher, publish, batch))
        count = start_workers(batch, pool, seats, converters, wanted);

    if (count && !pc_cli_inputs_are_streamed(settings))
        pc_converter_assume_no_new_binaries(converters[0]);
    pc_cli_cancel_on_signal(converters, count);
    if (count)
        batch->not_included = pc_cli_visit_inputs(settings, add_found, batch);
    pc_cli_queue_close(&batch->found);
    for (size_t i = 0; i < count; i++)
        pc_task_wait(&seats[i].task);
    pc_cli_queue_close(&batch->converted);
    pc_task_wait(&publisher);
    pc_cli_cancel_on_signal(NULL, 0);

    for (size_t i = 0; i < count; i++)
        pc_cli_worker_deinit(&seats[i].worker);
    pc_pool_destroy(pool);
    return count > 0;
}

/* ---- Without threads, as in WebAssembly, each input is converted and published as it is found ---- */

static bool publish_at_once(void *user, struct pc_cli_item *item) {
    struct batch *batch = user;
    if (item)
        publish_one(batch, item);
    else
        batch->ran_out_of_memory = true;
    return !has_to_stop(batch);
}

static bool convert_at_once(void *user, const char *path, const char *problem) {
    struct seat *seat = user;
    struct pc_cli_item *item = pc_cli_item_create(&seat->batch->plan, path, problem);
    if (item)
        pc_cli_process(&seat->worker, item, publish_at_once, seat->batch);
    else
        seat->batch->ran_out_of_memory = true;
    return !has_to_stop(seat->batch);
}

static bool run_alone(struct batch *batch) {
    struct seat seat = {.batch = batch};
    pc_cli_worker_init(&seat.worker, &batch->plan);
    const bool has_converter = seat.worker.converter != NULL;
    if (has_converter) {
        if (!pc_cli_inputs_are_streamed(batch->plan.settings))
            pc_converter_assume_no_new_binaries(seat.worker.converter);
        pc_cli_cancel_on_signal(&seat.worker.converter, 1);
        batch->not_included = pc_cli_visit_inputs(batch->plan.settings, convert_at_once, &seat);
        pc_cli_cancel_on_signal(NULL, 0);
    }
    pc_cli_worker_deinit(&seat.worker);
    return has_converter;
}

/* ---- Before and after ---- */

static bool option_files_can_be_read_again(struct pc_cli_summary *summary) {
    const struct pc_option_info *option = NULL;
    const char *path = NULL;
    struct pc_os_status status;
    for (size_t i = 0; (path = pc_options_path_at(summary->settings->options, i, &option)); i++)
        if (pc_os_status(path, &status) && status.kind == PC_OS_OTHER)
            pc_cli_fail(
                summary, PC_EXIT_USAGE,
                "%s: %s is no regular file, and batch reads it for each input; save it to a file first",
                option->names, path);
    return summary->status == PC_EXIT_OK;
}

/** Converts one made-up sample, so that a fault in the options is told once, and not in every row. */
static bool options_are_sound(struct pc_cli_summary *summary) {
    static const char folded[] = "main 1\n";
    struct pc_options options = *summary->settings->options;
    options.threads = 1;
    struct pc_input *input = pc_input_from_memory(folded, strlen(folded), NULL);
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    enum pc_status status = pc_convert(&options, input, output, &report);
    if (status != PC_E_USAGE &&
        options.from) { // The sample is not of that format, so try the rest without it.
        pc_report_destroy(report);
        options.from = NULL;
        status = pc_convert(&options, input, output, &report);
    }
    bool sound =
        status == PC_OK || status == PC_E_UNSUPPORTED || status == PC_E_LIMIT || status == PC_E_STRICT;
    if (sound)
        pc_report_destroy(report);
    else
        pc_cli_summarize(summary, status, report, NULL);
    pc_output_destroy(output);
    pc_input_destroy(input);
    return sound;
}

/** A folder of binaries may well be `.`, with the outputs and the rows under it, or `/`. */
static struct pc_cli_exclusions ever_changing_files(const struct pc_cli_settings *settings) {
    const char *const paths[] = {settings->output, "/proc", "/sys", "/dev"};
    struct pc_cli_exclusions excluded = {.count = 0};
    for (size_t i = 0; i < PC_COUNT(paths); i++)
        excluded.count += pc_os_status(paths[i], &excluded.at[excluded.count]);
    for (int fd = PC_CLI_STDOUT; fd <= PC_CLI_STDERR; fd++)
        excluded.count += pc_os_open_status(fd, &excluded.at[excluded.count]);
    return excluded;
}

static bool complete_plan(struct batch *batch) {
    struct pc_cli_batch_plan *plan = &batch->plan;
    const struct pc_cli_settings *settings = plan->settings;
    struct pc_arena *arena = &batch->memory.arena;
    const struct pc_cli_exclusions excluded = ever_changing_files(settings);
    pc_cli_stamp_bytes(&plan->stamp, pc_buffer_view(&settings->recipe));
    const char *path = NULL;
    for (size_t i = 0; (path = pc_options_path_at(settings->options, i, NULL)); i++)
        pc_cli_stamp_path(&plan->stamp, arena, path, &excluded);
    if (settings->options->host_files)
        pc_cli_stamp_path(&plan->stamp, arena, "binary_cache", &excluded);

    struct pc_os_status status;
    for (size_t i = 0; i < settings->inputs.count; i++)
        if (pc_os_status(settings->inputs.at[i], &status))
            pc_map_put(arena, &plan->named_inputs, status.inode, (uint32_t)status.device, 1);
    return pc_ok(&batch->memory.ctx);
}

static void say_counts(struct batch *batch) {
    const uint64_t *counts = batch->by_outcome;
    struct pc_buffer *text = &batch->memory.text;
    pc_buffer_printf(
        text, "%" PRIu64 " sound, %" PRIu64 " damaged, %" PRIu64 " failed; %" PRIu64 " %s done already",
        counts[PC_OUTCOME_OK], counts[PC_OUTCOME_DAMAGED], counts[PC_OUTCOME_FAILED], batch->skipped,
        batch->skipped == 1 ? "was" : "were");
    if (batch->not_included)
        pc_buffer_printf(text, "; %" PRIu64 " left out by --include", batch->not_included);
    if (batch->not_selected)
        pc_buffer_printf(text, "; %" PRIu64 " left out by --where", batch->not_selected);
    pc_cli_say("%s", pc_buffer_cstr(text));
    if (batch->with_unused_option)
        pc_cli_say("unused-option: an option matched nothing in %" PRIu64
                   " of them; the rows' findings say which",
                   batch->with_unused_option);
}

static void conclude(struct batch *batch, struct pc_cli_summary *summary) {
    const uint64_t *counts = batch->by_outcome;
    pc_cli_progress_erase(&batch->bar);
    if (!summary->settings->quiet && !batch->rows_failed)
        say_counts(batch);
    if (!batch->finished && (batch->not_selected || batch->not_included))
        pc_cli_say("unused-option: %s matches none of the inputs",
                   batch->not_selected ? "--where" : "--include");
    if (!pc_ok(&batch->journal.memory.ctx))
        pc_cli_fail(summary, PC_EXIT_FAILED, "%s", batch->journal.memory.ctx.error);
    else if (batch->outputs_failed)
        pc_cli_fail(summary, PC_EXIT_FAILED, "some outputs could not be written; their rows say why");
    else if (batch->ran_out_of_memory)
        pc_cli_fail(summary, PC_EXIT_FAILED, "out of memory");
    else if (batch->rows_failed)
        summary->status = PC_EXIT_FAILED;
    else if (counts[PC_OUTCOME_OK] != batch->finished)
        summary->status = PC_EXIT_DAMAGED;
}

void pc_cli_run_batch(struct pc_cli_summary *summary) {
    const struct pc_cli_settings *settings = summary->settings;
    if (!option_files_can_be_read_again(summary) || !options_are_sound(summary))
        return;
    pc_cli_keep_freed_memory();
    struct batch batch = {
        .plan = {.settings = settings, .format = pc_cli_target(settings), .journal = &batch.journal}};
    pc_cli_scratch_init(&batch.memory);
    pc_cli_queue_init(&batch.found);
    pc_cli_queue_init(&batch.converted);
    pc_cli_progress_init(&batch.bar, !settings->quiet, false);

    if (!pc_cli_journal_open(&batch.journal, settings->output)) {
        pc_cli_fail(summary, PC_EXIT_FAILED, "%s", batch.journal.memory.ctx.error);
    } else {
        batch.total = batch.bar.enabled ? pc_cli_count_inputs(settings) : 0;
        if (batch.plan.format && complete_plan(&batch) && (run_workers(&batch) || run_alone(&batch)))
            conclude(&batch, summary);
        else
            pc_cli_fail(summary, PC_EXIT_FAILED, "out of memory");
    }

    pc_cli_journal_close(&batch.journal);
    pc_cli_queue_deinit(&batch.converted);
    pc_cli_queue_deinit(&batch.found);
    pc_cli_scratch_deinit(&batch.memory);
}
