#include "core/symbols/go/value_tables.h"

#include "core/symbols/dwarf/range_map.h"

void pc_go_value_tables_init(struct pc_go_value_tables *all, struct pc_arena *arena,
                             const struct pc_go_module *module) {
    *all = (struct pc_go_value_tables){.arena = arena,
                                       .pctab = module->pctab,
                                       .instruction_bytes = module->instruction_bytes,
                                       .bytes_allowed = 2 * (uint64_t)module->pctab.size};
}

/** Appends the runs, and returns whether they are all there. */
static bool decode(struct pc_go_value_tables *all, struct pc_cursor *c) {
    uint32_t value = UINT32_MAX;
    uint64_t end = 0;
    for (bool is_first = true;; is_first = false) {
        uint32_t change = (uint32_t)pc_cursor_varint(c);
        if (change == 0 && !is_first)
            return !c->failed;
        value += change & 1 ? ~(change >> 1) : change >> 1; // The sign is in the lowest bit.
        end += (uint32_t)pc_cursor_varint(c) * (uint64_t)all->instruction_bytes;
        if (end > UINT32_MAX)
            pc_cursor_fail(c);
        struct pc_go_run run = {.end = (uint32_t)end, .value = (int32_t)value};
        if (c->failed || !PC_VEC_PUSH_AFFORDABLE(all->arena, &all->runs, run))
            return false;
    }
}

struct pc_go_value_table pc_go_value_table(struct pc_go_value_tables *all, uint32_t offset) {
    uint32_t known = pc_map_get(&all->by_offset, offset, 0);
    if (known)
        return all->tables.at[known - 1];
    struct pc_go_value_table table = {.first_run = (uint32_t)all->runs.count};
    if (offset == 0)
        return table;
    struct pc_bytes bytes = pc_bytes_after(all->pctab, offset);
    bytes.size = (size_t)PC_MIN(bytes.size, all->bytes_allowed);
    struct pc_cursor c = pc_cursor_over(bytes, false);
    if (decode(all, &c))
        table.run_count = (uint32_t)all->runs.count - table.first_run;
    if (c.failed)
        atomic_fetch_or(&all->arena->ctx->went_without, PC_WITHOUT_UNSAFE);
    all->runs.count = table.first_run + table.run_count;
    all->bytes_allowed -= (size_t)(c.pos - pc_cursor_over(bytes, false).pos);
    if (PC_VEC_PUSH_AFFORDABLE(all->arena, &all->tables, table))
        pc_map_put(all->arena, &all->by_offset, offset, 0, (uint32_t)all->tables.count);
    return table;
}

uint32_t pc_go_covered_bytes(const struct pc_go_value_tables *all, struct pc_go_value_table table) {
    return table.run_count ? all->runs.at[table.first_run + table.run_count - 1].end : 0;
}

int32_t pc_go_value(const struct pc_go_value_tables *all, struct pc_go_value_table table, uint64_t offset) {
    if (offset >= pc_go_covered_bytes(all, table))
        return -1;
    const struct pc_go_run *run = &all->runs.at[table.first_run];
    for (size_t count = table.run_count; count > 1; count -= count / 2)
        run += run[count / 2 - 1].end <= offset ? count / 2 : 0;
    return run->value;
}
