// The main thread finds the inputs and queues them. Each worker has a converter of its own.
#include "batch.h"

#include "batch_inputs.h"
#include "batch_item.h"
#include "files.h"
#include "naming.h"
#include "progress.h"
#include "signals.h"
#include "system.h"
#include "terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { QUEUE_SLOTS = 64, MOST_WORKERS = 1024 };

struct task {
    char *path, *problem;
};

struct batch {
    struct pc_cli_batch_plan plan;
    uint64_t total;

    pthread_mutex_t lock; // Of all that follows.
    pthread_cond_t has_task, has_room;
    struct task queue[QUEUE_SLOTS];
    uint64_t queued, taken, finished;
    bool closed;
    bool rows_unwritable;
    uint64_t by_outcome[PC_OUTCOME_FAILED + 1], skipped;
    struct pc_cli_progress bar;
};

struct seat {
    struct batch *batch;
    struct pc_cli_worker worker;
    pthread_t thread;
};

static bool enqueue(void *user, const char *path, const char *problem) {
    struct batch *batch = user;
    struct task task = {pc_cli_format("%s", path), problem ? pc_cli_format("%s", problem) : NULL};
    pthread_mutex_lock(&batch->lock);
    while (batch->queued - batch->taken == QUEUE_SLOTS)
        pthread_cond_wait(&batch->has_room, &batch->lock);
    batch->queue[batch->queued++ % QUEUE_SLOTS] = task;
    bool go_on = !batch->rows_unwritable;
    pthread_cond_signal(&batch->has_task);
    pthread_mutex_unlock(&batch->lock);
    return go_on;
}

/** False when no more will come. Once the batch has to stop, tasks are taken but no longer `wanted`. */
static bool dequeue(struct batch *batch, struct task *task, bool *wanted) {
    pthread_mutex_lock(&batch->lock);
    while (batch->taken == batch->queued && !batch->closed)
        pthread_cond_wait(&batch->has_task, &batch->lock);
    bool any = batch->taken < batch->queued;
    if (any)
        *task = batch->queue[batch->taken++ % QUEUE_SLOTS];
    *wanted = !batch->rows_unwritable && !pc_cli_interrupted();
    if (batch->queued - batch->taken <= QUEUE_SLOTS / 2)
        pthread_cond_signal(&batch->has_room);
    pthread_mutex_unlock(&batch->lock);
    return any;
}

static void publish(struct batch *batch, struct pc_cli_row row) {
    pthread_mutex_lock(&batch->lock);
    pc_cli_progress_make_way(&batch->bar);
    if (!batch->rows_unwritable)
        batch->rows_unwritable = !pc_cli_print(row.line, strlen(row.line));
    batch->by_outcome[row.outcome]++;
    batch->skipped += row.skipped;
    pc_cli_progress_show(&batch->bar, ++batch->finished, batch->total);
    pthread_mutex_unlock(&batch->lock);
    free(row.line);
}

static void *work(void *argument) {
    struct seat *seat = argument;
    struct task task;
    for (bool wanted; dequeue(seat->batch, &task, &wanted);) {
        if (wanted)
            publish(seat->batch, pc_cli_process(&seat->worker, task.path, task.problem));
        free(task.path);
        free(task.problem);
    }
    return NULL;
}

static void close_queue(struct batch *batch) {
    pthread_mutex_lock(&batch->lock);
    batch->closed = true;
    pthread_cond_broadcast(&batch->has_task);
    pthread_mutex_unlock(&batch->lock);
}

