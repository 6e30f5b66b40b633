#include "core/resolve/dumps.h"

void pc_dumps_init(struct pc_dumps *dumps, struct pc_spaces *spaces, struct pc_unwinder *unwinder,
                   struct pc_symbolizer_lock symbolizer_lock) {
    *dumps = (struct pc_dumps){.spaces = spaces,
                               .unwinder = unwinder,
                               .symbolizer_lock = symbolizer_lock,
                               .callers.arena = spaces->arena};
}

static uint32_t find_mapping(void *user, uint64_t address) {
    const struct pc_dumps *dumps = user;
    return dumps->spaces->mapped.at[pc_address_space_find(&dumps->spaces->all, dumps->process, address).value]
        .mapping;
}

static void lock(void *user) {
    const struct pc_dumps *dumps = user;
    dumps->symbolizer_lock.lock(dumps->symbolizer_lock.user);
}

static void unlock(void *user) {
    const struct pc_dumps *dumps = user;
    dumps->symbolizer_lock.unlock(dumps->symbolizer_lock.user);
}

/** How a recorded chain divides at its user part. */
struct division {
    struct pc_bytes kernel, user; // Callers, without the context between them.
    bool leaf_is_user;
};

static struct division divide(const struct pc_raw_stack *raw) {
    struct pc_bytes callers = raw->callers;
    if (raw->leaf_context == PC_CONTEXT_USER || raw->leaf_context == PC_CONTEXT_EITHER)
        return (struct division){.kernel = pc_bytes_first(callers, 0), .user = callers, .leaf_is_user = true};
    size_t at = 0;
    while (at < callers.size && pc_load_le64(callers.data + at) != PC_CONTEXT_USER)
        at += 8;
    return (struct division){.kernel = pc_bytes_first(callers, at), .user = pc_bytes_after(callers, at + 8)};
}

/** A frame-pointer chain misses the caller of a leaf function that keeps it in the link register. */
static void restore_leaf_caller(struct pc_dumps *dumps, const struct pc_unwind_space *space,
                                const struct pc_stack_dump *dump, struct pc_raw_stack *raw) {
    struct division parts = divide(raw);
    if (!parts.leaf_is_user && parts.user.size == 0)
        return;
    uint64_t leaf = parts.leaf_is_user ? raw->leaf : pc_load_le64(parts.user.data);
    struct pc_bytes rest = pc_bytes_after(parts.user, parts.leaf_is_user ? 0 : 8);
    uint64_t caller = pc_unwind_leaf_caller(dumps->unwinder, space, dump, leaf);
    if (caller == 0 || (rest.size && pc_load_le64(rest.data) == caller))
        return;
    pc_buffer_add(&dumps->callers, raw->callers.data, raw->callers.size - rest.size);
    pc_buffer_le64(&dumps->callers, caller);
    pc_buffer_bytes(&dumps->callers, rest);
    raw->callers = pc_buffer_view(&dumps->callers);
}

static size_t count_frames(struct pc_bytes callers) {
    size_t frames = 0;
    for (size_t at = 0; at < callers.size; at += 8)
        frames += pc_load_le64(callers.data + at) < PC_CONTEXT_FIRST;
    return frames;
}

static void join(struct pc_dumps *dumps, struct division parts, struct pc_unwound unwound,
                 struct pc_raw_stack *raw) {
    if (parts.leaf_is_user) {
        raw->leaf = unwound.addresses[0];
        raw->leaf_context = PC_CONTEXT_USER;
    } else {
        pc_buffer_bytes(&dumps->callers, parts.kernel);
        pc_buffer_le64(&dumps->callers, PC_CONTEXT_USER);
    }
    for (size_t i = parts.leaf_is_user; i < unwound.depth && unwound.addresses[i] < PC_CONTEXT_FIRST; i++)
        pc_buffer_le64(&dumps->callers, unwound.addresses[i]);
    raw->unwound = true;
    raw->cut_short = unwound.end != PC_UNWIND_COMPLETE;
    raw->callers = pc_buffer_view(&dumps->callers);
}

bool pc_dumps_apply(struct pc_dumps *dumps, struct pc_address_space *process,
                    const struct pc_stack_dump *dump, struct pc_raw_stack *raw) {
    const struct pc_unwind_space space = {.find_mapping = find_mapping,
                                          .user = dumps,
                                          .generation = process->generation,
                                          .lock = lock,
                                          .unlock = unlock};
    dumps->process = process;
    dumps->callers.size = 0;
    if (dump->stack.size == 0) {
        restore_leaf_caller(dumps, &space, dump, raw);
        return false;
    }
    struct pc_unwound unwound = pc_unwind(dumps->unwinder, &space, dump);
    struct division parts = divide(raw);
    size_t recorded_depth = parts.leaf_is_user + count_frames(parts.user);
    if (unwound.depth >= PC_MAX(recorded_depth, 1)) // The recorder may have got further than we did.
        join(dumps, parts, unwound, raw);
    return PC_MAX(unwound.depth, recorded_depth) <= 1 &&
           (unwound.end == PC_UNWIND_BINARY_MISSING || unwound.end == PC_UNWIND_UNKNOWN_ARCH);
}
