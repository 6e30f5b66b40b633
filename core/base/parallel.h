// Divides numbered pieces of work among the pool's threads and the caller's.
//
// Which thread takes a piece differs from run to run, so a result may depend only on how the work is cut into
// pieces. With NULL for the pool, the caller does them all, in order.
#pragma once

#include "core/base/pool.h"

#include <stddef.h>

enum { PC_MOST_THREADS = 32, PC_MOST_SLOTS = 2 * PC_MOST_THREADS };

/** Calls `run` once for each index below `count`. The lowest are started first. */
void pc_for_each(struct pc_pool *pool, size_t count, void (*run)(void *user, size_t index), void *user);

/** Pieces that are prepared side by side, and then finished one at a time in their order: parts of a file,
 * say, that are encoded and then written. A piece has one of PC_MOST_SLOTS slots to itself from the start of
 * the first step to the end of the second, which tells the caller where to keep what passes between them. */
struct pc_ordered_work {
    size_t count;
    void (*prepare)(void *user, size_t index, size_t slot);
    void (*finish)(void *user, size_t index, size_t slot);
    void *user;
};

void pc_for_each_in_order(struct pc_pool *pool, struct pc_ordered_work work);
