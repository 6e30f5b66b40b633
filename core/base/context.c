#include "core/base/context.h"

#include "core/base/bytes.h"
#include "core/base/hash.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static void fill_in_limits(struct pc_options *o) {
    if (!o->max_memory_bytes)
        o->max_memory_bytes = UINT64_C(4) << 30;
    if (!o->max_unpacked_bytes)
        o->max_unpacked_bytes = UINT64_C(16) << 30;
    if (!o->max_stack_depth)
        o->max_stack_depth = 1 << 15;
    if (!o->max_name_bytes)
        o->max_name_bytes = 1 << 20;
    if (!o->max_events)
        o->max_events = 1 << 12;
    if (!o->max_nesting)
        o->max_nesting = 4;
}

void pc_context_init(struct pc_context *ctx, const struct pc_options *options) {
    *ctx = (struct pc_context){.in_progress_callback = ATOMIC_FLAG_INIT};
    if (options)
        memcpy(&ctx->options, options, PC_MIN(options->size, sizeof ctx->options));
    ctx->options.size = sizeof ctx->options;
    fill_in_limits(&ctx->options);

#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION // There, an input has to take the same path each time.
    // The author of a file can guess neither the nanosecond nor where we were loaded.
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    ctx->seed = pc_hash_word(pc_hash_word((uintptr_t)ctx, (uint64_t)now.tv_nsec), (uint64_t)now.tv_sec);
#else
    ctx->seed = UINT64_C(0x243f6a8885a308d3);
#endif
}

static bool is_first_failure(struct pc_context *ctx, enum pc_status status) {
    int none = PC_OK;
    return atomic_compare_exchange_strong(&ctx->status, &none, (int)status);
}

bool pc_fail(struct pc_context *ctx, enum pc_status status, const char *format, ...) {
    if (is_first_failure(ctx, status)) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(ctx->error, sizeof ctx->error, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool pc_fail_at(struct pc_context *ctx, enum pc_status status, uint64_t offset, const char *format, ...) {
    char cause[sizeof ctx->error];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    if (!ctx->input_name)
        return pc_fail(ctx, status, "%s", cause);
    if (offset == PC_NO_OFFSET)
        return pc_fail(ctx, status, "%.300s: %s", ctx->input_name, cause);
    return pc_fail(ctx, status, "%.300s: offset %" PRIu64 ": %s", ctx->input_name, offset, cause);
}

bool pc_poll(struct pc_context *ctx) {
    bool go_on = !atomic_load_explicit(&ctx->cancelled, memory_order_relaxed);
    if (go_on && ctx->options.progress && !atomic_flag_test_and_set(&ctx->in_progress_callback)) {
        go_on = ctx->options.progress(ctx->options.progress_user, &ctx->progress);
        atomic_flag_clear(&ctx->in_progress_callback);
    }
    return go_on ? pc_ok(ctx) : pc_fail(ctx, PC_E_CANCELLED, "cancelled");
}

void pc_set_progress(struct pc_context *ctx, struct pc_progress progress) {
    // If another thread is in the callback, the next update will do.
    if (!atomic_flag_test_and_set(&ctx->in_progress_callback)) {
        ctx->progress = progress;
        atomic_flag_clear(&ctx->in_progress_callback);
    }
}

bool pc_fault_injected(struct pc_context *ctx, enum pc_fault kind) {
    return atomic_load_explicit(&ctx->fail_at[kind], memory_order_relaxed) > 0 &&
           atomic_fetch_sub(&ctx->fail_at[kind], 1) == 1;
}

bool pc_within_limit(struct pc_context *ctx, enum pc_limit limit, uint64_t value, uint64_t offset) {
    const struct pc_options *o = &ctx->options;
    uint64_t most = 0;
    const char *what = "", *option = "";
    switch (limit) {
    case PC_LIMIT_UNPACKED:
        most = o->max_unpacked_bytes, what = "bytes of unpacked data", option = "--max-unpacked";
        break;
    case PC_LIMIT_TEMPORARY:
        most = o->max_unpacked_bytes, what = "bytes in temporary files", option = "--max-unpacked";
        break;
    case PC_LIMIT_STACK_DEPTH:
        most = o->max_stack_depth, what = "frames in a stack", option = "--max-stack-depth";
        break;
    case PC_LIMIT_NAME:
        most = o->max_name_bytes, what = "bytes in a name", option = "--max-name-length";
        break;
    case PC_LIMIT_EVENTS:
        most = o->max_events, what = "kinds of event", option = "--max-events";
        break;
    case PC_LIMIT_NESTING:
        most = o->max_nesting, what = "layers of compression", option = "--max-nesting";
        break;
    }
    return value <= most || pc_fail_at(ctx, PC_E_LIMIT, offset,
                                       "more than %" PRIu64 " %s; %s raises the limit", most, what, option);
}

bool pc_expand(struct pc_context *ctx, uint64_t count, uint64_t item_bytes) {
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(count, item_bytes, &bytes))
        bytes = UINT64_MAX;
    uint64_t total = pc_saturating_add(atomic_fetch_add(&ctx->expanded_bytes, bytes), bytes);
    return pc_within_limit(ctx, PC_LIMIT_UNPACKED, total, PC_NO_OFFSET) && pc_poll(ctx);
}
