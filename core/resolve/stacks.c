#include "core/resolve/stacks.h"

enum {
    CACHE_LINE_WORDS = 16,
    COLD_CALLERS = 24,
    FEWEST_STALE_WORDS = 1 << 20,
    MOST_CACHE_BYTES = 256 << 20,
    SMALL_CACHE_BYTES = 40 << 20
};

/** All that decides what a chain's addresses mean. */
struct chain_head {
    uint32_t entries;
    uint32_t user_generation, kernel_generation;
    uint32_t server;
    uint32_t style; // The marker's low bits, whether it was unwound, and the sample's flags.
};

/** A chain of callers as recorded. Most have one leaf only, which therefore needs no further look-up. */
struct chain {
    struct chain_head head;
    uint32_t first_leaf[2];    // Its address, in halves, since records are aligned to 4.
    uint32_t first_leaf_frame; // 0 until the chain has a stack.
    uint32_t first_stack;
    uint8_t sites[]; // SITE_BYTES each, and a spare byte, so that each can be loaded as 32 bits.
};

enum { SITE_BYTES = 3, MOST_SITES = 1 << 8 * SITE_BYTES };

static size_t chain_words(size_t entries) {
    return (sizeof(struct chain) + entries * SITE_BYTES + 4) / sizeof(uint32_t);
}

static struct chain *chain_at(const struct pc_stacks *stacks, uint32_t id) {
    return (struct chain *)(stacks->tables.chains.at + id);
}

static uint32_t site_in(const struct chain *chain, size_t index) {
    return pc_load_le32(chain->sites + index * SITE_BYTES) % MOST_SITES;
}

/** In ascending order only. */
static void set_site(struct chain *chain, size_t index, uint32_t site) {
    pc_store_le32(chain->sites + index * SITE_BYTES, site);
}

/** Where the addresses at some point of a chain are looked up. */
struct place {
    uint64_t marker;
    int32_t server;
};

static struct chain_head head_of(const struct pc_stacks *stacks, const struct pc_stack_query *q) {
    return (struct chain_head){(uint32_t)(q->callers.size / 8), q->process->space.generation,
                               stacks->kernel.generation, (uint32_t)q->leaf_server,
                               (uint32_t)(q->leaf_marker & 0xfff) | (uint32_t)q->unwound << 12 |
                                   q->sample_flags << 13};
}

/* ---- Sites ---- */

static uint32_t add_site(struct pc_stacks *stacks, uint64_t address, uint32_t frame) {
    struct pc_stack_tables *t = &stacks->tables;
    size_t site = PC_MAX(t->addresses.count, 1);
    if (site >= MOST_SITES) // Far beyond what a batch can add to a cache within its bound.
        return pc_fail(stacks->cache.ctx, PC_E_LIMIT, "too many distinct addresses in a few samples");
    if (!PC_VEC_RESIZE(&stacks->cache, &t->frames, site + 1) ||
        !PC_VEC_RESIZE(&stacks->cache, &t->addresses, site + 1))
        return 0;
    t->addresses.at[site] = address;
    t->frames.at[site] = frame;
    return (uint32_t)site;
}

static uint32_t frame_at(struct pc_stacks *stacks, struct pc_process *process, struct place place,
                         uint64_t address, uint32_t flags) {
    struct pc_spaces *spaces = &stacks->threads->spaces;
    struct pc_frame frame = {.address = address, .flags = flags};
    struct pc_process *owner = place.server ? pc_threads_process(stacks->threads, place.server) : process;
    if (!owner)
        return 0;
    owner->is_server |= place.server != 0;
    if (place.server || place.marker == PC_MARKER_USER || place.marker == PC_MARKER_EITHER)
        frame.mapping = pc_space_find(spaces, &owner->space, address);
    if (!frame.mapping && (place.marker == PC_MARKER_KERNEL || place.marker == PC_MARKER_EITHER)) {
        frame.mapping = pc_space_find(spaces, &stacks->kernel, address);
        frame.flags |= frame.mapping ? PC_FRAME_KERNEL : 0;
    }
    frame.flags |= place.marker == PC_MARKER_KERNEL ? PC_FRAME_KERNEL : 0;
    if (frame.mapping)
        pc_symbolizer_name(stacks->symbolizer, owner->pid, &frame);
    return pc_profile_frame(stacks->threads->feed->job->profile, &frame);
}

