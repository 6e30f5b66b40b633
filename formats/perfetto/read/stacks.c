#include "formats/perfetto/read/stacks.h"

bool pc_perfetto_stacks_init(struct pc_perfetto_stacks *stacks, struct pc_arena *arena) {
    *stacks = (struct pc_perfetto_stacks){.arena = arena};
    return PC_VEC_RESIZE(arena, &stacks->rows, 1);
}

void pc_perfetto_stacks_trim(struct pc_perfetto_stacks *stacks) {
    struct pc_index *indexes[] = {&stacks->index, &stacks->chains.index, &stacks->frames.index};
    for (size_t i = 0; i < PC_COUNT(indexes); i++) {
        pc_arena_free(stacks->arena, indexes[i]->slots);
        *indexes[i] = (struct pc_index){0};
    }
}

uint32_t pc_perfetto_add_string(struct pc_perfetto_stacks *stacks, struct pc_bytes text) {
    return pc_within_limit(stacks->arena->ctx, PC_LIMIT_NAME, text.size, PC_NO_OFFSET)
               ? pc_strings_intern(stacks->arena, &stacks->strings, text)
               : 0;
}

uint32_t pc_perfetto_add_mapping(struct pc_perfetto_stacks *stacks,
                                 const struct pc_perfetto_mapping *mapping) {
    return pc_strings_intern(stacks->arena, &stacks->mappings, pc_bytes_of(mapping, sizeof *mapping));
}

uint32_t pc_perfetto_add_frame(struct pc_perfetto_stacks *stacks, const struct pc_perfetto_frame *frame) {
    return pc_strings_intern(stacks->arena, &stacks->frames, pc_bytes_of(frame, sizeof *frame));
}

uint32_t pc_perfetto_add_stack(struct pc_perfetto_stacks *stacks, const uint32_t *frames, size_t depth) {
    if (depth == 0)
        return 0;
    struct pc_arena *arena = stacks->arena;
    const struct pc_bytes callers = pc_bytes_of(frames, (depth - 1) * sizeof *frames);
    const uint64_t hash = pc_hash_bytes(arena->ctx->seed, frames, depth * sizeof *frames);
    pc_index_prefetch(&stacks->index, hash); // It loads while the chain is searched for.
    const struct pc_perfetto_stack stack = {.leaf = frames[depth - 1],
                                            .callers = pc_strings_intern(arena, &stacks->chains, callers)};
    struct pc_probe probe = pc_index_probe(&stacks->index, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));)
        if (stacks->rows.at[id].leaf == stack.leaf && stacks->rows.at[id].callers == stack.callers)
            return id;
    const uint32_t id = (uint32_t)stacks->rows.count;
    return PC_VEC_PUSH(arena, &stacks->rows, stack) && pc_index_add(arena, &stacks->index, hash, id) ? id : 0;
}

struct pc_perfetto_mapping pc_perfetto_mapping_at(const struct pc_perfetto_stacks *stacks, uint32_t id) {
    struct pc_perfetto_mapping mapping = {0};
    if (id)
        memcpy(&mapping, pc_strings_get(&stacks->mappings, id).data, sizeof mapping);
    return mapping;
}

struct pc_perfetto_frame pc_perfetto_frame_at(const struct pc_perfetto_stacks *stacks, uint32_t id) {
    struct pc_perfetto_frame frame = {0};
    if (id)
        memcpy(&frame, pc_strings_get(&stacks->frames, id).data, sizeof frame);
    return frame;
}
