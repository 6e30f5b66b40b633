#include "core/resolve/frames.h"

enum {
    FLAG_BITS = 32 - PC_GENERATION_BITS,
    FEWEST_RECENT_BITS = 10,
    MOST_RECENT_BITS = 14,
    FEWEST_SWEPT_FRAMES = 1 << 18,
};

void pc_frames_init(struct pc_frames *frames, struct pc_threads *threads, struct pc_symbolizer *symbolizer,
                    struct pc_address_space *kernel, uint64_t most_bytes) {
    *frames = (struct pc_frames){
        .threads = threads, .symbolizer = symbolizer, .kernel = kernel, .most_bytes = most_bytes};
}

/* ---- Scopes ---- */

static uint32_t scope_key(uint32_t generation, uint32_t frame_flags) {
    return generation << FLAG_BITS | frame_flags / PC_FRAME_RETURN_ADDRESS;
}

/** A scope that has a server, or that tries both the process and the kernel, has a generation of its own. Any
 *  change to a server advances the kernel's generation, which ends all of these. */
static uint32_t joint_generation(struct pc_frames *frames, const struct pc_process *process, uint64_t context,
                                 int32_t server) {
    const uint64_t key = server ? (uint64_t)(uint32_t)server << 32 : process->space.generation;
    uint32_t generation = pc_map_get(&frames->joint_generations, key, (uint32_t)context);
    if (!generation) {
        generation = pc_address_spaces_new_generation(&frames->threads->spaces);
        pc_map_put(frames->threads->arena, &frames->joint_generations, key, (uint32_t)context, generation);
    }
    return generation;
}

void pc_frames_note_kernel_change(struct pc_frames *frames) {
    pc_map_clear(frames->threads->arena, &frames->joint_generations);
}

static inline struct pc_scope scope_of(struct pc_frames *frames, struct pc_process *process, uint64_t context,
                                       int32_t server, uint32_t frame_flags) {
    uint32_t generation = context == PC_CONTEXT_USER ? process->space.generation : frames->kernel->generation;
    if (server || (context != PC_CONTEXT_USER && context != PC_CONTEXT_KERNEL))
        generation = joint_generation(frames, process, context, server);
    return (struct pc_scope){.process = process,
                             .context = context,
                             .server = server,
                             .frame_flags = frame_flags,
                             .key = scope_key(generation, frame_flags)};
}

/* ---- Addresses that are new ---- */

/** All callers of a recording are of one kind, so those whose code is unknown go by the others. */
static void check_call_site(struct pc_frames *frames, struct pc_frame *frame) {
    enum pc_call_site found = frame->mapping
                                  ? pc_call_site_of(frames->symbolizer, frame->mapping, frame->address)
                                  : PC_CALL_SITE_UNKNOWN;
    if (found != PC_CALL_SITE_UNKNOWN)
        frames->call_sites = found;
    if (frames->call_sites == PC_CALL_SITE_AFTER_CALL)
        frame->flags ^= PC_FRAME_CALLER | PC_FRAME_RETURN_ADDRESS;
}

/** Gives the frame the mapping that holds `address` in this scope, if there is one. */
static void find_mapping(struct pc_frames *frames, struct pc_process *owner, const struct pc_scope *scope,
                         uint64_t address, struct pc_frame *frame) {
    struct pc_address_spaces *spaces = &frames->threads->spaces;
    if (scope->server || scope->context == PC_CONTEXT_USER || scope->context == PC_CONTEXT_EITHER)
        frame->mapping = pc_address_space_find(spaces, &owner->space, address);
    if (!frame->mapping && (scope->context == PC_CONTEXT_KERNEL || scope->context == PC_CONTEXT_EITHER)) {
        frame->mapping = pc_address_space_find(spaces, frames->kernel, address);
        frame->flags |= frame->mapping ? PC_FRAME_KERNEL : 0;
    }
}

static void name_new_addresses(struct pc_frames *frames) {
    const size_t count = frames->new_count;
    frames->new_count = 0;
    if (count == 0)
        return;
    pc_symbolizer_prefetch(frames->symbolizer, frames->new_frames, count);
    for (size_t i = 0; i < count; i++) {
        if (frames->new_frames[i].mapping)
            pc_symbolizer_name(frames->symbolizer, frames->new_addresses[i].pid, &frames->new_frames[i]);
    }
    uint32_t ids[PC_GROUP_ROWS];
    pc_profile_frames(frames->threads->feed->job->profile, frames->new_frames, count, ids);
    for (size_t i = 0; i < count; i++) {
        const struct pc_new_address *waiting = &frames->new_addresses[i];
        *waiting->out = ids[i];
        pc_map_put(frames->threads->arena, &frames->known, frames->new_frames[i].address, waiting->key,
                   ids[i]);
    }
}

static void add_new_address(struct pc_frames *frames, const struct pc_waiting_address *waiting) {
    const struct pc_plan *plan = &frames->threads->feed->job->plan;
    const struct pc_scope *scope = &waiting->scope;
    const uint64_t address = waiting->address;
    struct pc_process *owner =
        scope->server ? pc_threads_process(frames->threads, scope->server) : scope->process;
    if (!owner)
        return;
    owner->is_server |= scope->server != 0;
    struct pc_frame *frame = &frames->new_frames[frames->new_count];
    *frame = (struct pc_frame){.address = address, .flags = scope->frame_flags};
    // A call that never returns may be the last instruction of its mapping, so a viewer looks for the call
    // first. A signal handler returns to a trampoline without any call, which may be the first.
    if (scope->frame_flags & PC_FRAME_RETURN_ADDRESS && !plan->exact_names && !plan->translates && address)
        find_mapping(frames, owner, scope, address - 1, frame);
    if (!frame->mapping)
        find_mapping(frames, owner, scope, address, frame);
    frame->flags |= scope->context == PC_CONTEXT_KERNEL ? PC_FRAME_KERNEL : 0;
    if (scope->may_be_return_address && plan->keeps_stacks)
        check_call_site(frames, frame);
    frames->new_addresses[frames->new_count++] =
        (struct pc_new_address){.out = waiting->out, .key = scope->key, .pid = owner->pid};
    if (frames->new_count == PC_GROUP_ROWS)
        name_new_addresses(frames);
}

