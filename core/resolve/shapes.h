// Numbers the distinct stacks of a recording as they were recorded: their shapes. That needs no knowledge of
// mappings, so the reading thread does it, and the resolver then works only on what is new.
#pragma once

#include "core/model/profile.h"

struct pc_raw_stack {
    uint64_t leaf, leaf_marker; // As in pc_sample_event, but the marker is never 0.
    struct pc_bytes callers;
    int32_t leaf_server, pid;
    bool unwound; // The user callers are within their calls, whatever the recorder's habit.
    uint8_t sample_flags;
};

static inline struct pc_raw_stack pc_raw_stack_of(const struct pc_event *event) {
    const struct pc_sample_event *sample = &event->sample;
    return (struct pc_raw_stack){sample->leaf,
                                 sample->leaf_marker,
                                 sample->callers,
                                 sample->leaf_server,
                                 event->pid,
                                 false,
                                 sample->cut_short ? PC_SAMPLE_INCOMPLETE : 0};
}

/** A site numbers an address in one process. Both kinds of number are dense, and start at 1. */
struct pc_shape {
    uint32_t id; // 0 after a failure.
    uint32_t leaf_site;
    uint32_t sibling, sibling_leaf_site; // The first shape with these callers; perhaps this one.
    const uint8_t *sites;                // Of the callers; see pc_site_at(). They never move or change.
    uint32_t era;                        // Numbers start again when this changes.
};

enum { PC_SITE_BYTES = 3, PC_MOST_SITES = 1 << 8 * PC_SITE_BYTES, PC_SHAPES_AT_ONCE = 32 };

static inline uint32_t pc_site_at(const uint8_t *sites, size_t index) {
    return pc_load_le32(sites + index * PC_SITE_BYTES) % PC_MOST_SITES;
}

/** Ready once `arena.ctx` and `most_bytes` are set and the rest is zero. Releasing the arena ends it. */
struct pc_shapes {
    struct pc_arena arena;
    uint64_t most_bytes;
    uint32_t era;
    struct pc_shape_tables {
        pc_u64_vec addresses; // By site.
        struct pc_map sites;
        PC_VEC(uint32_t *) pages; // Of chains of callers.
        size_t page_used, page_words;
        struct pc_index chains;
        struct pc_map later_leaves; // The shapes that are not the first of their chain.
        uint32_t count;
        uint64_t words, stale_words;
        struct pc_map words_of_process;
    } tables;
};

/** Cache misses are the cost, and those of up to PC_SHAPES_AT_ONCE stacks overlap. */
void pc_shapes_find(struct pc_shapes *shapes, const struct pc_raw_stack *stacks, size_t count,
                    struct pc_shape *out);
/** The process has ended, so its shapes are unlikely to come again. */
void pc_shapes_retire(struct pc_shapes *shapes, int32_t pid);
/** Whether they take too much memory, or are mostly stale. */
bool pc_shapes_are_crowded(const struct pc_shapes *shapes);
/** Begins a new era. No earlier shape may be used after this. */
void pc_shapes_forget(struct pc_shapes *shapes);
