#include "core/resolve/raw_stacks.h"

enum {
    PAGE_BITS = 19, // A chain's id is its page above its place in that, in words.
    FIRST_PAGE_WORDS = 1 << 12,
    PAGE_WORDS = 1 << PAGE_BITS,
    CACHE_LINE_BYTES = 64,
    COLD_CALLERS = 24, // Those nearer the root are in the CPU's cache anyway.
    FEWEST_STALE_WORDS = 1 << 20,
};

struct chain_head {
    uint32_t entries, pid, server;
    uint32_t flags; // The context's low bits, whether it was unwound, and the sample's flags.
};

/** A chain of callers. Most have one leaf only, which therefore needs no further look-up. */
struct chain {
    struct chain_head head;
    uint32_t first_raw_stack, first_leaf_address_id; // 0 until it has one.
    uint8_t address_ids[]; // And a spare byte, so that each can be loaded as 32 bits.
};

void pc_raw_stacks_init(struct pc_raw_stacks *raw_stacks, struct pc_context *ctx, uint64_t most_bytes) {
    *raw_stacks = (struct pc_raw_stacks){.arena.ctx = ctx, .most_bytes = most_bytes};
}

void pc_raw_stacks_deinit(struct pc_raw_stacks *raw_stacks) {
    pc_arena_release(&raw_stacks->arena);
}

static struct chain_head head_of(const struct pc_raw_stack *stack) {
    return (struct chain_head){.entries = (uint32_t)(stack->callers.size / 8),
                               .pid = (uint32_t)stack->pid,
                               .server = (uint32_t)stack->leaf_server,
                               .flags = (uint32_t)(stack->leaf_context & 0xfff) |
                                        (uint32_t)stack->unwound << 12 | (uint32_t)stack->sample_flags << 13};
}

static uint64_t caller_at(const struct pc_raw_stack *stack, size_t index) {
    return pc_load_le64(stack->callers.data + 8 * index);
}

/* ---- Addresses ---- */

/** All processes share the kernel's half of the addresses. A leaf is another frame than a return address. */
static uint32_t subkey_of(uint64_t address, int32_t pid, bool is_leaf) {
    return (address >> 63 ? 0 : (uint32_t)pid << 1) | is_leaf;
}

static uint32_t add_address_id(struct pc_raw_stacks *raw_stacks, uint64_t address, uint32_t subkey) {
    struct pc_raw_stack_tables *t = &raw_stacks->tables;
    // Crowded tables are emptied after each batch, long before this many.
    if (t->addresses.count >= PC_MOST_ADDRESS_IDS)
        pc_fail(raw_stacks->arena.ctx, PC_E_LIMIT, "too many distinct addresses in a few samples");
    if (!pc_ok(raw_stacks->arena.ctx) || !PC_VEC_COVER(&raw_stacks->arena, &t->addresses, 0) ||
        !PC_VEC_PUSH(&raw_stacks->arena, &t->addresses, address))
        return 0;
    pc_map_put(&raw_stacks->arena, &t->address_ids, address, subkey, (uint32_t)t->addresses.count - 1);
    return (uint32_t)t->addresses.count - 1;
}

static inline uint32_t address_id_of(struct pc_raw_stacks *raw_stacks, uint64_t address, int32_t pid,
                                     bool is_leaf) {
    uint32_t subkey = subkey_of(address, pid, is_leaf);
    uint32_t address_id = pc_map_get(&raw_stacks->tables.address_ids, address, subkey);
    return address_id ? address_id : add_address_id(raw_stacks, address, subkey);
}

/* ---- Chains ---- */

static size_t chain_words(size_t entries) {
    return (sizeof(struct chain) + entries * PC_ADDRESS_ID_BYTES + 4) / sizeof(uint32_t);
}

static struct chain *chain_at(const struct pc_raw_stack_tables *t, uint32_t id) {
    return (struct chain *)(t->pages.at[(id >> PAGE_BITS) - 1] + id % PAGE_WORDS);
}

