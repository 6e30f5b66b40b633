#include "core/resolve/sites.h"

enum {
    KIND_BITS = 32 - PC_GENERATION_BITS,
    FEWEST_RECENT_BITS = 10,
    MOST_RECENT_BITS = 15,
    MANY_SITES = 8 << 10,
    FEWER_MAPPING_BITS = 3, // Than the table of recent addresses has.
    STRETCH_BITS = 18,      // The addresses of one stretch share a place among the recent mappings.
};

/** Where the addresses at some point of a chain are looked up, and what kind of address they are. */
struct scope {
    struct pc_process_space *process;
    uint64_t context;
    int32_t server;
    uint32_t key; // A generation above the kind.
};

/** Or a gap between mappings. */
struct pc_recent_mapping {
    uint64_t start, size;
    uint64_t base; // The address of offset 0.
    uint32_t generation;
    uint32_t manner; // Of its sites, without their kind.
};

void pc_sites_init(struct pc_sites *sites, struct pc_arena *arena, struct pc_spaces *spaces,
                   const struct pc_quirks *quirks, const struct pc_plan *plan) {
    *sites = (struct pc_sites){.arena = arena,
                               .tables.ctx = arena->ctx,
                               .spaces = spaces,
                               .quirks = quirks,
                               .lowest_address = quirks->low_addresses_are_padding ? 2 : 0,
                               .looks_before_return_addresses = !plan->exact_names && !plan->translates};
}

void pc_sites_close(struct pc_sites *sites) {
    pc_arena_release(&sites->tables);
}

bool pc_sites_prepare(struct pc_sites *sites) {
    if (sites->kernel_generation != sites->spaces->kernel.generation) {
        sites->kernel_generation = sites->spaces->kernel.generation;
        pc_map_clear(&sites->tables, &sites->joint_generations);
    }
    const unsigned bits = sites->rows.count >= MANY_SITES ? MOST_RECENT_BITS : FEWEST_RECENT_BITS;
    if (bits > sites->recent_bits) {
        sites->recent_bits = bits;
        sites->recent = pc_arena_array(&sites->tables, (size_t)1 << bits, sizeof *sites->recent);
        sites->recent_mappings = pc_arena_array(&sites->tables, (size_t)1 << (bits - FEWER_MAPPING_BITS),
                                                sizeof *sites->recent_mappings);
    }
    return sites->recent && sites->recent_mappings && PC_VEC_COVER(sites->arena, &sites->rows, 0) &&
           (sites->sources.count ||
            PC_VEC_PUSH(sites->arena, &sites->sources, (struct pc_site_source){.pid = PC_NO_ID}));
}