/** What a site is known by, beside its address; 0 for the rare ones that are not cached. */
static uint32_t subkey_of(const struct pc_stacks *stacks, const struct pc_process *process,
                          struct place place, uint32_t flags) {
    if (place.server || (place.marker != PC_MARKER_USER && place.marker != PC_MARKER_KERNEL))
        return 0;
    return (place.marker == PC_MARKER_USER ? process->space.generation : stacks->kernel.generation) << 2 |
           flags >> 1;
}

static uint32_t new_site(struct pc_stacks *stacks, struct pc_process *process, struct place place,
                         uint64_t address, uint32_t flags) {
    uint32_t site = add_site(stacks, address, frame_at(stacks, process, place, address, flags));
    uint32_t subkey = subkey_of(stacks, process, place, flags);
    if (subkey)
        pc_map_put(&stacks->cache, &stacks->tables.sites, address, subkey, site);
    return site;
}

static inline uint32_t site_at(struct pc_stacks *stacks, struct pc_process *process, struct place place,
                               uint64_t address, uint32_t flags) {
    uint32_t subkey = subkey_of(stacks, process, place, flags);
    uint32_t site = subkey ? pc_map_get(&stacks->tables.sites, address, subkey) : 0;
    return site ? site : new_site(stacks, process, place, address, flags);
}

/** For an entry that is no frame. */
static uint32_t blank_site(struct pc_stacks *stacks, uint64_t value) {
    uint32_t site = pc_map_get(&stacks->tables.sites, value, 0);
    if (!site) {
        site = add_site(stacks, value, 0);
        pc_map_put(&stacks->cache, &stacks->tables.sites, value, 0, site);
    }
    return site;
}

/* ---- Chains ---- */

static uint64_t caller_at(const struct pc_stack_query *q, size_t index) {
    return pc_load_le64(q->callers.data + 8 * index);
}

static struct place after_marker(struct place place, uint64_t marker, const struct pc_habits *habits) {
    if (marker != PC_MARKER_KERNEL && marker != PC_MARKER_USER && marker != PC_MARKER_EITHER)
        marker = habits->unknown_marker;
    return marker ? (struct place){marker, 0} : place;
}

static uint32_t caller_flags(const struct pc_stacks *stacks, const struct pc_stack_query *q,
                             struct place place) {
    bool within_call =
        stacks->threads->habits->callers_point_into_call || (q->unwound && place.marker == PC_MARKER_USER);
    return within_call ? PC_FRAME_CALLER : PC_FRAME_RETURN_ADDRESS;
}

static void resolve_callers(struct pc_stacks *stacks, const struct pc_stack_query *q, struct chain *chain) {
    const struct pc_habits *habits = stacks->threads->habits;
    struct place place = {q->leaf_marker, q->leaf_server};
    uint32_t flags = caller_flags(stacks, q, place);
    bool was_interrupted = false; // The first address after a marker is where that context stood.
    for (size_t i = 0, entries = chain->head.entries; i < entries; i++) {
        uint64_t address = caller_at(q, i);
        if (address < PC_MARKER_FIRST && (address >= 2 || !habits->low_addresses_are_padding)) {
            set_site(chain, i, site_at(stacks, q->process, place, address, was_interrupted ? 0 : flags));
            was_interrupted = false;
            continue;
        }
        set_site(chain, i, blank_site(stacks, address));
        if (address == PC_MARKER_SERVER && i + 1 < entries) {
            place.server = (int32_t)caller_at(q, ++i);
            set_site(chain, i, blank_site(stacks, caller_at(q, i)));
        } else if (address >= PC_MARKER_FIRST) {
            place = after_marker(place, address, habits);
            flags = caller_flags(stacks, q, place);
            was_interrupted = true;
        }
    }
}

