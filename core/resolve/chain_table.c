#include "core/resolve/chain_table.h"

enum { FEWEST_SLOTS = 1 << 10, MANY_SLOTS = 1 << 18 };

bool pc_chain_table_reserve(struct pc_chain_table *table, size_t more) {
    const size_t old_count = table->slots ? table->mask + 1 : 0;
    if (table->count + more <= old_count / 4 * 3)
        return true;
    const size_t count = PC_MAX(old_count * (old_count < MANY_SLOTS ? 4 : 2), FEWEST_SLOTS);
    struct pc_chain_slot *old = table->slots,
                         *slots = pc_arena_resize(table->arena, NULL, count, sizeof *slots);
    if (!slots)
        return false;
    table->slots = memset(slots, 0, count * sizeof *slots);
    table->mask = count - 1;
    for (size_t i = 0; i < old_count; i++) {
        struct pc_fingerprint key;
        memcpy(&key, old[i].key, sizeof key);
        if (old[i].id)
            *pc_chain_table_slot(table, key) = old[i];
    }
    pc_arena_free(table->arena, old);
    return true;
}