/** The small tables need no seed: addresses that are chosen to collide only take the next step. */
static inline size_t place_in_table(uint64_t word, uint32_t key, unsigned bits) {
    return (size_t)((word + key) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

/* ---- Scopes ---- */

/** A scope that has a server, or that tries both the process and the kernel, has a generation of its own. Any
 *  change to a server advances the kernel's generation, which ends all of these. */
static uint32_t joint_generation(struct pc_sites *sites, const struct pc_process_space *process,
                                 uint64_t context, int32_t server) {
    const uint64_t key = server ? (uint64_t)(uint32_t)server << 32 : process->space.generation;
    uint32_t generation = pc_map_get(&sites->joint_generations, key, (uint32_t)context);
    if (!generation) {
        generation = pc_address_spaces_new_generation(&sites->spaces->all);
        pc_map_put(&sites->tables, &sites->joint_generations, key, (uint32_t)context, generation);
    }
    return generation;
}

static inline struct scope scope_of(struct pc_sites *sites, struct pc_process_space *process,
                                    uint64_t context, int32_t server) {
    uint32_t generation = context == PC_CONTEXT_USER ? process->space.generation : sites->kernel_generation;
    if (server || (context != PC_CONTEXT_USER && context != PC_CONTEXT_KERNEL))
        generation = joint_generation(sites, process, context, server);
    return (struct scope){.process = process,
                          .context = context,
                          .server = server,
                          .key = generation << KIND_BITS | PC_SITE_INTERRUPTED};
}

static inline uint32_t kind_of_callers(const struct pc_sites *sites, const struct pc_raw_stack *raw,
                                       uint64_t context) {
    if (raw->unwound && context == PC_CONTEXT_USER)
        return PC_SITE_IN_CALL;
    return !sites->quirks->callers_point_into_call          ? PC_SITE_RETURN_ADDRESS
           : sites->quirks->callers_may_be_return_addresses ? PC_SITE_IN_CALL_OR_RETURN_ADDRESS
                                                            : PC_SITE_IN_CALL;
}

/* ---- Mappings ---- */

static uint32_t source_of(struct pc_sites *sites, struct pc_site_source source) {
    const uint64_t key = source.origin ? (uint64_t)source.origin << 32 : source.mapping;
    uint32_t row = pc_map_get(&sites->source_rows, key, (uint32_t)source.pid);
    if (row) {
        sites->sources.at[row].mapping = PC_MIN(sites->sources.at[row].mapping, source.mapping);
        return row;
    }
    row = (uint32_t)sites->sources.count;
    if (row >> (32 - PC_SITE_MANNER_BITS))
        return pc_fail_at(sites->arena->ctx, PC_E_LIMIT, PC_NO_OFFSET,
                          "more mappings than can be told apart");
    return PC_VEC_PUSH(sites->arena, &sites->sources, source) &&
                   pc_map_put(&sites->tables, &sites->source_rows, key, (uint32_t)source.pid, row)
               ? row
               : 0;
}

static struct pc_recent_mapping find_mapping(struct pc_sites *sites, const struct scope *scope,
                                             uint64_t address) {
    struct pc_spaces *spaces = sites->spaces;
    struct pc_process_space *owner =
        scope->server ? pc_spaces_process(spaces, scope->server) : scope->process;
    struct pc_address_range range = {.end = UINT64_MAX};
    struct pc_site_source source = {.pid = PC_NO_ID};
    bool in_kernel = scope->context == PC_CONTEXT_KERNEL;
    if (owner &&
        (scope->server || scope->context == PC_CONTEXT_USER || scope->context == PC_CONTEXT_EITHER)) {
        owner->is_server |= scope->server != 0;
        range = pc_address_space_find(&spaces->all, &owner->space, address);
        source.origin = owner->shares_sites ? spaces->mapped.at[range.value].origin : 0;
        source.pid = range.value && !source.origin ? owner->pid : PC_NO_ID;
    }
    if (!range.value && (in_kernel || scope->context == PC_CONTEXT_EITHER)) {
        range = pc_range_within(range, pc_address_space_find(&spaces->all, &spaces->kernel, address));
        in_kernel |= range.value != 0;
    }
    const struct pc_mapped mapped = spaces->mapped.at[range.value];
    source.mapping = mapped.mapping;
    return (struct pc_recent_mapping){.start = range.start,
                                      .size = range.end - range.start,
                                      .base = mapped.start,
                                      .generation = scope->key >> KIND_BITS,
                                      .manner = (range.value ? source_of(sites, source) : 0)
                                                    << PC_SITE_MANNER_BITS |
                                                (in_kernel ? PC_SITE_IN_KERNEL : 0)};
}

static inline const struct pc_recent_mapping *mapping_of(struct pc_sites *sites, const struct scope *scope,
                                                         uint64_t address) {
    const uint32_t generation = scope->key >> KIND_BITS;
    struct pc_recent_mapping *mapping = &sites->recent_mappings[place_in_table(
        address >> STRETCH_BITS, generation << 12, sites->recent_bits - FEWER_MAPPING_BITS)];
    if (mapping->generation != generation || address - mapping->start >= mapping->size)
        *mapping = find_mapping(sites, scope, address);
    return mapping;
}

/* ---- Addresses ---- */

static uint32_t add_site(struct pc_sites *sites, const struct pc_waiting_site *site) {
    const uint32_t id = (uint32_t)sites->rows.count;
    return PC_VEC_PUSH(sites->arena, &sites->rows,
                       (struct pc_site){.offset = site->offset, .manner = site->manner}) &&
                   pc_map_put(&sites->tables, &sites->by_offset, site->offset, site->manner, id)
               ? id
               : 0;
}

void pc_sites_finish(struct pc_sites *sites) {
    for (const struct pc_waiting_site *site = sites->waiting, *end = site + sites->waiting_count; site < end;
         site++) {
        const uint32_t id = pc_map_get(&sites->by_offset, site->offset, site->manner);
        *site->out = id ? id : add_site(sites, site);
        if (id && site->scope) // Many callers are seen only once.
            sites->recent[place_in_table(site->address, site->scope, sites->recent_bits)] =
                (struct pc_map_slot){.key = site->address, .subkey = site->scope, .value = id};
    }
    sites->waiting_count = 0;
}

static inline void look_up_later(struct pc_sites *sites, const struct scope *scope, uint64_t address,
                                 uint32_t kind, uint32_t *out) {
    // A call that never returns may be the last instruction of its mapping, so a viewer looks for the call
    // first. A signal handler returns to a trampoline without any call, which may be the first.
    const bool looks_before =
        kind == PC_SITE_RETURN_ADDRESS && sites->looks_before_return_addresses && address;
    const struct pc_recent_mapping *mapping = mapping_of(sites, scope, address - looks_before);
    if (looks_before && mapping->manner >> PC_SITE_MANNER_BITS == 0)
        mapping = mapping_of(sites, scope, address);
    const struct pc_waiting_site site = {.address = address,
                                         .offset = address - mapping->base,
                                         .scope = kind == PC_SITE_INTERRUPTED ? 0 : scope->key | kind,
                                         .manner = mapping->manner | kind,
                                         .out = out};
    pc_map_prefetch(&sites->by_offset, site.offset, site.manner);
    if (sites->waiting_count == PC_WAITING_SITES)
        pc_sites_finish(sites);
    sites->waiting[sites->waiting_count++] = site;
}

/* ---- Stacks ---- */

void pc_sites_leaf(struct pc_sites *sites, struct pc_process_space *process, const struct pc_raw_stack *raw,
                   uint32_t *out) {
    const struct scope scope = scope_of(sites, process, raw->leaf_context, raw->leaf_server);
    look_up_later(sites, &scope, raw->leaf, PC_SITE_INTERRUPTED, out);
}

/** For an entry of a chain that is a context, and that `*next` follows. False if it changes nothing. */
static bool enter_context(struct pc_sites *sites, struct scope *scope, uint64_t context, const uint8_t **next,
                          const uint8_t *end) {
    // Such a one stands among callers. simpleperf writes it over a wrong address
    // (AdjustCallChainGeneratedByKernel in its record.cpp), and hiperf before frames that it borrows from an
    // earlier stack (ReplaceWithCallStack in its perf_event_record.cpp).
    if (context == scope->context && !scope->server)
        return false;
    const bool is_known =
        context == PC_CONTEXT_KERNEL || context == PC_CONTEXT_USER || context == PC_CONTEXT_EITHER;
    if (context == PC_CONTEXT_SERVER && *next < end) {
        *scope = scope_of(sites, scope->process, scope->context, (int32_t)pc_load_le64(*next));
        *next += 8;
    } else if (is_known || sites->quirks->unknown_context) {
        *scope = scope_of(sites, scope->process, is_known ? context : sites->quirks->unknown_context, 0);
    }
    return true;
}

/** Takes callers from `at` on, up to the next entry that is no address, and returns their number. No CPU
 * could predict which are recent, so the loop does not branch on that, and lists those that are not. */
static size_t take_callers(struct pc_sites *sites, const struct scope *scope, uint32_t kind,
                           const uint8_t *at, size_t entries, uint32_t *out) {
    enum { MOST_CALLERS = 128 };
    const uint64_t lowest = sites->lowest_address;
    const struct pc_map_slot *const recent = sites->recent;
    const unsigned bits = sites->recent_bits;
    const uint32_t key = scope->key | kind;
    uint32_t missed[MOST_CALLERS];
    size_t count = 0, missed_count = 0;
    for (entries = PC_MIN(entries, MOST_CALLERS); count < entries; count++) {
        const uint64_t address = pc_load_le64(at + 8 * count);
        if (address - lowest >= PC_CONTEXT_FIRST - lowest)
            break;
        const struct pc_map_slot slot = recent[place_in_table(address, key, bits)];
        out[count] = slot.value;
        missed[missed_count] = (uint32_t)count;
        missed_count += ((slot.key ^ address) | (slot.subkey ^ key)) != 0;
    }
    for (size_t i = 0; i < missed_count; i++)
        look_up_later(sites, scope, pc_load_le64(at + (size_t)8 * missed[i]), kind, &out[missed[i]]);
    return count;
}

/** It goes by the addresses in place of the contexts, which is nearly always right. */
void pc_sites_expect(const struct pc_sites *sites, const struct pc_process_space *process,
                     const struct pc_raw_stack *raw) {
    const uint32_t keys[] = {
        process->space.generation << KIND_BITS | kind_of_callers(sites, raw, PC_CONTEXT_USER),
        sites->kernel_generation << KIND_BITS | kind_of_callers(sites, raw, PC_CONTEXT_KERNEL)};
    for (size_t at = 0; at + 8 <= raw->callers.size; at += 8) {
        const uint64_t address = pc_load_le64(raw->callers.data + at);
        __builtin_prefetch(&sites->recent[place_in_table(address, keys[address >> 63], sites->recent_bits)]);
    }
}

size_t pc_sites_callers(struct pc_sites *sites, struct pc_process_space *process,
                        const struct pc_raw_stack *raw, uint32_t *out) {
    struct scope scope = scope_of(sites, process, raw->leaf_context, raw->leaf_server);
    bool was_interrupted = false; // As the CPU was at the first address after a context.
    size_t depth = 0;
    for (const uint8_t *at = raw->callers.data, *const end = at + raw->callers.size / 8 * 8; at < end;) {
        const uint64_t entry = pc_load_le64(at);
        if (entry >= PC_CONTEXT_FIRST || entry < sites->lowest_address) {
            at += 8;
            was_interrupted |= entry >= PC_CONTEXT_FIRST && enter_context(sites, &scope, entry, &at, end);
        } else if (was_interrupted) {
            look_up_later(sites, &scope, entry, PC_SITE_INTERRUPTED, &out[depth++]);
            was_interrupted = false;
            at += 8;
        } else {
            const size_t count = take_callers(sites, &scope, kind_of_callers(sites, raw, scope.context), at,
                                              (size_t)(end - at) / 8, out + depth);
            depth += count;
            at += 8 * count;
        }
    }
    return depth;
}
