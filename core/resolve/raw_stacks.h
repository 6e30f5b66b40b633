// Numbers the distinct stacks of a recording as they were recorded: their raw_stacks. That needs no knowledge
// of mappings, so the reading thread does it, and the resolver then works only on what is new.
#pragma once

#include "core/model/profile.h"

struct pc_raw_stack {
    uint64_t leaf, leaf_context; // As in pc_sample_event, but the context is never 0.
    struct pc_bytes callers;
    int32_t leaf_server, pid;
    bool unwound; // The user callers are within their calls, whatever the recorder's habit.
    uint8_t sample_flags;
};

static inline struct pc_raw_stack pc_raw_stack_of(const struct pc_event *event) {
    const struct pc_sample_event *sample = &event->sample;
    return (struct pc_raw_stack){sample->leaf,
                                 sample->leaf_context,
                                 sample->callers,
                                 sample->leaf_server,
                                 event->pid,
                                 false,
                                 sample->cut_short ? PC_SAMPLE_INCOMPLETE : 0};
}

/** A address_id numbers an address in one process. Both kinds of number are dense, and start at 1. */
struct pc_raw_stack_id {
    uint32_t id; // 0 after a failure.
    uint32_t leaf_address_id;
    uint32_t sibling, sibling_leaf_address_id; // The first raw_id with these callers; perhaps this one.
    const uint8_t *address_ids; // Of the callers; see pc_address_id_at(). They never move or change.
    uint32_t id_generation;     // Numbers start again when this changes.
};

enum {
    PC_ADDRESS_ID_BYTES = 3,
    PC_MOST_ADDRESS_IDS = 1 << 8 * PC_ADDRESS_ID_BYTES,
    PC_RAW_STACKS_AT_ONCE = 32
};

static inline uint32_t pc_address_id_at(const uint8_t *address_ids, size_t index) {
    return pc_load_le32(address_ids + index * PC_ADDRESS_ID_BYTES) % PC_MOST_ADDRESS_IDS;
}

/** Ready once `arena.ctx` and `most_bytes` are set and the rest is zero. Releasing the arena ends it. */
struct pc_raw_stacks {
    struct pc_arena arena;
    uint64_t most_bytes;
    uint32_t id_generation;
    struct pc_raw_stack_tables {
        pc_u64_vec addresses; // By address_id.
        struct pc_map address_ids;
        PC_VEC(uint32_t *) pages; // Of chains of callers.
        size_t page_used, page_words;
        struct pc_index chains;
        struct pc_map later_leaves; // The raw_stacks that are not the first of their chain.
        uint32_t count;
        uint64_t words, stale_words;
        struct pc_map words_of_process;
    } tables;
};

/** Cache misses are the cost, and those of up to PC_RAW_STACKS_AT_ONCE stacks overlap. */
void pc_raw_stacks_find(struct pc_raw_stacks *raw_stacks, const struct pc_raw_stack *stacks, size_t count,
                        struct pc_raw_stack_id *out);
/** The process has ended, so its raw_stacks are unlikely to come again. */
void pc_raw_stacks_retire(struct pc_raw_stacks *raw_stacks, int32_t pid);
/** Whether they take too much memory, or are mostly stale. */
bool pc_raw_stacks_are_crowded(const struct pc_raw_stacks *raw_stacks);
/** Begins a new id_generation. No earlier raw_id may be used after this. */
void pc_raw_stacks_forget(struct pc_raw_stacks *raw_stacks);