/** False if not even one worker could be started. */
static bool run_workers(struct batch *batch) {
    const struct pc_cli_settings *settings = batch->plan.settings;
    size_t wanted = settings->jobs < MOST_WORKERS ? settings->jobs : MOST_WORKERS;
    struct seat *seats = pc_cli_resize(NULL, wanted, sizeof *seats);
    struct pc_converter **converters = pc_cli_resize(NULL, wanted, sizeof(struct pc_converter *));
    size_t count = 0;
    for (; count < wanted; count++) {
        struct seat *seat = &seats[count];
        seat->batch = batch;
        pc_cli_worker_init(&seat->worker, &batch->plan);
        converters[count] = seat->worker.converter;
        if (!converters[count] || !pc_cli_start_thread(&seat->thread, work, seat)) {
            pc_converter_destroy(converters[count]);
            break;
        }
    }

    pc_cli_cancel_on_signal(converters, count);
    if (count)
        pc_cli_visit_inputs(settings, enqueue, batch);
    close_queue(batch);
    for (size_t i = 0; i < count; i++)
        pthread_join(seats[i].thread, NULL);
    pc_cli_cancel_on_signal(NULL, 0);

    for (size_t i = 0; i < count; i++)
        pc_converter_destroy(converters[i]);
    free(converters);
    free(seats);
    return count > 0;
}

/** Converts one made-up sample, so that a fault in the options is told once, and not in every row. */
static bool options_are_sound(struct pc_cli_verdict *verdict) {
    static const char folded[] = "main 1\n";
    struct pc_input *input = pc_input_from_memory(folded, strlen(folded), NULL);
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    enum pc_status status = pc_convert(&verdict->settings->options, input, output, &report);
    bool sound = status != PC_E_USAGE && status != PC_E_IO;
    if (sound)
        pc_report_destroy(report);
    else
        pc_cli_judge(verdict, status, report);
    pc_output_destroy(output);
    pc_input_destroy(input);
    return sound;
}

static struct stat *examine_inputs(const struct pc_cli_settings *settings) {
    struct stat *statuses = pc_cli_resize(NULL, settings->input_count, sizeof *statuses);
    for (size_t i = 0; i < settings->input_count; i++) {
        if (stat(settings->inputs[i], &statuses[i]) != 0)
            statuses[i] = (struct stat){0};
    }
    return statuses;
}

static void conclude(struct batch *batch, struct pc_cli_verdict *verdict) {
    const uint64_t *counts = batch->by_outcome;
    pc_cli_progress_erase(&batch->bar);
    if (!verdict->settings->quiet)
        pc_cli_say(
            "%" PRIu64 " sound, %" PRIu64 " damaged, %" PRIu64 " failed; %" PRIu64 " were done already",
            counts[PC_OUTCOME_OK], counts[PC_OUTCOME_DAMAGED], counts[PC_OUTCOME_FAILED], batch->skipped);
    if (batch->rows_unwritable)
        verdict->status = PC_EXIT_FAILED;
    else if (counts[PC_OUTCOME_OK] != batch->finished)
        verdict->status = PC_EXIT_DAMAGED;
}

void pc_cli_run_batch(struct pc_cli_verdict *verdict) {
    const struct pc_cli_settings *settings = verdict->settings;
    struct batch batch = {
        .plan = {.settings = settings, .format = pc_cli_target(settings->options.to)},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_task = PTHREAD_COND_INITIALIZER,
        .has_room = PTHREAD_COND_INITIALIZER,
        .bar = pc_cli_progress_start(!settings->quiet, false),
    };
    if (!batch.plan.format) {
        pc_cli_fail(verdict, PC_EXIT_USAGE, "cannot write '%s' (see perfconv formats)", settings->options.to);
        return;
    }
    if (!options_are_sound(verdict))
        return;
    pc_cli_keep_freed_memory();
    if (pc_cli_journal_open(&batch.plan.journal, settings->output)) {
        batch.plan.named_inputs = examine_inputs(settings);
        batch.total = batch.bar.enabled ? pc_cli_count_inputs(settings) : 0;
        if (run_workers(&batch))
            conclude(&batch, verdict);
        else
            pc_cli_fail(verdict, PC_EXIT_FAILED, "cannot start a worker");
        free(batch.plan.named_inputs);
    } else {
        pc_cli_fail(verdict, PC_EXIT_FAILED, "cannot write to %s: %s", settings->output, strerror(errno));
    }
    pc_cli_journal_close(&batch.plan.journal);
}
