#include "core/unwind/rule_cache.h"

#include "core/unwind/instructions.h"

enum { SLOT_BITS = 14 };

enum call_check { NOT_CHECKED, MAY_FOLLOW_CALL, FOLLOWS_NO_CALL };

/** The cache is direct-mapped, so that processes can come and go without its growing. */
struct pc_rule_cache_slot {
    struct pc_cached_rule entry;
    uint32_t generation;
    uint8_t word_bytes; // An exec can change it.
    uint8_t call_check;
};

/** What a mapping holds. */
struct pc_mapped_code {
    uint32_t module;
    bool is_data, is_generated, is_kernel_page, is_signal_page, is_compiled_by_art;
    struct pc_mapped_binary mapped;
};

void pc_rule_cache_init(struct pc_rule_cache *rule_cache, struct pc_arena *arena,
                        const struct pc_profile *profile, struct pc_symbolizer *symbolizer) {
    *rule_cache = (struct pc_rule_cache){.arena = arena, .profile = profile, .symbolizer = symbolizer};
}

bool pc_rule_cache_reset(struct pc_rule_cache *rule_cache) {
    rule_cache->code.count = 0;
    pc_map_clear(rule_cache->arena, &rule_cache->code_of_mapping);
    if (rule_cache->slots)
        memset(rule_cache->slots, 0, sizeof *rule_cache->slots << SLOT_BITS);
    else
        rule_cache->slots = pc_arena_array(rule_cache->arena, 1 << SLOT_BITS, sizeof *rule_cache->slots);
    return rule_cache->slots;
}

/* ---- Mappings ---- */

static bool is_kernel_page(struct pc_bytes path) {
    return pc_bytes_starts(path, "[vdso") || pc_bytes_is(path, "[sigpage]") || pc_bytes_is(path, "[vectors]");
}

/** What ART compiles leaves the frame pointer as some native caller set it. */
static bool is_compiled_by_art(struct pc_bytes path) {
    return pc_bytes_ends(path, ".oat") || pc_bytes_ends(path, ".odex") ||
           pc_bytes_starts(path, "[anon:dalvik");
}

static struct pc_mapped_code describe(struct pc_rule_cache *rule_cache, uint32_t mapping) {
    const struct pc_profile *profile = rule_cache->profile;
    const struct pc_mapping row = profile->mappings.at[mapping];
    if (row.flags & PC_MAPPING_DATA)
        return (struct pc_mapped_code){.is_data = true};
    const struct pc_module module = profile->modules.at[row.module];
    const struct pc_bytes path = pc_profile_text(profile, module.path);
    return (struct pc_mapped_code){.module = row.module,
                                   .is_generated = module.kind == PC_MODULE_JIT ||
                                                   module.kind == PC_MODULE_SCRIPT ||
                                                   module.kind == PC_MODULE_ANONYMOUS,
                                   .is_kernel_page = is_kernel_page(path),
                                   .is_signal_page = pc_bytes_is(path, "[sigpage]"),
                                   .is_compiled_by_art = is_compiled_by_art(path),
                                   .mapped = pc_symbolizer_binary(rule_cache->symbolizer, mapping)};
}

/** Valid until the next call. NULL on failure. */
static const struct pc_mapped_code *code_of(struct pc_rule_cache *rule_cache, uint32_t mapping) {
    const uint32_t known = pc_map_get(&rule_cache->code_of_mapping, mapping, 0);
    if (known)
        return &rule_cache->code.at[known - 1];
    const struct pc_unwind_space *space = rule_cache->space;
    if (space->lock)
        space->lock(space->user);
    const struct pc_mapped_code code = describe(rule_cache, mapping);
    if (space->unlock)
        space->unlock(space->user);
    return PC_VEC_PUSH(rule_cache->arena, &rule_cache->code, code) &&
                   pc_map_put(rule_cache->arena, &rule_cache->code_of_mapping, mapping, 0,
                              (uint32_t)rule_cache->code.count)
               ? &rule_cache->code.at[rule_cache->code.count - 1]
               : NULL;
}

uint32_t pc_rule_cache_module(const struct pc_rule_cache *rule_cache, uint32_t mapping) {
    const uint32_t known = pc_map_get(&rule_cache->code_of_mapping, mapping, 0);
    return known ? rule_cache->code.at[known - 1].module : 0;
}

/* ---- Rules ---- */

