#include "core/resolve/stacks.h"

void pc_stacks_init(struct pc_stacks *stacks, struct pc_threads *threads, struct pc_symbolizer *symbolizer,
                    struct pc_address_space *kernel) {
    *stacks = (struct pc_stacks){
        .arena = threads->arena, .threads = threads, .symbolizer = symbolizer, .kernel = kernel};
}

/** Where the addresses at some point of a chain are looked up, and what kind of address they are. */
struct scope {
    uint64_t context;
    int32_t server;
    uint32_t frame_flags;
    bool may_be_return_address; // Despite `frame_flags`.
    uint32_t space_generation;  // The key for cached frames; 0 in the rare scopes that are not cached.
};

static struct scope scope_of(const struct pc_stacks *stacks, const struct pc_process *process,
                             uint64_t context, int32_t server, uint32_t frame_flags) {
    struct scope scope = {.context = context, .server = server, .frame_flags = frame_flags};
    if (!server && (context == PC_CONTEXT_USER || context == PC_CONTEXT_KERNEL))
        scope.space_generation =
            (context == PC_CONTEXT_USER ? process->space.generation : stacks->kernel->generation) << 2 |
            frame_flags >> 1;
    return scope;
}

/** All callers of a recording are of one kind, so those whose code is unknown go by the others. */
static void check_call_site(struct pc_stacks *stacks, struct pc_frame *frame) {
    enum pc_call_site found = frame->mapping
                                  ? pc_call_site_of(stacks->symbolizer, frame->mapping, frame->address)
                                  : PC_CALL_SITE_UNKNOWN;
    if (found != PC_CALL_SITE_UNKNOWN)
        stacks->call_sites = found;
    if (stacks->call_sites == PC_CALL_SITE_AFTER_CALL)
        frame->flags ^= PC_FRAME_CALLER | PC_FRAME_RETURN_ADDRESS;
}

/** Gives the frame the mapping that holds `address` in this scope, if there is one. */
static void find_mapping(struct pc_stacks *stacks, struct pc_process *owner, const struct scope *scope,
                         uint64_t address, struct pc_frame *frame) {
    struct pc_address_spaces *spaces = &stacks->threads->spaces;
    if (scope->server || scope->context == PC_CONTEXT_USER || scope->context == PC_CONTEXT_EITHER)
        frame->mapping = pc_address_space_find(spaces, &owner->space, address);
    if (!frame->mapping && (scope->context == PC_CONTEXT_KERNEL || scope->context == PC_CONTEXT_EITHER)) {
        frame->mapping = pc_address_space_find(spaces, stacks->kernel, address);
        frame->flags |= frame->mapping ? PC_FRAME_KERNEL : 0;
    }
}

static uint32_t look_up(struct pc_stacks *stacks, struct pc_process *process, const struct scope *scope,
                        uint64_t address) {
    const struct pc_plan *plan = &stacks->threads->feed->job->plan;
    struct pc_frame frame = {.address = address, .flags = scope->frame_flags};
    struct pc_process *owner = scope->server ? pc_threads_process(stacks->threads, scope->server) : process;
    if (!owner)
        return 0;
    owner->is_server |= scope->server != 0;
    // A call that never returns may be the last instruction of its mapping, so a viewer looks for the call
    // first. A signal handler returns to a trampoline without any call, which may be the first.
    if (scope->frame_flags & PC_FRAME_RETURN_ADDRESS && !plan->exact_names && !plan->translates && address)
        find_mapping(stacks, owner, scope, address - 1, &frame);
    if (!frame.mapping)
        find_mapping(stacks, owner, scope, address, &frame);
    frame.flags |= scope->context == PC_CONTEXT_KERNEL ? PC_FRAME_KERNEL : 0;
    if (scope->may_be_return_address && plan->keeps_stacks)
        check_call_site(stacks, &frame);
    if (frame.mapping)
        pc_symbolizer_name(stacks->symbolizer, owner->pid, &frame);
    return pc_profile_frame(stacks->threads->feed->job->profile, &frame);
}

