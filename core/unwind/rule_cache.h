// Finds the rule for leaving the frame at a run-time address.
//
// That takes a search for the mapping, its binary and the entry in the unwind tables, and a walk asks once
// for every frame. So the answers are cached, by address and by the generation of the process's address
// space.
#pragma once

#include "core/symbols/symbolizer.h"
#include "core/unwind/tables.h"
#include "core/unwind/types.h"

struct pc_cached_rule {
    uint64_t address;
    const struct pc_rule *rule;
    uint32_t mapping; // 0 if no code is mapped there.
    uint8_t exit;     // enum pc_exit_kind
    bool interrupted; // Else `address` is a return address.
    bool kernel_page; // The vDSO or the like, which the kernel lends to every process.
};

struct pc_rule_cache {
    struct pc_arena *arena;
    const struct pc_profile *profile;
    struct pc_symbolizer *symbolizer;
    const struct pc_unwind_space *space; // These two are those of the sample that is being unwound.
    const struct pc_machine *machine;
    struct pc_rule_cache_slot *slots;
    PC_VEC(struct pc_mapped_code) code;
    struct pc_map code_of_mapping; // The index plus 1.
};

void pc_rule_cache_init(struct pc_rule_cache *rule_cache, struct pc_arena *arena,
                        const struct pc_profile *profile, struct pc_symbolizer *symbolizer);

/** Must be called before the first search, and whenever other binaries might be found than before. */
bool pc_rule_cache_reset(struct pc_rule_cache *rule_cache);

/** The module of a mapping that a rule has given. */
uint32_t pc_rule_cache_module(const struct pc_rule_cache *rule_cache, uint32_t mapping);

struct pc_cached_rule pc_rule_cache_find(struct pc_rule_cache *rule_cache, uint64_t address,
                                         bool interrupted);

/** False if the code shows that no call returns to this address. */
bool pc_rule_cache_may_follow_call(struct pc_rule_cache *rule_cache, uint64_t address);
