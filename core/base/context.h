// What every part of a job shares: the options, the memory budget and the first failure.
//
// Failure is sticky. A function that cannot allocate, read or write records that here and returns
// something harmless (NULL, false, id 0), so callers check where they must and loops ask pc_ok().
// Damage that can be stepped over is no failure; it goes into the report.
#pragma once

#include <perfconv/perfconv.h>
#include <stdatomic.h>

#define PC_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PC_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PC_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
/** The struct that embeds `pointer` as its `member`. */
#define PC_OUTER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define PC_NO_OFFSET UINT64_MAX

enum pc_fault { PC_FAULT_ALLOC, PC_FAULT_READ, PC_FAULT_WRITE, PC_FAULT_KINDS };

/** Why something that a job can do without was left out. */
enum pc_without { PC_WITHOUT_TOO_LARGE = 1, PC_WITHOUT_UNSAFE = 2 };

/** Safe to use from several threads. */
struct pc_context {
    struct pc_options options; // With the limits' defaults filled in.
    uint64_t seed;             // Of every hash table; no output may depend on it.
    const char *input_name;    // For messages; NULL between inputs.
    struct pc_progress progress;

    atomic_int status;
    atomic_bool cancelled;
    atomic_flag in_progress_callback;
    atomic_size_t used_bytes;
    _Atomic uint64_t expanded_bytes, temporary_bytes;
    _Atomic uint64_t packed_bytes;       // Of the job's inputs, as they were read.
    atomic_uint went_without;            // Bits of pc_without.
    atomic_long fail_at[PC_FAULT_KINDS]; // For tests: the nth such operation from now fails.
    char error[640];
};

/** `options` may be NULL, or from an older or newer release. */
void pc_context_init(struct pc_context *ctx, const struct pc_options *options);

static inline bool pc_ok(const struct pc_context *ctx) {
    return atomic_load_explicit(&ctx->status, memory_order_relaxed) == PC_OK;
}

/** Records a failure, unless there is one already, and returns false. Never allocates. */
PC_PRINTF(3, 4) bool pc_fail(struct pc_context *ctx, enum pc_status status, const char *format, ...);
/** As pc_fail, with the input's name and the offset (or PC_NO_OFFSET) in front. */
PC_PRINTF(4, 5)
bool pc_fail_at(struct pc_context *ctx, enum pc_status status, uint64_t offset, const char *format, ...);

/** Reports progress, notices a cancellation, and returns pc_ok(). Long loops call it now and then. */
bool pc_poll(struct pc_context *ctx);
/** Sets what pc_poll() reports. */
void pc_set_progress(struct pc_context *ctx, struct pc_progress progress);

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

/** For what a few bytes of input stand for and cannot be shared, such as a stack that many samples take from
 *  a table. It counts as unpacked data, since it can be as much larger. Returns pc_ok(). */
bool pc_expand(struct pc_context *ctx, uint64_t count, uint64_t item_bytes);

/** As pc_expand, where one thing is gone through again for each use. A small one is a constant factor. */
static inline bool pc_expand_if_large(struct pc_context *ctx, uint64_t bytes) {
    return bytes < 1024 || pc_expand(ctx, 1, bytes);
}