/** The frame that is cached for an address in this scope, or 0. */
static inline uint32_t known_frame(const struct pc_stacks *stacks, const struct scope *scope,
                                   uint32_t address_id) {
    return address_id < stacks->of_address_id.count && scope->space_generation &&
                   stacks->of_address_id.at[address_id].space_generation == scope->space_generation
               ? stacks->of_address_id.at[address_id].value
               : 0;
}

static inline uint32_t frame_at(struct pc_stacks *stacks, struct pc_process *process,
                                const struct scope *scope, uint32_t address_id, uint64_t address) {
    uint32_t frame = known_frame(stacks, scope, address_id);
    if (!frame && PC_VEC_COVER(stacks->arena, &stacks->of_address_id, address_id)) {
        frame = look_up(stacks, process, scope, address);
        stacks->of_address_id.at[address_id] =
            (struct pc_cache_entry){.value = frame, .space_generation = scope->space_generation};
    }
    return frame;
}

static struct scope scope_of_callers(const struct pc_stacks *stacks, const struct pc_process *process,
                                     const struct pc_raw_stack *raw, uint64_t context, int32_t server) {
    const struct pc_quirks *quirks = stacks->threads->quirks;
    bool unwound = raw->unwound && context == PC_CONTEXT_USER;
    struct scope scope =
        scope_of(stacks, process, context, server,
                 unwound || quirks->callers_point_into_call ? PC_FRAME_CALLER : PC_FRAME_RETURN_ADDRESS);
    scope.may_be_return_address = quirks->callers_may_be_return_addresses && !unwound;
    return scope;
}

/** Stores the callers' frames, and returns how many there are. */
static size_t add_callers(struct pc_stacks *stacks, struct pc_process *process,
                          const struct pc_raw_stack *raw, const uint8_t *address_ids, uint32_t *frames) {
    const struct pc_quirks *quirks = stacks->threads->quirks;
    const uint64_t lowest = quirks->low_addresses_are_padding ? 2 : 0;
    struct scope callers = scope_of_callers(stacks, process, raw, raw->leaf_context, raw->leaf_server),
                 interrupted = callers;
    const struct scope *scope = &callers;
    size_t depth = 0;
    for (size_t i = 0, entries = raw->callers.size / 8; i < entries; i++) {
        uint64_t entry = pc_load_le64(raw->callers.data + 8 * i);
        if (entry >= lowest && entry < PC_CONTEXT_FIRST) {
            frames[depth++] = frame_at(stacks, process, scope, pc_address_id_at(address_ids, i), entry);
            scope = &callers;
        } else if (entry >= PC_CONTEXT_FIRST) {
            bool is_known =
                entry == PC_CONTEXT_KERNEL || entry == PC_CONTEXT_USER || entry == PC_CONTEXT_EITHER;
            // A context that changes nothing stands among callers. simpleperf writes one over a wrong address
            // (AdjustCallChainGeneratedByKernel in its record.cpp), and hiperf before frames that it borrows
            // from an earlier stack (ReplaceWithCallStack in its perf_event_record.cpp).
            if (entry == callers.context && !callers.server)
                continue;
            if (entry == PC_CONTEXT_SERVER && i + 1 < entries)
                callers = scope_of_callers(stacks, process, raw, callers.context,
                                           (int32_t)pc_load_le64(raw->callers.data + 8 * ++i));
            else if (is_known || quirks->unknown_context)
                callers =
                    scope_of_callers(stacks, process, raw, is_known ? entry : quirks->unknown_context, 0);
            // The first address after a context is where the CPU was interrupted, not a return address.
            interrupted = scope_of(stacks, process, callers.context, callers.server, 0);
            scope = &interrupted;
        }
    }
    return depth;
}

