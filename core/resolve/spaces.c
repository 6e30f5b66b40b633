#include "core/resolve/spaces.h"

bool pc_spaces_init(struct pc_spaces *spaces, struct pc_arena *arena) {
    *spaces = (struct pc_spaces){.arena = arena};
    pc_address_spaces_init(&spaces->all, arena);
    pc_address_space_reset(&spaces->all, &spaces->kernel, NULL);
    return PC_VEC_RESIZE(arena, &spaces->mapped, 1);
}

struct pc_process_space *pc_spaces_process(struct pc_spaces *spaces, int32_t pid) {
    const uint32_t row = pc_map_get(&spaces->by_pid, (uint32_t)pid, 0);
    if (row)
        return spaces->processes.at[row - 1];
    struct pc_process_space *process = PC_NEW(spaces->arena, struct pc_process_space);
    if (!process || !PC_VEC_PUSH(spaces->arena, &spaces->processes, process) ||
        !pc_map_put(spaces->arena, &spaces->by_pid, (uint32_t)pid, 0, (uint32_t)spaces->processes.count))
        return NULL;
    process->pid = pid;
    pc_address_space_reset(&spaces->all, &process->space, NULL);
    return process;
}

/** 0 on failure. */
static uint32_t row_of(struct pc_spaces *spaces, struct pc_mapped mapped) {
    uint32_t row = pc_map_get(&spaces->mapped_rows, mapped.mapping, mapped.origin);
    if (!row && PC_VEC_PUSH(spaces->arena, &spaces->mapped, mapped)) {
        row = (uint32_t)spaces->mapped.count - 1;
        pc_map_put(spaces->arena, &spaces->mapped_rows, mapped.mapping, mapped.origin, row);
    }
    return row;
}

static void map(struct pc_spaces *spaces, struct pc_address_space *space,
                const struct pc_space_change *change) {
    const struct pc_address_range range = {
        .start = change->mapped.start, .end = change->end, .value = row_of(spaces, change->mapped)};
    if (range.value)
        pc_address_space_map(&spaces->all, space, range, change->underlay);
}

void pc_spaces_apply(struct pc_spaces *spaces, const struct pc_space_change *change) {
    if (change->in_kernel) {
        map(spaces, &spaces->kernel, change);
        return;
    }
    struct pc_process_space *process = pc_spaces_process(spaces, change->pid);
    if (!process)
        return;
    if (change->kind == PC_SPACE_MAPS) {
        map(spaces, &process->space, change);
    } else if (change->kind == PC_SPACE_SHARES_SITES || change->kind == PC_SPACE_OWNS_SITES) {
        process->shares_sites = change->kind == PC_SPACE_SHARES_SITES;
        pc_address_space_advance(&spaces->all, &process->space);
    } else {
        struct pc_process_space *parent =
            change->kind == PC_SPACE_COPIES ? pc_spaces_process(spaces, change->parent_pid) : NULL;
        pc_address_space_reset(&spaces->all, &process->space, parent ? &parent->space : NULL);
    }
    if (process->is_server) // Any chain may run through it, as through the kernel.
        pc_address_space_advance(&spaces->all, &spaces->kernel);
}
