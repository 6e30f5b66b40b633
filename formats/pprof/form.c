#include "formats/pprof/form.h"

#include <inttypes.h>

void pc_pprof_pools_init(struct pc_pprof_pools *pools, struct pc_profile *profile, struct pc_arena *arena) {
    *pools = (struct pc_pprof_pools){.profile = profile, .text = {.arena = arena}};
}

uint32_t pc_pprof_pool_of(struct pc_pprof_pools *pools, uint32_t thread_name) {
    uint32_t pool = pc_map_get(&pools->by_name, thread_name, 0);
    if (pool)
        return pool;
    struct pc_bytes name = pc_profile_text(pools->profile, thread_name);
    pools->text.size = 0;
    for (size_t i = 0; i < name.size; i++) {
        if ((unsigned)name.data[i] - '0' > 9)
            pc_buffer_add(&pools->text, name.data + i, 1);
        else if (i == 0 || (unsigned)name.data[i - 1] - '0' > 9)
            pc_buffer_str(&pools->text, "%d");
    }
    pool = pc_profile_own_string(pools->profile, pc_buffer_view(&pools->text));
    pc_map_put(pools->text.arena, &pools->by_name, thread_name, 0, pool);
    return pool;
}

uint32_t pc_pprof_unique_name(struct pc_profile *profile, struct pc_arena *arena, struct pc_map *taken,
                              uint32_t name) {
    for (uint32_t uses; (uses = pc_map_get(taken, name, 0)) && pc_ok(arena->ctx);) {
        pc_map_put(arena, taken, name, 0, uses + 1);
        const char *numbered =
            pc_arena_printf(arena, "%s_%" PRIu32, pc_profile_cstr(profile, name), uses + 1);
        name = pc_profile_own_string(profile, pc_bytes_str(numbered));
    }
    pc_map_put(arena, taken, name, 0, 1);
    return name;
}