static bool is_chain(const struct pc_stacks *stacks, const struct chain *chain, const struct chain_head *head,
                     const struct pc_stack_query *q) {
    if (memcmp(&chain->head, head, sizeof *head) != 0)
        return false;
    const uint64_t *addresses = stacks->tables.addresses.at;
    uint64_t difference = 0;
    for (size_t i = 0; i < head->entries; i++)
        difference |= addresses[site_in(chain, i)] ^ caller_at(q, i);
    return difference == 0;
}

void pc_stacks_retire(struct pc_stacks *stacks, struct pc_process *process) {
    if (process->cached.times_forgotten == stacks->times_forgotten)
        stacks->tables.stale_words += process->cached.words;
    process->cached = (struct pc_cache_share){process->space.generation, stacks->times_forgotten, 0};
}

static void add_to_share(struct pc_stacks *stacks, struct pc_process *process, size_t words) {
    if (process->cached.generation != process->space.generation ||
        process->cached.times_forgotten != stacks->times_forgotten)
        pc_stacks_retire(stacks, process);
    process->cached.words += words;
}

/** 0 on failure. */
static uint32_t find_or_add_chain(struct pc_stacks *stacks, const struct pc_stack_query *q, uint64_t hash) {
    struct pc_stack_tables *t = &stacks->tables;
    struct chain_head head = head_of(stacks, q);
    struct pc_probe probe = pc_index_probe(&t->index, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));)
        if (is_chain(stacks, chain_at(stacks, id), &head, q))
            return id;

    size_t id = PC_MAX(t->chains.count, 1), end = id + chain_words(head.entries);
    if (!PC_VEC_RESERVE(&stacks->cache, &t->chains, end))
        return 0;
    t->chains.count = end;
    add_to_share(stacks, q->process, end - id);
    struct chain *chain = chain_at(stacks, (uint32_t)id);
    *chain = (struct chain){.head = head};
    resolve_callers(stacks, q, chain);
    return pc_ok(stacks->cache.ctx) && pc_index_add(&stacks->cache, &t->index, hash, (uint32_t)id)
               ? (uint32_t)id
               : 0;
}

/* ---- Stacks ---- */

static uint32_t make_stack(struct pc_stacks *stacks, const struct pc_stack_query *q,
                           const struct chain *chain, uint32_t leaf) {
    struct pc_stack_tables *t = &stacks->tables;
    struct pc_feed *feed = stacks->threads->feed;
    uint32_t stack = chain->first_leaf_frame
                         ? pc_feed_sibling_stack(feed, chain->first_stack, chain->first_leaf_frame, leaf)
                         : 0;
    if (stack || !PC_VEC_RESERVE(&stacks->cache, &t->scratch, (size_t)chain->head.entries + 1))
        return stack;
    const uint32_t *frame_of = t->frames.at;
    uint32_t *frames = t->scratch.at;
    size_t depth = 0;
    frames[depth++] = leaf;
    for (size_t i = 0, entries = chain->head.entries; i < entries; i++) {
        uint32_t frame = frames[depth] = frame_of[site_in(chain, i)];
        depth += frame != 0;
    }
    return pc_feed_stack(feed, frames, depth, q->sample_flags);
}

static bool is_first_leaf(const struct chain *chain, uint64_t leaf) {
    return chain->first_leaf_frame && memcmp(chain->first_leaf, &leaf, sizeof leaf) == 0;
}

static uint32_t find_or_add_stack(struct pc_stacks *stacks, const struct pc_stack_query *q, uint32_t id) {
    struct pc_stack_tables *t = &stacks->tables;
    struct chain *chain = chain_at(stacks, id);
    if (is_first_leaf(chain, q->leaf))
        return chain->first_stack;
    uint32_t known = chain->first_leaf_frame ? pc_map_get(&t->stacks, q->leaf, id) : 0;
    if (known)
        return known - 1;

    uint32_t site = site_at(stacks, q->process, (struct place){q->leaf_marker, q->leaf_server}, q->leaf, 0);
    if (!site || !pc_ok(stacks->cache.ctx))
        return 0;
    uint32_t stack = make_stack(stacks, q, chain, t->frames.at[site]);
    if (chain->first_leaf_frame) {
        pc_map_put(&stacks->cache, &t->stacks, q->leaf, id, stack + 1);
    } else {
        memcpy(chain->first_leaf, &q->leaf, sizeof q->leaf);
        chain->first_leaf_frame = t->frames.at[site];
        chain->first_stack = stack;
    }
    return stack;
}

