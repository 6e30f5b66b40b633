// Which mapping holds an address, in one process or in the kernel, and whether earlier answers still hold.
//
// The resolver caches what each address and stack came to. A new mapping could outdate any of that, but
// Android maps JIT code all the time, nearly always at addresses that no sample has had yet. So an address
// space has a generation, which advances only when a new mapping covers an address that was looked up. A
// cache entry is good for as long as the generation is the same.
#pragma once

#include "core/model/range_tree.h"

/** What all the address spaces of one input share. */
struct pc_address_spaces {
    struct pc_range_pool ranges;
    uint32_t last_generation;
};

enum { PC_GENERATION_BITS = 30 };

struct pc_address_space {
    uint32_t generation; // No two spaces share one, and it is never 0.
    struct pc_range_tree mappings;
    PC_VEC(struct pc_address_range)
    underlays; // Mappings that only show where no other does; the oldest wins.
};

void pc_address_spaces_init(struct pc_address_spaces *spaces, struct pc_arena *arena);

/** Sets up a zeroed space, or empties one that is in use. With a `parent`, it gets that one's mappings. */
void pc_address_space_reset(struct pc_address_spaces *spaces, struct pc_address_space *space,
                            struct pc_address_space *parent);
/** The range's value is not 0. */
void pc_address_space_map(struct pc_address_spaces *spaces, struct pc_address_space *space,
                          struct pc_address_range mapping, bool underlay);
/** The value at `address`, or 0, with the range around it that has that answer for the rest of this
 * generation. */
struct pc_address_range pc_address_space_find(struct pc_address_spaces *spaces,
                                              struct pc_address_space *space, uint64_t address);
/** Begins a new generation, which outdates all that was cached for this space. */
void pc_address_space_advance(struct pc_address_spaces *spaces, struct pc_address_space *space);

/** A generation that belongs to no address space, and so never ends. */
uint32_t pc_address_spaces_new_generation(struct pc_address_spaces *spaces);

/** The part of `range` that also lies in `other`, with the value of that. */
static inline struct pc_address_range pc_range_within(struct pc_address_range range,
                                                      struct pc_address_range other) {
    return (struct pc_address_range){
        .start = PC_MAX(range.start, other.start), .end = PC_MIN(range.end, other.end), .value = other.value};
}
