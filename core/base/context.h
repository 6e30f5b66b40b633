// The budget of a piece of work, and its first failure. This is all that the parts of a job share, and all
// that core/base and core/io know of it. The options and the report are in the job (core/model/stream.h).
//
// Failure is sticky. A function that cannot allocate, read or write records that here and returns something
// harmless (NULL, false, id 0). So callers check only where they must, and loops ask pc_ok(). Damage that can
// be stepped over is no failure: it goes into the report.
#pragma once

#include "core/base/message.h"

#include <perfconv/perfconv.h>
#include <stdatomic.h>

#define PC_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PC_MAX(a, b) ((a) > (b) ? (a) : (b))
/** The struct that embeds `pointer` as its `member`. */
#define PC_OUTER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define PC_NO_OFFSET UINT64_MAX

/** What the work may use. docs/safety.md explains each limit. */
struct pc_limits {
    uint64_t memory_bytes, unpacked_bytes;
    uint32_t stack_depth, name_bytes, events, nesting;
    bool no_files;
};

enum pc_fault { PC_FAULT_ALLOC, PC_FAULT_READ, PC_FAULT_WRITE, PC_FAULT_KINDS };

/** Why something that a job can do without was left out. */
enum pc_without {
    PC_WITHOUT_TOO_LARGE = 1,
    PC_WITHOUT_UNSAFE = 2,
    PC_WITHOUT_CHANGED = 4, // A file changed while it was being read.
};

/** What a job can be run again without, if it runs out of memory (core/job/retry.h). */
enum pc_optional { PC_OPTIONAL_LINES = 1, PC_OPTIONAL_FILES = 2 };

/** Safe to use from several threads. */
struct pc_context {
    /* Set before the work begins. */
    struct pc_limits limits;
    uint64_t seed;                // Of every hash table; no output may depend on it.
    struct pc_pool *pool;         // NULL if all work stays on the caller's thread.
    const char *temporary_folder; // NULL if spools have to stay in memory.
    bool (*go_on)(void *user);    // Asked by pc_poll(), and false cancels the work. May be NULL.
    void *go_on_user;
    struct pc_context *payer; // Its budget is charged for this one's memory too. May be NULL.
    /** Told how much of the budget is left whenever more is taken, so that a cache can keep within that. May
     * be NULL. */
    void (*make_room)(void *user, uint64_t free_bytes);
    void *make_room_user;
    struct pc_spare_stacks *spare_stacks; // See large_stack.h. May be NULL.
    unsigned does_without;                // Bits of pc_optional.

    /* What has been used. */
    atomic_size_t used_bytes;
    _Atomic uint64_t expanded_bytes; // By pc_expand(), for the current input.
    _Atomic uint64_t temporary_bytes;
    _Atomic uint64_t packed_bytes; // Of the inputs, as they were read.
    atomic_uint went_without;      // Bits of pc_without.
    atomic_uint has_used;          // Bits of pc_optional.

    /* The first failure. */
    atomic_int status;
    atomic_bool passed_budget;
    bool is_in_input; // It came from pc_fail_at(), so the input's name belongs in front of the message.
    char error[1024];

    atomic_long fail_at[PC_FAULT_KINDS]; // For tests: the nth such operation from now fails.
};

/** A limit of 0 stands for its default, and `limits` may be NULL. */
void pc_context_init(struct pc_context *ctx, const struct pc_limits *limits);
void pc_context_set_limits(struct pc_context *ctx, struct pc_limits given);
/** Forgets the failure, once no other thread uses the context. */
void pc_context_recover(struct pc_context *ctx);

static inline bool pc_ok(const struct pc_context *ctx) {
    return atomic_load_explicit(&ctx->status, memory_order_relaxed) == PC_OK;
}

/** Records a failure, unless there is one already, and returns false. It works when memory is short. */
PC_PRINTF(3, 4) bool pc_fail(struct pc_context *ctx, enum pc_status status, const char *format, ...);
/** As pc_fail, for a fault in the input that is being read, at `offset` (or PC_NO_OFFSET). */
PC_PRINTF(4, 5)
bool pc_fail_at(struct pc_context *ctx, enum pc_status status, uint64_t offset, const char *format, ...);
/** Says which input the last pc_fail_at() was about, once no other thread uses the context. */
void pc_fail_in_input(struct pc_context *ctx, const char *name);

/** Reports progress, notices a cancellation, and returns pc_ok(). Long loops call it now and then. */
bool pc_poll(struct pc_context *ctx);

/** Whether a test wants this operation to fail. */
bool pc_fault_injected(struct pc_context *ctx, enum pc_fault kind);

enum pc_limit {
    PC_LIMIT_UNPACKED,
    PC_LIMIT_TEMPORARY,
    PC_LIMIT_STACK_DEPTH,
    PC_LIMIT_NAME,
    PC_LIMIT_EVENTS,
    PC_LIMIT_NESTING
};

/** Fails, naming the limit and its option, if `value` is past it. */
bool pc_within_limit(struct pc_context *ctx, enum pc_limit limit, uint64_t value, uint64_t offset);

/** Counts work that a few bytes of input cause, such as copying a long stack from a table for each of many
 *  samples. Like a compression bomb, that can be far larger than the input, so it counts as unpacked data.
 *  Returns pc_ok(). */
bool pc_expand(struct pc_context *ctx, uint64_t count, uint64_t item_bytes);

/** As pc_expand, for one thing that is gone through again at each use. A small one is only a constant factor.
 */
static inline bool pc_expand_if_large(struct pc_context *ctx, uint64_t bytes) {
    return bytes < 1024 || pc_expand(ctx, 1, bytes);
}