/* ---- Addresses that may be known ---- */

/** It needs no seed: addresses that are chosen to collide only take the next step. */
static inline struct pc_map_slot *recent_slot(struct pc_map_slot *recent, unsigned bits, uint64_t address,
                                              uint32_t key) {
    return &recent[(address + key) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits)];
}

static void look_up_waiting(struct pc_frames *frames) {
    for (size_t i = 0; i < frames->waiting_count; i++) {
        const struct pc_waiting_address *waiting = &frames->waiting[i];
        const uint32_t key = waiting->scope.key;
        *waiting->out = pc_map_get(&frames->known, waiting->address, key);
        if (*waiting->out)
            *recent_slot(frames->recent, frames->recent_bits, waiting->address, key) =
                (struct pc_map_slot){.key = waiting->address, .subkey = key, .value = *waiting->out};
        else
            add_new_address(frames, waiting);
    }
    frames->waiting_count = 0;
}

static inline void find_frame(struct pc_frames *frames, const struct pc_scope *scope, uint64_t address,
                              uint32_t *out) {
    const struct pc_map_slot *slot = recent_slot(frames->recent, frames->recent_bits, address, scope->key);
    *out = slot->value;
    if (slot->key == address && slot->subkey == scope->key)
        return;
    if (frames->waiting_count == PC_WAITING_ADDRESSES)
        look_up_waiting(frames);
    pc_map_prefetch(&frames->known, address, scope->key);
    frames->waiting[frames->waiting_count++] =
        (struct pc_waiting_address){.address = address, .out = out, .scope = *scope};
}

void pc_frames_finish(struct pc_frames *frames) {
    look_up_waiting(frames);
    name_new_addresses(frames);
}

/* ---- Stacks ---- */

void pc_frames_leaf(struct pc_frames *frames, struct pc_process *process, const struct pc_raw_stack *raw,
                    uint32_t *out) {
    const struct pc_scope scope = scope_of(frames, process, raw->leaf_context, raw->leaf_server, 0);
    find_frame(frames, &scope, raw->leaf, out);
}

static struct pc_scope scope_of_callers(struct pc_frames *frames, struct pc_process *process,
                                        const struct pc_raw_stack *raw, uint64_t context, int32_t server) {
    const struct pc_quirks *quirks = frames->threads->quirks;
    bool unwound = raw->unwound && context == PC_CONTEXT_USER;
    struct pc_scope scope =
        scope_of(frames, process, context, server,
                 unwound || quirks->callers_point_into_call ? PC_FRAME_CALLER : PC_FRAME_RETURN_ADDRESS);
    scope.may_be_return_address = quirks->callers_may_be_return_addresses && !unwound;
    return scope;
}

size_t pc_frames_callers(struct pc_frames *frames, struct pc_process *process, const struct pc_raw_stack *raw,
                         uint32_t *out) {
    const struct pc_quirks *quirks = frames->threads->quirks;
    const uint64_t lowest = quirks->low_addresses_are_padding ? 2 : 0;
    struct pc_scope callers = scope_of_callers(frames, process, raw, raw->leaf_context, raw->leaf_server),
                    interrupted = callers;
    const struct pc_scope *scope = &callers;
    size_t depth = 0;
    for (size_t i = 0, entries = raw->callers.size / 8; i < entries; i++) {
        uint64_t entry = pc_load_le64(raw->callers.data + 8 * i);
        if (entry >= lowest && entry < PC_CONTEXT_FIRST) {
            find_frame(frames, scope, entry, &out[depth++]);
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
                callers = scope_of_callers(frames, process, raw, callers.context,
                                           (int32_t)pc_load_le64(raw->callers.data + 8 * ++i));
            else if (is_known || quirks->unknown_context)
                callers =
                    scope_of_callers(frames, process, raw, is_known ? entry : quirks->unknown_context, 0);
            // The first address after a context is where the CPU was interrupted, not a return address.
            interrupted = scope_of(frames, process, callers.context, callers.server, 0);
            scope = &interrupted;
        }
    }
    return depth;
}

/* ---- Memory ---- */

static bool is_current(const void *spaces, uint32_t key) {
    return pc_generation_is_current(spaces, key >> FLAG_BITS);
}

/** Each time that the table has doubled, it drops what it has of address spaces that have changed or ended.
 */
static void sweep(struct pc_frames *frames) {
    if ((uint64_t)frames->known.mask * sizeof(struct pc_map_slot) > frames->most_bytes)
        pc_map_clear(frames->threads->arena, &frames->known);
    else if (frames->known.count / 2 > PC_MAX(frames->count_after_sweep, FEWEST_SWEPT_FRAMES))
        pc_map_keep(&frames->known, is_current, &frames->threads->spaces);
    else
        return;
    frames->count_after_sweep = frames->known.count;
}

bool pc_frames_prepare(struct pc_frames *frames) {
    sweep(frames);
    const unsigned bits = frames->known.count >> MOST_RECENT_BITS ? MOST_RECENT_BITS : FEWEST_RECENT_BITS;
    if (bits > frames->recent_bits) {
        frames->recent = pc_arena_array(frames->threads->arena, (size_t)1 << bits, sizeof *frames->recent);
        frames->recent_bits = frames->recent ? bits : 0;
    }
    return frames->recent;
}