/** Returns the id of room for a chain, or 0 on failure. */
static uint32_t take_room(struct pc_raw_stacks *raw_stacks, size_t words) {
    struct pc_raw_stack_tables *t = &raw_stacks->tables;
    if (words > t->page_words - t->page_used) {
        size_t size = PC_MAX(words, PC_MIN(PC_MAX(2 * t->page_words, FIRST_PAGE_WORDS), PAGE_WORDS));
        uint32_t *page = pc_arena_resize(&raw_stacks->arena, NULL, size, sizeof *page);
        if (!page || !PC_VEC_PUSH(&raw_stacks->arena, &t->pages, page))
            return 0;
        t->page_words = size;
        t->page_used = 0;
    }
    t->page_used += words;
    t->words += words;
    return (uint32_t)(t->pages.count << PAGE_BITS | (t->page_used - words));
}

static bool is_chain(const struct pc_raw_stack_tables *t, const struct chain *chain,
                     const struct chain_head *head, const struct pc_raw_stack *stack) {
    if (memcmp(&chain->head, head, sizeof *head) != 0)
        return false;
    uint64_t difference = 0;
    for (size_t i = 0; i < head->entries; i++)
        difference |= t->addresses.at[pc_address_id_at(chain->address_ids, i)] ^ caller_at(stack, i);
    return difference == 0;
}

/** 0 on failure. */
static uint32_t find_or_add_chain(struct pc_raw_stacks *raw_stacks, const struct pc_raw_stack *stack,
                                  uint64_t hash) {
    struct pc_raw_stack_tables *t = &raw_stacks->tables;
    struct chain_head head = head_of(stack);
    struct pc_probe probe = pc_index_probe(&t->chains, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));)
        if (is_chain(t, chain_at(t, id), &head, stack))
            return id;

    size_t words = chain_words(head.entries);
    uint32_t id = take_room(raw_stacks, words);
    if (!id)
        return 0;
    struct chain *chain = chain_at(t, id);
    *chain = (struct chain){.head = head};
    for (size_t i = 0; i < head.entries; i++)
        pc_store_le32(chain->address_ids + i * PC_ADDRESS_ID_BYTES,
                      address_id_of(raw_stacks, caller_at(stack, i), stack->pid, false));
    uint32_t earlier = PC_MAX(pc_map_get(&t->words_of_process, head.pid, 0), 1);
    pc_map_put(&raw_stacks->arena, &t->words_of_process, head.pid, 0, earlier + (uint32_t)words);
    return pc_ok(raw_stacks->arena.ctx) && pc_index_add(&raw_stacks->arena, &t->chains, hash, id) ? id : 0;
}

/* ---- Stacks ---- */

static struct pc_raw_stack_id find_or_add_raw_stack(struct pc_raw_stacks *raw_stacks,
                                                    const struct pc_raw_stack *stack, uint32_t chain_id) {
    struct pc_raw_stack_tables *t = &raw_stacks->tables;
    struct chain *chain = chain_at(t, chain_id);
    uint32_t id = chain->first_raw_stack, leaf_address_id = chain->first_leaf_address_id;
    if (!id || t->addresses.at[leaf_address_id] != stack->leaf) {
        leaf_address_id = address_id_of(raw_stacks, stack->leaf, stack->pid, true);
        if (!leaf_address_id)
            return (struct pc_raw_stack_id){0};
        if (!chain->first_raw_stack) {
            id = chain->first_raw_stack = ++t->count;
            chain->first_leaf_address_id = leaf_address_id;
        } else if (!(id = pc_map_get(&t->later_leaves, stack->leaf, chain_id))) {
            id = ++t->count;
            pc_map_put(&raw_stacks->arena, &t->later_leaves, stack->leaf, chain_id, id);
        }
    }
    return (struct pc_raw_stack_id){.id = id,
                                    .leaf_address_id = leaf_address_id,
                                    .sibling = chain->first_raw_stack,
                                    .sibling_leaf_address_id = chain->first_leaf_address_id,
                                    .address_ids = chain->address_ids,
                                    .id_generation = raw_stacks->id_generation};
}

