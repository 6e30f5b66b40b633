#include "core/resolve/address_space.h"

enum { MOST_UNDERLAYS = 1024 }; // They are searched one by one; any more are ordinary mappings.

void pc_address_spaces_init(struct pc_address_spaces *spaces, struct pc_arena *arena) {
    *spaces = (struct pc_address_spaces){0};
    pc_range_pool_init(&spaces->ranges, arena);
}

uint32_t pc_address_spaces_new_generation(struct pc_address_spaces *spaces) {
    const uint32_t generation = ++spaces->last_generation;
    if (generation >> PC_GENERATION_BITS)
        pc_fail_at(spaces->ranges.arena->ctx, PC_E_LIMIT, PC_NO_OFFSET,
                   "more forks and mappings than can be told apart");
    return generation;
}

void pc_address_space_advance(struct pc_address_spaces *spaces, struct pc_address_space *space) {
    space->generation = pc_address_spaces_new_generation(spaces);
}

void pc_address_space_reset(struct pc_address_spaces *spaces, struct pc_address_space *space,
                            struct pc_address_space *parent) {
    if (parent)
        pc_range_tree_copy(&spaces->ranges, &space->mappings, &parent->mappings);
    else
        space->mappings = (struct pc_range_tree){0};
    space->underlays.count = 0;
    pc_address_space_advance(spaces, space);
}

struct pc_address_range pc_address_space_find(struct pc_address_spaces *spaces,
                                              struct pc_address_space *space, uint64_t address) {
    struct pc_address_range found =
        pc_range_tree_visit(&spaces->ranges, &space->mappings, address, spaces->last_generation);
    for (size_t i = 0; !found.value && i < space->underlays.count; i++) {
        const struct pc_address_range underlay = space->underlays.at[i];
        if (address < underlay.start)
            found.end = PC_MIN(found.end, underlay.start);
        else if (address >= underlay.end)
            found.start = PC_MAX(found.start, underlay.end);
        else
            found = pc_range_within(found, underlay);
    }
    return found;
}

void pc_address_space_map(struct pc_address_spaces *spaces, struct pc_address_space *space,
                          struct pc_address_range mapping, bool underlay) {
    if (mapping.start == mapping.end)
        return;
    if (pc_range_tree_visited_since(&spaces->ranges, &space->mappings, mapping, space->generation))
        pc_address_space_advance(spaces, space);
    if (underlay && space->underlays.count < MOST_UNDERLAYS)
        PC_VEC_PUSH(spaces->ranges.arena, &space->underlays, mapping);
    else
        pc_range_tree_put(&spaces->ranges, &space->mappings, mapping);
}
