#include "core/base/fingerprint_map.h"

enum { FEWEST_SLOTS = 1 << 10, MANY_SLOTS = 1 << 18 };

bool pc_fingerprint_map_reserve(struct pc_fingerprint_map *map, size_t more) {
    const size_t old_count = map->slots ? map->mask + 1 : 0;
    if (map->count + more <= old_count / 4 * 3)
        return true;
    const size_t count = PC_MAX(old_count * (old_count < MANY_SLOTS ? 4 : 2), FEWEST_SLOTS);
    struct pc_fingerprint_slot *old = map->slots,
                               *slots = pc_arena_resize(map->arena, NULL, count, sizeof *slots);
    if (!slots)
        return false;
    map->slots = memset(slots, 0, count * sizeof *slots);
    map->mask = count - 1;
    for (size_t i = 0; i < old_count; i++) {
        struct pc_fingerprint key;
        memcpy(&key, old[i].key, sizeof key);
        if (old[i].value)
            *pc_fingerprint_map_slot(map, key) = old[i];
    }
    pc_arena_free(map->arena, old);
    return true;
}
