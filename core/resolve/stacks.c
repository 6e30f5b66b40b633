#include "core/resolve/stacks.h"

enum { CACHE_LINE_WORDS = 16, MOST_CACHE_BYTES = 256 << 20, SMALL_CACHE_BYTES = 40 << 20 };

/** All that decides what a chain's addresses mean. */
struct chain_head {
    uint32_t entries;
    uint32_t user_generation, kernel_generation;
    uint32_t server;
    uint32_t style; // The marker's low bits, whether it was unwound, and the sample's flags.
};

enum { HEAD_WORDS = sizeof(struct chain_head) / sizeof(uint32_t) };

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

static uint32_t site_at(struct pc_stacks *stacks, struct pc_process *process, struct place place,
                        uint64_t address, uint32_t flags) {
    if (place.server || (place.marker != PC_MARKER_USER && place.marker != PC_MARKER_KERNEL)) // Rare.
        return add_site(stacks, address, frame_at(stacks, process, place, address, flags));
    uint32_t generation =
        place.marker == PC_MARKER_USER ? process->space.generation : stacks->kernel.generation;
    uint32_t subkey = generation << 2 | flags >> 1;
    uint32_t site = pc_map_get(&stacks->tables.sites, address, subkey);
    if (!site) {
        site = add_site(stacks, address, frame_at(stacks, process, place, address, flags));
        pc_map_put(&stacks->cache, &stacks->tables.sites, address, subkey, site);
    }
    return site;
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

static void resolve_callers(struct pc_stacks *stacks, const struct pc_stack_query *q, uint32_t *sites,
                            size_t entries) {
    const struct pc_habits *habits = stacks->threads->habits;
    struct place place = {q->leaf_marker, q->leaf_server};
    bool was_interrupted = false; // The first address after a marker is where that context stood.
    for (size_t i = 0; i < entries; i++) {
        uint64_t address = caller_at(q, i);
        if (address >= PC_MARKER_FIRST || (address < 2 && habits->low_addresses_are_padding)) {
            sites[i] = blank_site(stacks, address);
            if (address == PC_MARKER_SERVER && i + 1 < entries) {
                place.server = (int32_t)caller_at(q, ++i);
                sites[i] = blank_site(stacks, caller_at(q, i));
            } else if (address >= PC_MARKER_FIRST) {
                place = after_marker(place, address, habits);
                was_interrupted = true;
            }
            continue;
        }
        bool within_call = habits->callers_point_into_call || (q->unwound && place.marker == PC_MARKER_USER);
        uint32_t flags = was_interrupted ? 0 : within_call ? PC_FRAME_CALLER : PC_FRAME_RETURN_ADDRESS;
        sites[i] = site_at(stacks, q->process, place, address, flags);
        was_interrupted = false;
    }
}

static bool is_chain(const struct pc_stack_tables *t, uint32_t chain, const struct chain_head *head,
                     const struct pc_stack_query *q) {
    if (memcmp(t->chains.at + chain, head, sizeof *head) != 0)
        return false;
    const uint32_t *sites = t->chains.at + chain + HEAD_WORDS;
    uint64_t difference = 0;
    for (size_t i = 0; i < head->entries; i++)
        difference |= t->addresses.at[sites[i]] ^ caller_at(q, i);
    return difference == 0;
}

/** 0 on failure. */
static uint32_t find_or_add_chain(struct pc_stacks *stacks, const struct pc_stack_query *q) {
    struct pc_stack_tables *t = &stacks->tables;
    struct chain_head head = head_of(stacks, q);
    struct pc_probe probe = pc_index_probe(&t->index, q->hash);
    for (uint32_t chain; (chain = pc_probe_next(&probe));)
        if (is_chain(t, chain, &head, q))
            return chain;

    size_t chain = PC_MAX(t->chains.count, 1), end = chain + HEAD_WORDS + head.entries;
    if (!PC_VEC_RESERVE(&stacks->cache, &t->chains, end))
        return 0;
    t->chains.count = end;
    memcpy(t->chains.at + chain, &head, sizeof head);
    resolve_callers(stacks, q, t->chains.at + chain + HEAD_WORDS, head.entries);
    return pc_ok(stacks->cache.ctx) && pc_index_add(&stacks->cache, &t->index, q->hash, (uint32_t)chain)
               ? (uint32_t)chain
               : 0;
}

static uint32_t make_stack(struct pc_stacks *stacks, const struct pc_stack_query *q, uint32_t chain) {
    struct pc_stack_tables *t = &stacks->tables;
    size_t entries = q->callers.size / 8, depth = 0;
    uint32_t leaf = site_at(stacks, q->process, (struct place){q->leaf_marker, q->leaf_server}, q->leaf, 0);
    if (!leaf || !PC_VEC_RESERVE(&stacks->cache, &t->scratch, entries + 1))
        return 0;
    const uint32_t *sites = t->chains.at + chain + HEAD_WORDS, *frame_of = t->frames.at;
    uint32_t *frames = t->scratch.at;
    frames[depth++] = frame_of[leaf];
    for (size_t i = 0; i < entries; i++) {
        frames[depth] = frame_of[sites[i]];
        depth += frames[depth] != 0;
    }
    return pc_feed_stack(stacks->threads->feed, frames, depth, q->sample_flags);
}

/* ---- The steps ---- */

void pc_stacks_begin(struct pc_stacks *stacks, struct pc_stack_query *query) {
    struct chain_head head = head_of(stacks, query);
    query->hash =
        pc_hash_word(query->callers_hash, (uint64_t)head.user_generation << 32 | head.kernel_generation);
    query->hash = pc_hash_word(query->hash, (uint64_t)head.server << 32 | head.style);
    pc_index_prefetch(&stacks->tables.index, query->hash);
}

void pc_stacks_prefetch(struct pc_stacks *stacks, struct pc_stack_query *query) {
    const struct pc_stack_tables *t = &stacks->tables;
    struct pc_probe probe = pc_index_probe(&t->index, query->hash);
    uint32_t chain = pc_probe_next(&probe);
    if (!chain)
        return;
    size_t end = PC_MIN(t->chains.count, chain + HEAD_WORDS + query->callers.size / 8);
    for (size_t at = chain; at < end; at += CACHE_LINE_WORDS)
        __builtin_prefetch(t->chains.at + at);
    __builtin_prefetch(t->chains.at + end - 1);
    pc_map_prefetch(&t->stacks, query->leaf, chain);
}

uint32_t pc_stacks_finish(struct pc_stacks *stacks, const struct pc_stack_query *query) {
    uint32_t chain = query->leaf_marker ? find_or_add_chain(stacks, query) : 0;
    if (!chain)
        return 0;
    uint32_t known = pc_map_get(&stacks->tables.stacks, query->leaf, chain);
    if (known)
        return known - 1;
    uint32_t stack = make_stack(stacks, query, chain);
    pc_map_put(&stacks->cache, &stacks->tables.stacks, query->leaf, chain, stack + 1);
    return stack;
}

void pc_stacks_forget(struct pc_stacks *stacks) {
    pc_arena_release(&stacks->cache);
    stacks->tables = (struct pc_stack_tables){0};
}

void pc_stacks_bound(struct pc_stacks *stacks) {
    const struct pc_stack_tables *t = &stacks->tables;
    uint64_t bytes = (uint64_t)t->chains.count * 4 + (uint64_t)t->addresses.count * 12 +
                     ((uint64_t)t->sites.mask + t->stacks.mask) * sizeof(struct pc_map_slot);
    uint64_t most = stacks->threads->feed->job->keeps_no_stacks ? SMALL_CACHE_BYTES : MOST_CACHE_BYTES;
    if (bytes > PC_MIN(most, stacks->cache.ctx->options.max_memory_bytes / 4))
        pc_stacks_forget(stacks);
}