/** False if there is no binary for the address. Else the caller has to unlock it. */
static bool lock_binary(const struct pc_mapped_binary *mapped, const struct pc_cached_rule *entry,
                        uint64_t *vaddr_out) {
    const uint64_t back = !entry->interrupted;
    if (!pc_mapped_binary_lock(mapped, entry->address - back, vaddr_out))
        return false;
    *vaddr_out += back;
    if (mapped->binary->elf) // A Breakpad file has neither code nor tables that we read.
        return true;
    pc_mapped_binary_unlock(mapped);
    return false;
}

/** A file that is missing may or may not keep frame pointers. Generated code does, since no profiler could
 *  walk it otherwise, and so do the 64-bit vDSOs. */
static enum pc_exit_kind exit_without_binary(const struct pc_machine *machine,
                                             const struct pc_mapped_code *code) {
    if (code->is_signal_page) // Arm's, which holds nothing else.
        return PC_EXIT_SIGRETURN;
    return code->is_generated || (code->is_kernel_page && machine->word_bytes == 8) ? PC_EXIT_FRAME_POINTER
                                                                                    : PC_EXIT_NO_BINARY;
}

static struct pc_cached_rule work_out(struct pc_rule_cache *rule_cache, uint64_t address, bool interrupted) {
    struct pc_cached_rule entry = {.address = address, .exit = PC_EXIT_GARBAGE, .interrupted = interrupted};
    const uint32_t mapping = rule_cache->space->find_mapping(rule_cache->space->user, address);
    const struct pc_mapped_code *code = mapping ? code_of(rule_cache, mapping) : NULL;
    if (!code || code->is_data)
        return entry;
    entry.mapping = mapping;
    entry.kernel_page = code->is_kernel_page;

    uint64_t vaddr = 0;
    struct pc_exit exit = {.kind = exit_without_binary(rule_cache->machine, code)};
    if (lock_binary(&code->mapped, &entry, &vaddr)) {
        exit = pc_tables_find(code->mapped.binary, rule_cache->machine, vaddr, interrupted);
        pc_mapped_binary_unlock(&code->mapped);
    }
    bool by_frame_pointer = exit.kind == PC_EXIT_FRAME_POINTER || exit.kind == PC_EXIT_FRAMELESS;
    entry.exit = (uint8_t)(by_frame_pointer && code->is_compiled_by_art ? PC_EXIT_NO_TABLES : exit.kind);
    entry.rule = exit.rule;
    return entry;
}

static struct pc_rule_cache_slot *find_slot(struct pc_rule_cache *rule_cache, uint64_t address,
                                            bool interrupted) {
    uint32_t generation = rule_cache->space->generation;
    uint64_t hash = (address + ((uint64_t)generation << 32)) * UINT64_C(0x9e3779b97f4a7c15);
    struct pc_rule_cache_slot *slot = &rule_cache->slots[hash >> (64 - SLOT_BITS)];
    if (slot->entry.address != address || slot->generation != generation ||
        slot->entry.interrupted != interrupted || slot->word_bytes != rule_cache->machine->word_bytes) {
        *slot = (struct pc_rule_cache_slot){.entry = work_out(rule_cache, address, interrupted),
                                            .generation = generation,
                                            .word_bytes = rule_cache->machine->word_bytes,
                                            .call_check = NOT_CHECKED};
    }
    return slot;
}

struct pc_cached_rule pc_rule_cache_find(struct pc_rule_cache *rule_cache, uint64_t address,
                                         bool interrupted) {
    return find_slot(rule_cache, address, interrupted)->entry;
}

static enum call_check check_call(struct pc_rule_cache *rule_cache, const struct pc_cached_rule *entry) {
    uint64_t vaddr = 0;
    const struct pc_mapped_code *code = code_of(rule_cache, entry->mapping);
    if (!code || !lock_binary(&code->mapped, entry, &vaddr))
        return MAY_FOLLOW_CALL;
    struct pc_instructions instructions;
    pc_instructions_read(&instructions, rule_cache->machine, code->mapped.binary->elf, vaddr);
    pc_mapped_binary_unlock(&code->mapped);
    return !instructions.present || pc_instructions_follow_call(&instructions) ? MAY_FOLLOW_CALL
                                                                               : FOLLOWS_NO_CALL;
}

bool pc_rule_cache_may_follow_call(struct pc_rule_cache *rule_cache, uint64_t address) {
    struct pc_rule_cache_slot *slot = find_slot(rule_cache, address, false);
    if (slot->call_check == NOT_CHECKED)
        slot->call_check =
            (uint8_t)(slot->entry.mapping ? check_call(rule_cache, &slot->entry) : FOLLOWS_NO_CALL);
    return slot->call_check == MAY_FOLLOW_CALL;
}
