#include "core/resolve/stacks.h"

/** Where the addresses at some point of a chain are looked up, and what kind of address they are. */
struct place {
    uint64_t marker;
    int32_t server;
    uint32_t frame_flags;
    uint32_t stamp; // For the memos of its sites; 0 in the rare places that have none.
};

static struct place place_of(const struct pc_stacks *stacks, const struct pc_process *process,
                             uint64_t marker, int32_t server, uint32_t frame_flags) {
    struct place place = {marker, server, frame_flags, 0};
    if (!server && (marker == PC_MARKER_USER || marker == PC_MARKER_KERNEL))
        place.stamp = (marker == PC_MARKER_USER ? process->space.generation : stacks->kernel->generation)
                          << 2 |
                      frame_flags >> 1;
    return place;
}

static uint32_t look_up(struct pc_stacks *stacks, struct pc_process *process, const struct place *place,
                        uint64_t address) {
    struct pc_spaces *spaces = &stacks->threads->spaces;
    struct pc_frame frame = {.address = address, .flags = place->frame_flags};
    struct pc_process *owner = place->server ? pc_threads_process(stacks->threads, place->server) : process;
    if (!owner)
        return 0;
    owner->is_server |= place->server != 0;
    if (place->server || place->marker == PC_MARKER_USER || place->marker == PC_MARKER_EITHER)
        frame.mapping = pc_space_find(spaces, &owner->space, address);
    if (!frame.mapping && (place->marker == PC_MARKER_KERNEL || place->marker == PC_MARKER_EITHER)) {
        frame.mapping = pc_space_find(spaces, stacks->kernel, address);
        frame.flags |= frame.mapping ? PC_FRAME_KERNEL : 0;
    }
    frame.flags |= place->marker == PC_MARKER_KERNEL ? PC_FRAME_KERNEL : 0;
    if (frame.mapping)
        pc_symbolizer_name(stacks->symbolizer, owner->pid, &frame);
    return pc_profile_frame(stacks->threads->feed->job->profile, &frame);
}

/** The frame of a site that is known in this place; else 0. */
static inline uint32_t known_frame(const struct pc_stacks *stacks, const struct place *place, uint32_t site) {
    return site < stacks->of_site.count && place->stamp && stacks->of_site.at[site].stamp == place->stamp
               ? stacks->of_site.at[site].value
               : 0;
}

static inline uint32_t frame_at(struct pc_stacks *stacks, struct pc_process *process,
                                const struct place *place, uint32_t site, uint64_t address) {
    uint32_t frame = known_frame(stacks, place, site);
    if (!frame && PC_VEC_COVER(stacks->arena, &stacks->of_site, site)) {
        frame = look_up(stacks, process, place, address);
        stacks->of_site.at[site] = (struct pc_memo){frame, place->stamp};
    }
    return frame;
}

static struct place place_of_callers(const struct pc_stacks *stacks, const struct pc_process *process,
                                     const struct pc_raw_stack *raw, uint64_t marker, int32_t server) {
    bool within_call =
        stacks->threads->habits->callers_point_into_call || (raw->unwound && marker == PC_MARKER_USER);
    return place_of(stacks, process, marker, server, within_call ? PC_FRAME_CALLER : PC_FRAME_RETURN_ADDRESS);
}

/** Stores the callers' frames, and returns how many there are. */
static size_t add_callers(struct pc_stacks *stacks, struct pc_process *process,
                          const struct pc_raw_stack *raw, const uint8_t *sites, uint32_t *frames) {
    const struct pc_habits *habits = stacks->threads->habits;
    const uint64_t lowest = habits->low_addresses_are_padding ? 2 : 0;
    struct place callers = place_of_callers(stacks, process, raw, raw->leaf_marker, raw->leaf_server),
                 interrupted = callers;
    const struct place *place = &callers;
    size_t depth = 0;
    for (size_t i = 0, entries = raw->callers.size / 8; i < entries; i++) {
        uint64_t entry = pc_load_le64(raw->callers.data + 8 * i);
        if (entry >= lowest && entry < PC_MARKER_FIRST) {
            frames[depth++] = frame_at(stacks, process, place, pc_site_at(sites, i), entry);
            place = &callers;
        } else if (entry >= PC_MARKER_FIRST) {
            bool is_known = entry == PC_MARKER_KERNEL || entry == PC_MARKER_USER || entry == PC_MARKER_EITHER;
            if (entry == PC_MARKER_SERVER && i + 1 < entries)
                callers = place_of_callers(stacks, process, raw, callers.marker,
                                           (int32_t)pc_load_le64(raw->callers.data + 8 * ++i));
            else if (is_known || habits->unknown_marker)
                callers =
                    place_of_callers(stacks, process, raw, is_known ? entry : habits->unknown_marker, 0);
            // The first address after a marker is where that context stood.
            interrupted = place_of(stacks, process, callers.marker, callers.server, 0);
            place = &interrupted;
        }
    }
    return depth;
}

