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

void pc_rule_cache_init(struct pc_rule_cache *rule_cache, struct pc_arena *arena,
                        const struct pc_profile *profile, struct pc_symbolizer *symbolizer) {
    *rule_cache = (struct pc_rule_cache){.arena = arena, .profile = profile, .symbolizer = symbolizer};
}

bool pc_rule_cache_reset(struct pc_rule_cache *rule_cache) {
    if (rule_cache->slots)
        memset(rule_cache->slots, 0, sizeof *rule_cache->slots << SLOT_BITS);
    else
        rule_cache->slots = pc_arena_array(rule_cache->arena, 1 << SLOT_BITS, sizeof *rule_cache->slots);
    return rule_cache->slots;
}

/** NULL if there is no binary for the address. Else the caller has to unlock it. */
static struct pc_binary *lock_binary(struct pc_rule_cache *rule_cache, const struct pc_cached_rule *entry,
                                     uint64_t *vaddr_out) {
    struct pc_binary *binary = pc_symbolizer_binary(rule_cache->symbolizer, entry->mapping);
    uint64_t back = !entry->interrupted;
    if (!binary ||
        !pc_symbolizer_vaddr(rule_cache->symbolizer, entry->mapping, entry->address - back, vaddr_out) ||
        !pc_symbolizer_lock(rule_cache->symbolizer, binary))
        return NULL;
    *vaddr_out += back;
    if (binary->elf) // A Breakpad file has neither code nor tables that we read.
        return binary;
    pc_symbolizer_unlock(rule_cache->symbolizer, binary);
    return NULL;
}

static bool is_kernel_page(struct pc_bytes path) {
    return pc_bytes_starts(path, "[vdso") || pc_bytes_is(path, "[sigpage]") || pc_bytes_is(path, "[vectors]");
}

/** What ART compiles leaves the frame pointer as some native caller set it. */
static bool is_compiled_by_art(struct pc_bytes path) {
    return pc_bytes_ends(path, ".oat") || pc_bytes_ends(path, ".odex") ||
           pc_bytes_starts(path, "[anon:dalvik");
}

/** A file that is missing may or may not keep frame pointers. Generated code does, since no profiler could
 *  walk it otherwise, and so do the 64-bit vDSOs. */
static enum pc_exit_kind exit_without_binary(const struct pc_machine *machine, struct pc_bytes path,
                                             enum pc_module_kind kind) {
    if (pc_bytes_is(path, "[sigpage]")) // Arm's, which holds nothing else.
        return PC_EXIT_SIGRETURN;
    bool generated = kind == PC_MODULE_JIT || kind == PC_MODULE_SCRIPT || kind == PC_MODULE_ANONYMOUS;
    return generated || (is_kernel_page(path) && machine->word_bytes == 8) ? PC_EXIT_FRAME_POINTER
                                                                           : PC_EXIT_NO_BINARY;
}

static struct pc_cached_rule work_out(struct pc_rule_cache *rule_cache, uint64_t address, bool interrupted) {
    const struct pc_profile *profile = rule_cache->profile;
    struct pc_cached_rule entry = {.address = address, .exit = PC_EXIT_GARBAGE, .interrupted = interrupted};
    uint32_t mapping = rule_cache->space->find_mapping(rule_cache->space->user, address);
    if (!mapping || profile->mappings.at[mapping].flags & PC_MAPPING_DATA)
        return entry;
    struct pc_module module = profile->modules.at[profile->mappings.at[mapping].module];
    struct pc_bytes path = pc_profile_text(profile, module.path);
    entry.mapping = mapping;
    entry.kernel_page = is_kernel_page(path);

    uint64_t vaddr = 0;
    struct pc_binary *binary = lock_binary(rule_cache, &entry, &vaddr);
    struct pc_exit exit =
        binary ? pc_tables_find(binary, rule_cache->machine, vaddr, interrupted)
               : (struct pc_exit){.kind = exit_without_binary(rule_cache->machine, path, module.kind)};
    if (binary)
        pc_symbolizer_unlock(rule_cache->symbolizer, binary);
    bool by_frame_pointer = exit.kind == PC_EXIT_FRAME_POINTER || exit.kind == PC_EXIT_FRAMELESS;
    entry.exit = (uint8_t)(by_frame_pointer && is_compiled_by_art(path) ? PC_EXIT_NO_TABLES : exit.kind);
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
    struct pc_binary *binary = lock_binary(rule_cache, entry, &vaddr);
    if (!binary)
        return MAY_FOLLOW_CALL;
    struct pc_instructions code;
    pc_instructions_read(&code, rule_cache->machine, binary->elf, vaddr);
    pc_symbolizer_unlock(rule_cache->symbolizer, binary);
    return !code.present || pc_instructions_follow_call(&code) ? MAY_FOLLOW_CALL : FOLLOWS_NO_CALL;
}

bool pc_rule_cache_may_follow_call(struct pc_rule_cache *rule_cache, uint64_t address) {
    struct pc_rule_cache_slot *slot = find_slot(rule_cache, address, false);
    if (slot->call_check == NOT_CHECKED)
        slot->call_check =
            (uint8_t)(slot->entry.mapping ? check_call(rule_cache, &slot->entry) : FOLLOWS_NO_CALL);
    return slot->call_check == MAY_FOLLOW_CALL;
}
