// Numbers the distinct addresses of a worker's raw stacks, without naming any.
//
// A site is an offset in a mapping, and how the CPU came to be there. Processes that map one file in
// different places share its sites. Most look-ups are for a few thousand callers, while the table of all
// sites is far larger than the CPU's cache. So an address passes through up to three steps, and waits before
// the last until enough others do for their loads from memory to overlap:
//
//     a small table of recent addresses  ->  a small table of recent mappings  ->  the table of all sites
//
// The small tables go by the generation of the address space (address_space.h), so nothing has to outdate
// them.
#pragma once

#include "core/resolve/batch.h"

/** Whose frames the sites of a mapping become. */
struct pc_site_source {
    uint32_t mapping; // Of the profile, or 0. Among those of one origin, the lowest that had an address.
    int32_t pid;      // PC_NO_ID unless the process may have names of its own for them.
    uint32_t origin;  // Not 0 if mappings share the source.
};

/** The low bits of a site's `manner`. Above them is the index of its source. */
enum {
    PC_SITE_INTERRUPTED,
    PC_SITE_RETURN_ADDRESS,
    PC_SITE_IN_CALL,
    PC_SITE_IN_CALL_OR_RETURN_ADDRESS, // See `callers_may_be_return_addresses` in pc_quirks.
    PC_SITE_KINDS = 3,
    PC_SITE_IN_KERNEL = 4,
    PC_SITE_MANNER_BITS = 3,
};

struct pc_site {
    uint64_t offset; // From the start of the mapping; without one, the address.
    uint32_t manner;
};

/** An address that is not among the recent ones, and waits for its entry in the large table. */
struct pc_waiting_site {
    uint64_t address, offset;
    uint32_t scope; // Its key among the recent addresses; 0 for a leaf, which has no place there.
    uint32_t manner;
    uint32_t *out;
};

enum { PC_WAITING_SITES = 128 };

struct pc_sites {
    struct pc_arena *arena;
    struct pc_arena tables; // What only finding sites needs.
    struct pc_spaces *spaces;
    const struct pc_quirks *quirks;
    uint64_t lowest_address; // In a chain.
    bool looks_before_return_addresses;

    PC_VEC(struct pc_site) rows; // Row 0 is "none".
    PC_VEC(struct pc_site_source) sources;

    struct pc_map by_offset, source_rows;
    struct pc_map_slot *recent; // An entry has one place, and displaces what is there.
    struct pc_recent_mapping *recent_mappings;
    unsigned recent_bits;
    uint32_t kernel_generation;      // That the next were made in.
    struct pc_map joint_generations; // For the scopes that are not just one process, or just the kernel.
    struct pc_waiting_site waiting[PC_WAITING_SITES];
    size_t waiting_count;
};

void pc_sites_init(struct pc_sites *sites, struct pc_arena *arena, struct pc_spaces *spaces,
                   const struct pc_quirks *quirks, const struct pc_plan *plan);
/** Frees all but `rows` and `sources`, once no more will be added. */
void pc_sites_close(struct pc_sites *sites);
/** To be called before each group of stacks, and after any change to an address space. False on failure. */
bool pc_sites_prepare(struct pc_sites *sites);

/** Starts to load what pc_sites_callers() will need for this stack. */
void pc_sites_expect(const struct pc_sites *sites, const struct pc_process_space *process,
                     const struct pc_raw_stack *raw);

/* The next two store each site by the time that pc_sites_finish() returns. After a failure, sites may be 0.
 */

void pc_sites_leaf(struct pc_sites *sites, struct pc_process_space *process, const struct pc_raw_stack *raw,
                   uint32_t *out);
/** Returns the number of sites, which is at most that of the chain's entries. */
size_t pc_sites_callers(struct pc_sites *sites, struct pc_process_space *process,
                        const struct pc_raw_stack *raw, uint32_t *out);
void pc_sites_finish(struct pc_sites *sites);