/* ---- Several stacks, a step at a time, each step fetching what the next will need ---- */

static uint64_t hash_of(const struct pc_raw_stacks *raw_stacks, const struct pc_raw_stack *stack) {
    struct chain_head head = head_of(stack);
    uint64_t hash = pc_hash_bytes(raw_stacks->arena.ctx->seed, stack->callers.data, stack->callers.size);
    return pc_hash_word(hash + head.flags, (uint64_t)head.pid << 32 | head.server);
}

static void prefetch_chain(const struct pc_raw_stack_tables *t, const struct pc_raw_stack *stack,
                           uint64_t hash) {
    struct pc_probe probe = pc_index_probe(&t->chains, hash);
    uint32_t id = pc_probe_next(&probe);
    size_t entries = stack->callers.size / 8;
    if (id) {
        uintptr_t first = (uintptr_t)chain_at(t, id),
                  last = first + chain_words(entries) * sizeof(uint32_t) - 1;
        for (uintptr_t line = first / CACHE_LINE_BYTES; line <= last / CACHE_LINE_BYTES; line++)
            __builtin_prefetch((const void *)(line * CACHE_LINE_BYTES)); // NOLINT(performance-no-int-to-ptr):
                                                                         // it may be another chain
    }
    for (size_t i = 0; !id && i < PC_MIN(entries, COLD_CALLERS); i++)
        pc_map_prefetch(&t->address_ids, caller_at(stack, i),
                        subkey_of(caller_at(stack, i), stack->pid, false));
}

void pc_raw_stacks_find(struct pc_raw_stacks *raw_stacks, const struct pc_raw_stack *stacks, size_t count,
                        struct pc_raw_stack_id *out) {
    uint64_t hashes[PC_RAW_STACKS_AT_ONCE];
    uint32_t chains[PC_RAW_STACKS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(raw_stacks, &stacks[i]);
        pc_index_prefetch(&raw_stacks->tables.chains, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        prefetch_chain(&raw_stacks->tables, &stacks[i], hashes[i]);
    for (size_t i = 0; i < count; i++)
        chains[i] = find_or_add_chain(raw_stacks, &stacks[i], hashes[i]);
    for (size_t i = 0; i < count; i++)
        out[i] = chains[i] ? find_or_add_raw_stack(raw_stacks, &stacks[i], chains[i])
                           : (struct pc_raw_stack_id){0};
}

/* ---- Forgetting ---- */

void pc_raw_stacks_retire(struct pc_raw_stacks *raw_stacks, int32_t pid) {
    struct pc_raw_stack_tables *t = &raw_stacks->tables;
    uint32_t words = pc_map_get(&t->words_of_process, (uint32_t)pid, 0); // Plus 1.
    if (words > 1) {
        t->stale_words += words - 1;
        pc_map_put(&raw_stacks->arena, &t->words_of_process, (uint32_t)pid, 0, 1);
    }
}

bool pc_raw_stacks_are_crowded(const struct pc_raw_stacks *raw_stacks) {
    const struct pc_raw_stack_tables *t = &raw_stacks->tables;
    uint64_t bytes = t->words * sizeof(uint32_t) + t->addresses.count * sizeof(uint64_t) +
                     ((uint64_t)t->address_ids.mask + t->later_leaves.mask) * sizeof(struct pc_map_slot);
    return t->stale_words > PC_MAX(t->words / 2, FEWEST_STALE_WORDS) ||
           bytes > PC_MIN(raw_stacks->most_bytes, raw_stacks->arena.ctx->limits.memory_bytes / 4);
}

void pc_raw_stacks_forget(struct pc_raw_stacks *raw_stacks) {
    pc_arena_release(&raw_stacks->arena);
    raw_stacks->tables = (struct pc_raw_stack_tables){0};
    raw_stacks->id_generation++;
}
