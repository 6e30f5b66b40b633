#include "queue.h"

void pc_cli_queue_init(struct pc_cli_queue *queue) {
    *queue = (struct pc_cli_queue){.is_closed = false};
    pc_os_mutex_init(&queue->lock);
    pc_os_condition_init(&queue->has_item);
    pc_os_condition_init(&queue->has_room);
}

void pc_cli_queue_deinit(struct pc_cli_queue *queue) {
    pc_os_condition_deinit(&queue->has_room);
    pc_os_condition_deinit(&queue->has_item);
    pc_os_mutex_deinit(&queue->lock);
}

void pc_cli_queue_add(struct pc_cli_queue *queue, struct pc_cli_item *item) {
    pc_os_lock(&queue->lock);
    while (queue->added - queue->taken == PC_CLI_QUEUE_SLOTS)
        pc_os_wait(&queue->has_room, &queue->lock);
    queue->slots[queue->added++ % PC_CLI_QUEUE_SLOTS] = item;
    pc_os_wake_one(&queue->has_item);
    pc_os_unlock(&queue->lock);
}

void pc_cli_queue_close(struct pc_cli_queue *queue) {
    pc_os_lock(&queue->lock);
    queue->is_closed = true;
    pc_os_wake_all(&queue->has_item);
    pc_os_unlock(&queue->lock);
}

size_t pc_cli_queue_take(struct pc_cli_queue *queue, struct pc_cli_item **out, size_t most) {
    pc_os_lock(&queue->lock);
    while (queue->taken == queue->added && !queue->is_closed)
        pc_os_wait(&queue->has_item, &queue->lock);
    size_t count = 0;
    while (count < most && queue->taken < queue->added)
        out[count++] = queue->slots[queue->taken++ % PC_CLI_QUEUE_SLOTS];
    if (queue->added - queue->taken <=
        PC_CLI_QUEUE_SLOTS / 2) // Those who wait are woken once for many items.
        pc_os_wake_all(&queue->has_room);
    pc_os_unlock(&queue->lock);
    return count;
}
