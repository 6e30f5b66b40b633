#include "core/symbols/locate/side_context.h"

#include "core/base/arena.h"

uint64_t pc_symbols_budget(const struct pc_limits *job_limits) {
    return job_limits->memory_bytes / 2;
}

static bool parent_goes_on(void *parent) {
    return pc_poll(parent);
}

void pc_side_context_init(struct pc_context *side, struct pc_context *parent, uint64_t memory_bytes) {
    *side = (struct pc_context){.seed = parent->seed, .payer = parent};
    pc_side_context_adopt(side, parent, memory_bytes);
}

void pc_side_context_adopt(struct pc_context *side, struct pc_context *parent, uint64_t memory_bytes) {
    pc_context_recover(side);
    atomic_store(&side->went_without, 0);
    side->limits = parent->limits;
    side->limits.memory_bytes = memory_bytes;
    side->temporary_folder = parent->temporary_folder;
    side->go_on = parent_goes_on;
    side->go_on_user = parent;
}

void pc_side_context_begin_turn(struct pc_context *side, struct pc_context *job, size_t *paid_bytes) {
    const size_t held = atomic_load_explicit(&side->used_bytes, memory_order_relaxed);
    pc_side_context_move_faults(job, side);
    if (held < *paid_bytes)
        pc_budget_refund(job, *paid_bytes - held);
    else if (held > *paid_bytes && !pc_budget_charge(job, held - *paid_bytes))
        return; // The job has failed, and pays for nothing more.
    *paid_bytes = held;
    side->payer = job;
}

void pc_side_context_end_turn(struct pc_context *side, struct pc_context *job, size_t *paid_bytes) {
    if (side->payer)
        *paid_bytes = atomic_load_explicit(&side->used_bytes, memory_order_relaxed);
    side->payer = NULL;
    pc_side_context_move_faults(side, job);
}

bool pc_side_context_report(struct pc_context *side, struct pc_context *parent) {
    const enum pc_status status = (enum pc_status)atomic_load_explicit(&side->status, memory_order_relaxed);
    const unsigned without = atomic_load_explicit(&side->went_without, memory_order_relaxed) |
                             (status == PC_E_LIMIT ? PC_WITHOUT_TOO_LARGE : 0U);
    if (without)
        atomic_fetch_or(&parent->went_without, without);
    if (status != PC_OK && status != PC_E_LIMIT)
        pc_fail(parent, status, "%s", side->error);
    return status == PC_OK;
}

void pc_side_context_move_faults(struct pc_context *from, struct pc_context *to) {
    for (size_t kind = 0; kind < PC_FAULT_KINDS; kind++)
        if (atomic_load_explicit(&from->fail_at[kind], memory_order_relaxed) > 0)
            atomic_store(&to->fail_at[kind], atomic_exchange(&from->fail_at[kind], 0));
}
