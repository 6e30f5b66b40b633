// Which mapping holds an address. Adding a mapping takes logarithmic time and a fork constant time, since
// a child shares its parent's tree until one of them changes it.
#pragma once

#include "core/base/arena.h"

/** What all the address spaces of one input share. Ready once `arena` is set and the rest is zero. */
struct pc_spaces {
    struct pc_arena *arena;
    PC_VEC(struct pc_space_node) nodes;
    uint32_t clock; // Hands out generations and owners.
};

enum { PC_GENERATION_BITS = 30 };

struct pc_space {
    /** Every address that was looked up during a generation still has the same mapping. It only advances
     *  when a new mapping covers such an address, as Android maps code all the time. No two spaces share one.
     */
    uint32_t generation;
    uint32_t root, owner;
    uint32_t end_gap_seen;
    PC_VEC(struct pc_underlay) underlays;
};

/** Makes it empty, or a copy of `parent` if that is not NULL. */
void pc_space_reset(struct pc_spaces *spaces, struct pc_space *space, struct pc_space *parent);
/** `last` is the last address that is mapped. An underlay only shows where no other mapping does. */
void pc_space_map(struct pc_spaces *spaces, struct pc_space *space, uint64_t start, uint64_t last,
                  uint32_t mapping, bool underlay);
/** 0 if there is none. */
uint32_t pc_space_find(struct pc_spaces *spaces, struct pc_space *space, uint64_t address);
void pc_space_advance(struct pc_spaces *spaces, struct pc_space *space);