static uint32_t make_stack(struct pc_stacks *stacks, struct pc_process *process,
                           const struct pc_raw_stack *raw, const struct pc_raw_stack_id *raw_stack_id,
                           uint32_t space_generation) {
    struct pc_feed *feed = stacks->threads->feed;
    struct scope scope = scope_of(stacks, process, raw->leaf_context, raw->leaf_server, 0);
    uint32_t leaf = frame_at(stacks, process, &scope, raw_stack_id->leaf_address_id, raw->leaf);
    struct pc_cache_entry sibling = stacks->of_raw_stack.at[raw_stack_id->sibling];
    uint32_t its_leaf = leaf && sibling.space_generation == space_generation
                            ? known_frame(stacks, &scope, raw_stack_id->sibling_leaf_address_id)
                            : 0;
    uint32_t stack = its_leaf ? pc_feed_sibling_stack(feed, sibling.value, its_leaf, leaf) : 0;
    if (stack || !PC_VEC_RESERVE(stacks->arena, &stacks->frames, raw->callers.size / 8 + 1))
        return stack;
    stacks->frames.at[0] = leaf;
    size_t depth = 1 + add_callers(stacks, process, raw, raw_stack_id->address_ids, stacks->frames.at + 1);
    return pc_ok(feed->job->ctx) ? pc_feed_stack(feed, stacks->frames.at, depth, raw->sample_flags) : 0;
}

uint32_t pc_stacks_get(struct pc_stacks *stacks, struct pc_process *process, const struct pc_raw_stack *raw,
                       const struct pc_raw_stack_id *raw_stack_id) {
    if (raw_stack_id->id && raw_stack_id->id_generation != stacks->id_generation) {
        stacks->of_address_id.count = stacks->of_raw_stack.count = 0;
        stacks->id_generation = raw_stack_id->id_generation;
    }
    if (!raw_stack_id->id || !PC_VEC_COVER(stacks->arena, &stacks->of_raw_stack, raw_stack_id->id))
        return 0;
    // Generations come from one counter, so this changes whenever either does.
    uint32_t space_generation = PC_MAX(process->space.generation, stacks->kernel->generation);
    if (stacks->of_raw_stack.at[raw_stack_id->id].space_generation != space_generation)
        stacks->of_raw_stack.at[raw_stack_id->id] =
            (struct pc_cache_entry){.value = make_stack(stacks, process, raw, raw_stack_id, space_generation),
                                    .space_generation = space_generation};
    return stacks->of_raw_stack.at[raw_stack_id->id].value;
}

void pc_stacks_prefetch(const struct pc_stacks *stacks, const struct pc_raw_stack_id *raw_stack_id) {
    if (raw_stack_id->sibling < stacks->of_raw_stack.count)
        __builtin_prefetch(
            &stacks->of_raw_stack.at[raw_stack_id->id < stacks->of_raw_stack.count ? raw_stack_id->id
                                                                                   : raw_stack_id->sibling]);
    if (raw_stack_id->id < stacks->of_raw_stack.count)
        return;
    if (raw_stack_id->leaf_address_id < stacks->of_address_id.count)
        __builtin_prefetch(&stacks->of_address_id.at[raw_stack_id->leaf_address_id]);
    if (raw_stack_id->sibling_leaf_address_id < stacks->of_address_id.count)
        __builtin_prefetch(&stacks->of_address_id.at[raw_stack_id->sibling_leaf_address_id]);
    __builtin_prefetch(raw_stack_id->address_ids);
}

void pc_stacks_prefetch_frames(const struct pc_stacks *stacks, const struct pc_raw_stack_id *raw_stack_id,
                               unsigned step) {
    enum { CACHE_LINE_FRAMES = 16 };
    const struct pc_profile *profile = stacks->threads->feed->job->profile;
    if (raw_stack_id->sibling >= stacks->of_raw_stack.count)
        return;
    uint32_t known = raw_stack_id->id < stacks->of_raw_stack.count ? raw_stack_id->id : raw_stack_id->sibling;
    const struct pc_stack *stack = &profile->stacks.at[stacks->of_raw_stack.at[known].value];
    if (step < 3) {
        __builtin_prefetch(step == 1 ? (const void *)stack : &profile->chains.at[stack->callers]);
        return;
    }
    struct pc_chain chain = profile->chains.at[stack->callers];
    for (size_t i = 0; i < chain.depth; i += CACHE_LINE_FRAMES)
        __builtin_prefetch(chain.frames + i);
}
