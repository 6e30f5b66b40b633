// Gives each distinct raw stack a small id, before any address is looked up. A raw stack is a leaf address
// and a call chain, exactly as they were recorded.
//
// A million samples hold far fewer distinct stacks, and resolving one costs a search for a mapping and a
// symbol at each frame. Numbering needs no mappings, so the reading thread does it, and the resolver works
// only on ids that are new to it. Each address of a process gets an id too, under which the resolver caches
// its frame.
//
// Stacks that differ only in the leaf share their callers: [a b c] and [x b c] store [b c] once.
#pragma once

#include "core/model/profile.h"

struct pc_raw_stack {
    uint64_t leaf, leaf_context; // As in pc_sample_event, but the context is never 0.
    struct pc_bytes callers;
    int32_t leaf_server, pid;
    bool unwound; // The user callers are within their calls, whatever the recorder's quirks.
    uint8_t sample_flags;
};

static inline struct pc_raw_stack pc_raw_stack_of(const struct pc_event *event) {
    const struct pc_sample_event *sample = &event->sample;
    return (struct pc_raw_stack){.leaf = sample->leaf,
                                 .leaf_context = sample->leaf_context,
                                 .callers = sample->callers,
                                 .leaf_server = sample->leaf_server,
                                 .pid = event->pid,
                                 .unwound = sample->user_callers_point_into_call,
                                 .sample_flags = sample->cut_short ? PC_SAMPLE_INCOMPLETE : 0};
}

/** The id of a raw stack and the ids of its addresses. Both kinds are dense, and start at 1. */
struct pc_raw_stack_id {
    uint32_t id; // 0 after a failure.
    uint32_t leaf_address_id;
    uint32_t sibling, sibling_leaf_address_id; // The first stack with these callers; perhaps this one.
    const uint8_t *address_ids; // Of the callers; see pc_address_id_at(). They never move or change.
    uint32_t id_generation;     // Ids start again when this changes.
};

enum {
    PC_ADDRESS_ID_BYTES = 3,
    PC_MOST_ADDRESS_IDS = 1 << 8 * PC_ADDRESS_ID_BYTES,
    PC_RAW_STACKS_AT_ONCE = 32
};

static inline uint32_t pc_address_id_at(const uint8_t *address_ids, size_t index) {
    return pc_load_le32(address_ids + index * PC_ADDRESS_ID_BYTES) % PC_MOST_ADDRESS_IDS;
}

struct pc_raw_stacks {
    struct pc_arena arena;
    uint64_t most_bytes;
    uint32_t id_generation;
    struct pc_raw_stack_tables {
        pc_u64_vec addresses; // By address id.
        struct pc_map address_ids;
        PC_VEC(uint32_t *) pages; // Of chains of callers.
        size_t page_used, page_words;
        struct pc_index chains;
        struct pc_map later_leaves; // The stacks that are not the first of their chain.
        uint32_t count;
        uint64_t words, stale_words;
        struct pc_map words_of_process;
    } tables;
};

/** The tables count as crowded once they take more than `most_bytes`. */
void pc_raw_stacks_init(struct pc_raw_stacks *raw_stacks, struct pc_context *ctx, uint64_t most_bytes);
void pc_raw_stacks_deinit(struct pc_raw_stacks *raw_stacks);

/** Finds or adds up to PC_RAW_STACKS_AT_ONCE stacks. Taking several at once lets their misses in the CPU's
 *  cache overlap, which are most of the cost. */
void pc_raw_stacks_find(struct pc_raw_stacks *raw_stacks, const struct pc_raw_stack *stacks, size_t count,
                        struct pc_raw_stack_id *out);
/** The process has ended, so its stacks are unlikely to come again. */
void pc_raw_stacks_retire(struct pc_raw_stacks *raw_stacks, int32_t pid);
/** Whether they take too much memory, or are mostly stale. */
bool pc_raw_stacks_are_crowded(const struct pc_raw_stacks *raw_stacks);
/** Empties the tables and begins a new generation of ids. No earlier id may be used after this. */
void pc_raw_stacks_forget(struct pc_raw_stacks *raw_stacks);