/* ---- Several queries, a step at a time, each step fetching what the next will need ---- */

static uint64_t hash_of(const struct pc_stacks *stacks, const struct pc_stack_query *q) {
    struct chain_head head = head_of(stacks, q);
    uint64_t hash =
        pc_hash_word(q->callers_hash, (uint64_t)head.user_generation << 32 | head.kernel_generation);
    return pc_hash_word(hash, (uint64_t)head.server << 32 | head.style);
}

static void prefetch_chain(const struct pc_stacks *stacks, const struct pc_stack_query *q, uint64_t hash) {
    const struct pc_stack_tables *t = &stacks->tables;
    struct pc_probe probe = pc_index_probe(&t->index, hash);
    size_t id = pc_probe_next(&probe), entries = q->callers.size / 8;
    if (id) {
        size_t end = PC_MIN(t->chains.count, id + chain_words(entries));
        for (size_t at = id; at < end; at += CACHE_LINE_WORDS)
            __builtin_prefetch(t->chains.at + at);
        __builtin_prefetch(t->chains.at + end - 1);
        return;
    }
    // The chain is new. Its sites near the root are hot anyway, and most are the process's own.
    struct place user = {PC_MARKER_USER, 0};
    uint32_t subkey = subkey_of(stacks, q->process, user, caller_flags(stacks, q, user));
    for (size_t i = 0; i < PC_MIN(entries, COLD_CALLERS); i++)
        pc_map_prefetch(&t->sites, caller_at(q, i), subkey);
}

static void prefetch_leaf(const struct pc_stacks *stacks, const struct pc_stack_query *q, uint32_t id) {
    if (is_first_leaf(chain_at(stacks, id), q->leaf))
        return;
    pc_map_prefetch(&stacks->tables.stacks, q->leaf, id);
    pc_map_prefetch(&stacks->tables.sites, q->leaf,
                    subkey_of(stacks, q->process, (struct place){q->leaf_marker, 0}, 0));
}

void pc_stacks_resolve(struct pc_stacks *stacks, struct pc_stack_query *queries, size_t count) {
    uint64_t hashes[PC_QUERIES_AT_ONCE];
    uint32_t chains[PC_QUERIES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(stacks, &queries[i]);
        pc_index_prefetch(&stacks->tables.index, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        prefetch_chain(stacks, &queries[i], hashes[i]);
    for (size_t i = 0; i < count; i++) {
        chains[i] = queries[i].leaf_marker ? find_or_add_chain(stacks, &queries[i], hashes[i]) : 0;
        if (chains[i])
            prefetch_leaf(stacks, &queries[i], chains[i]);
    }
    for (size_t i = 0; i < count; i++)
        queries[i].stack = chains[i] ? find_or_add_stack(stacks, &queries[i], chains[i]) : 0;
}

void pc_stacks_forget(struct pc_stacks *stacks) {
    pc_arena_release(&stacks->cache);
    stacks->tables = (struct pc_stack_tables){0};
    stacks->times_forgotten++;
}

void pc_stacks_bound(struct pc_stacks *stacks) {
    const struct pc_stack_tables *t = &stacks->tables;
    uint64_t bytes = (uint64_t)t->chains.count * 4 + (uint64_t)t->addresses.count * 12 +
                     ((uint64_t)t->sites.mask + t->stacks.mask) * sizeof(struct pc_map_slot);
    uint64_t most = stacks->threads->feed->job->keeps_no_stacks ? SMALL_CACHE_BYTES : MOST_CACHE_BYTES;
    bool is_mostly_stale = t->stale_words > PC_MAX(t->chains.count / 2, FEWEST_STALE_WORDS);
    if (is_mostly_stale || bytes > PC_MIN(most, stacks->cache.ctx->options.max_memory_bytes / 4))
        pc_stacks_forget(stacks);
}
