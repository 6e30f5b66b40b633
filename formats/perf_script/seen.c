#include "formats/perf_script/seen.h"

/** An entry's id is the index of its first word. */
enum { FRAME, INLINED, SUCCESSOR, TEXT_SIZE, TEXT };

static uint64_t hash_of(const struct pc_script_seen *seen, struct pc_bytes text) {
    return pc_hash_bytes(seen->arena->ctx->seed, text.data, text.size);
}

static bool holds(const struct pc_script_seen *seen, uint32_t id, struct pc_bytes text) {
    const uint32_t *entry = seen->words.at + id;
    return pc_bytes_equal(pc_bytes_of(entry + TEXT, entry[TEXT_SIZE]), text);
}

static uint32_t look_up(const struct pc_script_seen *seen, struct pc_bytes text) {
    struct pc_probe probe = pc_index_probe(&seen->index, hash_of(seen, text));
    uint32_t id = pc_probe_next(&probe);
    while (id && !holds(seen, id, text))
        id = pc_probe_next(&probe);
    return id;
}

static void move_to(struct pc_script_seen *seen, uint32_t id) {
    if (seen->last)
        seen->words.at[seen->last + SUCCESSOR] = id;
    seen->last = id;
    __builtin_prefetch(seen->words.at + seen->words.at[id + SUCCESSOR]);
}

bool pc_script_seen_find(struct pc_script_seen *seen, struct pc_bytes text, struct pc_script_line *out) {
    // A function mostly has the caller that it had last time, which saves hashing.
    uint32_t id = seen->last ? seen->words.at[seen->last + SUCCESSOR] : 0;
    if (!id || !holds(seen, id, text))
        id = look_up(seen, text);
    if (!id)
        return false;
    move_to(seen, id);
    *out = (struct pc_script_line){seen->words.at[id + FRAME], seen->words.at[id + INLINED]};
    return true;
}

void pc_script_seen_add(struct pc_script_seen *seen, struct pc_bytes text, struct pc_script_line meaning) {
    size_t id = PC_MAX(seen->words.count, 1);
    size_t end = id + TEXT + text.size / sizeof(uint32_t) + 1;
    if (end > UINT32_MAX / sizeof(uint32_t) || !PC_VEC_RESIZE(seen->arena, &seen->words, end))
        return;
    uint32_t *entry = seen->words.at + id;
    entry[FRAME] = meaning.frame;
    entry[INLINED] = meaning.inlined;
    entry[TEXT_SIZE] = (uint32_t)text.size;
    memcpy(entry + TEXT, text.data, text.size);
    pc_index_add(seen->arena, &seen->index, hash_of(seen, text), (uint32_t)id);
    move_to(seen, (uint32_t)id);
}
