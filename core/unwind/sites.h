// From a run-time address to the way out of its frame. A walk asks once a frame, so the answers are cached.
#pragma once

#include "core/unwind/tables.h"
#include "core/unwind/unwinder.h"

struct pc_site {
    uint64_t address;
    const struct pc_rule *rule;
    uint32_t mapping; // 0 if no code is mapped there.
    uint8_t exit;     // enum pc_exit_kind
    bool interrupted; // Else `address` is a return address.
    bool kernel_page; // The vDSO or the like, which the kernel lends to every process.
};

/** Set the first three once, and the next two for each sample. */
struct pc_sites {
    struct pc_arena *arena;
    const struct pc_profile *profile;
    struct pc_symbolizer *symbolizer;
    const struct pc_unwind_space *space;
    const struct pc_machine *machine;
    struct pc_site_slot *slots;
};

/** Must be called before the first search, and whenever other binaries might be found than before. */
bool pc_sites_reset(struct pc_sites *sites);

struct pc_site pc_sites_find(struct pc_sites *sites, uint64_t address, bool interrupted);

/** False if the code shows that no call returns to this address. */
bool pc_sites_may_follow_call(struct pc_sites *sites, uint64_t address);
