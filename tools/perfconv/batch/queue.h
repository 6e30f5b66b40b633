// A short queue between threads. Its bound keeps the memory and the open files of a batch small.
#pragma once

#include "core/os/thread.h"

#include <stddef.h>

struct pc_cli_item;

enum { PC_CLI_QUEUE_SLOTS = 32 };

/** It must not move. */
struct pc_cli_queue {
    struct pc_os_mutex lock;
    struct pc_os_condition has_item, has_room;
    struct pc_cli_item *slots[PC_CLI_QUEUE_SLOTS];
    uint64_t added, taken;
    bool is_closed;
};

void pc_cli_queue_init(struct pc_cli_queue *queue);
void pc_cli_queue_deinit(struct pc_cli_queue *queue);
/** Waits for room. */
void pc_cli_queue_add(struct pc_cli_queue *queue, struct pc_cli_item *item);
/** Says that no more will be added. */
void pc_cli_queue_close(struct pc_cli_queue *queue);
/** Waits for an item, and takes up to `most`, the oldest first. Returns 0 once the queue is closed and empty.
 */
size_t pc_cli_queue_take(struct pc_cli_queue *queue, struct pc_cli_item **out, size_t most);