static uint32_t make_stack(struct pc_stacks *stacks, struct pc_process *process,
                           const struct pc_raw_stack *raw, const struct pc_shape *shape, uint32_t stamp) {
    struct pc_feed *feed = stacks->threads->feed;
    struct place place = place_of(stacks, process, raw->leaf_marker, raw->leaf_server, 0);
    uint32_t leaf = frame_at(stacks, process, &place, shape->leaf_site, raw->leaf);
    struct pc_memo sibling = stacks->of_shape.at[shape->sibling];
    uint32_t its_leaf =
        leaf && sibling.stamp == stamp ? known_frame(stacks, &place, shape->sibling_leaf_site) : 0;
    uint32_t stack = its_leaf ? pc_feed_sibling_stack(feed, sibling.value, its_leaf, leaf) : 0;
    if (stack || !PC_VEC_RESERVE(stacks->arena, &stacks->frames, raw->callers.size / 8 + 1))
        return stack;
    stacks->frames.at[0] = leaf;
    size_t depth = 1 + add_callers(stacks, process, raw, shape->sites, stacks->frames.at + 1);
    return pc_ok(feed->job->ctx) ? pc_feed_stack(feed, stacks->frames.at, depth, raw->sample_flags) : 0;
}

uint32_t pc_stacks_get(struct pc_stacks *stacks, struct pc_process *process, const struct pc_raw_stack *raw,
                       const struct pc_shape *shape) {
    if (shape->id && shape->era != stacks->era) {
        stacks->of_site.count = stacks->of_shape.count = 0;
        stacks->era = shape->era;
    }
    if (!shape->id || !PC_VEC_COVER(stacks->arena, &stacks->of_shape, shape->id))
        return 0;
    // Generations come from one clock, so this changes whenever either does.
    uint32_t stamp = PC_MAX(process->space.generation, stacks->kernel->generation);
    if (stacks->of_shape.at[shape->id].stamp != stamp)
        stacks->of_shape.at[shape->id] =
            (struct pc_memo){make_stack(stacks, process, raw, shape, stamp), stamp};
    return stacks->of_shape.at[shape->id].value;
}

void pc_stacks_prefetch(const struct pc_stacks *stacks, const struct pc_shape *shape) {
    if (shape->sibling < stacks->of_shape.count)
        __builtin_prefetch(
            &stacks->of_shape.at[shape->id < stacks->of_shape.count ? shape->id : shape->sibling]);
    if (shape->id < stacks->of_shape.count)
        return;
    if (shape->leaf_site < stacks->of_site.count)
        __builtin_prefetch(&stacks->of_site.at[shape->leaf_site]);
    if (shape->sibling_leaf_site < stacks->of_site.count)
        __builtin_prefetch(&stacks->of_site.at[shape->sibling_leaf_site]);
    __builtin_prefetch(shape->sites);
}

void pc_stacks_prefetch_frames(const struct pc_stacks *stacks, const struct pc_shape *shape, unsigned step) {
    enum { CACHE_LINE_FRAMES = 16 };
    const struct pc_profile *profile = stacks->threads->feed->job->profile;
    if (shape->sibling >= stacks->of_shape.count)
        return;
    uint32_t known = shape->id < stacks->of_shape.count ? shape->id : shape->sibling;
    const struct pc_stack *stack = &profile->stacks.at[stacks->of_shape.at[known].value];
    if (step < 3) {
        __builtin_prefetch(step == 1 ? (const void *)stack : &profile->chains.at[stack->callers]);
        return;
    }
    struct pc_chain chain = profile->chains.at[stack->callers];
    for (size_t i = 0; i < chain.depth; i += CACHE_LINE_FRAMES)
        __builtin_prefetch(chain.frames + i);
}
