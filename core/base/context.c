#include "core/base/context.h"

#include "core/base/bytes.h"
#include "core/base/message.h"
#include "core/os/system.h"

#include <inttypes.h>
#include <stdio.h>

void pc_context_set_limits(struct pc_context *ctx, struct pc_limits given) {
    struct pc_limits *limits = &ctx->limits;
    *limits = given;
    if (!limits->memory_bytes)
        limits->memory_bytes = UINT64_C(4) << 30;
    if (!limits->unpacked_bytes)
        limits->unpacked_bytes = UINT64_C(16) << 30;
    if (!limits->stack_depth)
        limits->stack_depth = 1 << 15;
    if (!limits->name_bytes)
        limits->name_bytes = 1 << 20;
    if (!limits->events)
        limits->events = 1 << 12;
    if (!limits->nesting)
        limits->nesting = 4;
}

void pc_context_init(struct pc_context *ctx, const struct pc_limits *limits) {
    *ctx = (struct pc_context){.seed = UINT64_C(0x243f6a8885a308d3)};
    pc_context_set_limits(ctx, limits ? *limits : (struct pc_limits){0});
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION // There, an input has to take the same path each time.
    // The author of a file can guess neither the nanosecond nor where we were loaded.
    ctx->seed = ((ctx->seed ^ pc_os_wall_ns()) * ctx->seed ^ (uintptr_t)ctx) * ctx->seed;
#endif
}

void pc_context_recover(struct pc_context *ctx) {
    atomic_store(&ctx->status, PC_OK);
    atomic_store(&ctx->passed_budget, false);
    ctx->is_in_input = false;
    ctx->error[0] = 0;
}

static bool is_first_failure(struct pc_context *ctx, enum pc_status status) {
    int none = PC_OK;
    return atomic_compare_exchange_strong(&ctx->status, &none, (int)status);
}

bool pc_fail(struct pc_context *ctx, enum pc_status status, const char *format, ...) {
    if (is_first_failure(ctx, status)) {
        va_list arguments;
        va_start(arguments, format);
        pc_message_vprintf(ctx->error, sizeof ctx->error, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool pc_fail_at(struct pc_context *ctx, enum pc_status status, uint64_t offset, const char *format, ...) {
    if (is_first_failure(ctx, status)) {
        size_t used = 0;
        if (offset != PC_NO_OFFSET)
            used = (size_t)snprintf(ctx->error, sizeof ctx->error, "offset %" PRIu64 ": ", offset);
        va_list arguments;
        va_start(arguments, format);
        pc_message_vprintf(ctx->error + used, sizeof ctx->error - used, format, arguments);
        va_end(arguments);
        ctx->is_in_input = true;
    }
    return false;
}

void pc_fail_in_input(struct pc_context *ctx, const char *name) {
    if (pc_ok(ctx) || !ctx->is_in_input)
        return;
    char cause[sizeof ctx->error];
    memcpy(cause, ctx->error, sizeof cause);
    pc_message_printf(ctx->error, sizeof ctx->error, "%s: %s", name, cause);
    ctx->is_in_input = false;
}

bool pc_poll(struct pc_context *ctx) {
    return !ctx->go_on || ctx->go_on(ctx->go_on_user) ? pc_ok(ctx)
                                                      : pc_fail(ctx, PC_E_CANCELLED, "cancelled");
}

bool pc_fault_injected(struct pc_context *ctx, enum pc_fault kind) {
    return atomic_load_explicit(&ctx->fail_at[kind], memory_order_relaxed) > 0 &&
           atomic_fetch_sub(&ctx->fail_at[kind], 1) == 1;
}

bool pc_within_limit(struct pc_context *ctx, enum pc_limit limit, uint64_t value, uint64_t offset) {
    const struct pc_limits *limits = &ctx->limits;
    uint64_t most = 0;
    const char *what = "", *option = "";
    switch (limit) {
    case PC_LIMIT_UNPACKED:
        most = limits->unpacked_bytes, what = "bytes of unpacked data", option = "--max-unpacked";
        break;
    case PC_LIMIT_TEMPORARY:
        most = limits->unpacked_bytes, what = "bytes in temporary files", option = "--max-unpacked";
        break;
    case PC_LIMIT_STACK_DEPTH:
        most = limits->stack_depth, what = most == 1 ? "frame in a stack" : "frames in a stack",
        option = "--max-stack-depth";
        break;
    case PC_LIMIT_NAME:
        most = limits->name_bytes, what = most == 1 ? "byte in a name" : "bytes in a name",
        option = "--max-name-length";
        break;
    case PC_LIMIT_EVENTS:
        most = limits->events, what = most == 1 ? "kind of event" : "kinds of event", option = "--max-events";
        break;
    case PC_LIMIT_NESTING:
        most = limits->nesting, what = most == 1 ? "layer of compression" : "layers of compression",
        option = "--max-nesting";
        break;
    }
    return value <= most || pc_fail_at(ctx, PC_E_LIMIT, offset,
                                       "more than %" PRIu64 " %s; %s raises the limit", most, what, option);
}

bool pc_expand(struct pc_context *ctx, uint64_t count, uint64_t item_bytes) {
    const uint64_t bytes = pc_saturating_multiply(count, item_bytes);
    uint64_t total = pc_saturating_add(atomic_fetch_add(&ctx->expanded_bytes, bytes), bytes);
    return pc_within_limit(ctx, PC_LIMIT_UNPACKED, total, PC_NO_OFFSET) && pc_poll(ctx);
}
