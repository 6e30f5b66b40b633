#include "core/transform/stack_ends.h"

#include "core/base/text.h"
#include "core/transform/frames.h"

enum {
    OUTERMOST_FRAMES = 4, // A thread's start is among these.
    DEEPEST_CHAIN = 124,  // The kernel's default limit is 127 frames, of which a few may be hidden.
};

/* An entry of `by_frame` or `by_chain` is a module above a class. */
enum { CLASS_BITS = 4, MOST_MODULES = 1 << 24 };

enum frame_class {
    STRAY = 1, // Where there is no code.
    LABEL,
    NAMED_KERNEL,
    UNNAMED_KERNEL,
    UNNAMED,
    NAMED,
    START,
    BEFORE_START, // It calls a function of the C library, which calls the program's.
    ENTRY_POINT,
};

enum chain_class {
    NO_CALLERS = PC_STACK_ENDS,
    ONLY_STRAYS,
    ONE_NAMED_CALLER, // In user space, and no start.
    ONE_UNNAMED_CALLER,
    ONLY_BEFORE_START, // The leaf decides whether anything was skipped.
};

/** An entry must not be 0. */
static const uint32_t unknown_chain = 1U << CLASS_BITS | PC_END_UNKNOWN;

static uint32_t entry_of(uint32_t module, unsigned class) {
    return (module < MOST_MODULES ? module : 0) << CLASS_BITS | class;
}

static unsigned class_of(uint32_t entry) {
    return entry & ((1U << CLASS_BITS) - 1);
}

static uint32_t module_of(uint32_t entry) {
    return entry >> CLASS_BITS;
}

void pc_stack_ends_init(struct pc_stack_ends *ends, const struct pc_profile *profile,
                        struct pc_arena *arena) {
    *ends = (struct pc_stack_ends){.profile = profile, .arena = arena};
}

/* ---- One frame ---- */

static enum frame_class class_of_name(struct pc_bytes name) {
    static const struct {
        const char *name;
        enum frame_class class;
    } known[] = {
        {"_start", ENTRY_POINT},
        // glibc.
        {"__libc_start_main", BEFORE_START},
        {"__libc_start_main_impl", BEFORE_START},
        {"clone3", START},
        {"__clone3", START},
        {"__GI___clone3", START},
        {"main", START},
        {"__libc_start_call_main", START},
        {"generic_start_main", START},
        {"start_thread", START},
        {"thread_start", START},
        {"clone", START},
        {"__clone", START},
        {"__start_context", START},
        {"_dl_start", START},
        {"_dl_start_user", START},
        // Bionic, and musl as OpenHarmony has it.
        {"__libc_init", START},
        {"__start_thread", START},
        {"__pthread_start(void*)", START},
        {"_ZL15__pthread_startPv", START},
        {"libc_start_main_stage2", START},
        {"start", START},
        // Go, and Boost's coroutines.
        {"runtime.goexit", START},
        {"runtime.goexit.abi0", START},
        {"runtime.mstart", START},
        {"runtime.mstart.abi0", START},
        {"runtime.mcall", START},
        {"runtime.morestack.abi0", START},
        {"runtime.systemstack.abi0", START},
        {"make_fcontext", START},
    };
    name = pc_bytes_first(name, PC_MIN(name.size, 64));
    name = pc_text_split(&name, '@'); // A symbol's version.
    for (size_t i = 0; i < PC_COUNT(known); i++)
        if (name.size && name.data[0] == (uint8_t)known[i].name[0] && pc_bytes_is(name, known[i].name))
            return known[i].class;
    // std::thread, whose own library may have no frame pointers.
    return pc_text_contains(name, "_State_impl") || pc_text_contains(name, "__thread_proxy") ? START : NAMED;
}

static enum frame_class class_of_function(struct pc_stack_ends *ends, uint32_t function) {
    if (!PC_VEC_COVER(ends->arena, &ends->by_function, function))
        return NAMED;
    uint8_t *known = &ends->by_function.at[function];
    if (!*known)
        *known = (uint8_t)class_of_name(
            pc_profile_text(ends->profile, ends->profile->functions.at[function].name));
    return (enum frame_class)ends->by_function.at[function];
}

static bool is_libc(struct pc_bytes path) {
    const struct pc_bytes name = pc_text_basename(path);
    return pc_bytes_starts(name, "libc.so") || pc_bytes_starts(name, "libc-2");
}

static enum frame_class classify_frame(struct pc_stack_ends *ends, const struct pc_frame *frame) {
    const struct pc_mapping *mapping = &ends->profile->mappings.at[frame->mapping];
    if (frame->flags & PC_FRAME_PSEUDO)
        return LABEL;
    if (frame->flags & PC_FRAME_KERNEL || mapping->flags & PC_MAPPING_KERNEL)
        return frame->function ? NAMED_KERNEL : UNNAMED_KERNEL;
    if (frame->function)
        return class_of_function(ends, frame->function);
    return !mapping->module || mapping->flags & PC_MAPPING_DATA ? STRAY : UNNAMED;
}

/** Frames are classified in the order of their rows, which is far quicker than that of the samples. */
static uint32_t classify_new_frames(struct pc_stack_ends *ends, uint32_t wanted) {
    const struct pc_profile *profile = ends->profile;
    if (!PC_VEC_RESERVE(ends->arena, &ends->by_frame, profile->frames.count))
        return STRAY;
    while (ends->by_frame.count < profile->frames.count) {
        const struct pc_frame *frame = &profile->frames.at[ends->by_frame.count];
        ends->by_frame.at[ends->by_frame.count++] =
            entry_of(pc_frame_module(profile, frame), classify_frame(ends, frame));
    }
    return ends->by_frame.at[wanted];
}

static inline uint32_t frame_entry(struct pc_stack_ends *ends, uint32_t id) {
    return id < ends->by_frame.count ? ends->by_frame.at[id] : classify_new_frames(ends, id);
}

uint32_t pc_stack_ends_leaf_kind(struct pc_stack_ends *ends, uint32_t frame) {
    return frame_entry(ends, frame);
}

static bool is_kernel(uint32_t entry) {
    return class_of(entry) == NAMED_KERNEL || class_of(entry) == UNNAMED_KERNEL;
}

/* ---- The callers ---- */

/** For a chain whose outermost frame of code is in user space. `strays` tells whether the walk went on from
 * there. */
static uint32_t classify_user_chain(struct pc_stack_ends *ends, const uint32_t *frames, size_t depth,
                                    bool strays) {
    uint32_t outer[OUTERMOST_FRAMES] = {0}; // From the root.
    size_t user_depth = 0;                  // Of those.
    bool has_start = false;
    for (; user_depth < PC_MIN(depth, OUTERMOST_FRAMES); user_depth++) {
        outer[user_depth] = frame_entry(ends, frames[depth - 1 - user_depth]);
        if (is_kernel(outer[user_depth]))
            break;
        has_start |= class_of(outer[user_depth]) >= START;
    }
    // Before glibc 2.34, __libc_start_main called main itself, but then had no frame pointer to lead to
    // _start.
    const bool leads_to_entry_point = class_of(outer[0]) == ENTRY_POINT && class_of(outer[1]) == BEFORE_START;
    if (leads_to_entry_point && depth == 2)
        return ONLY_BEFORE_START;
    if (leads_to_entry_point && class_of(outer[2]) == NAMED &&
        !is_libc(pc_frame_path(ends->profile, &ends->profile->frames.at[frames[depth - 3]])))
        return entry_of(module_of(outer[2]), PC_END_EARLY);
    if (has_start)
        return PC_END_WHOLE;
    const bool is_named = class_of(outer[0]) == NAMED;
    if (depth >= DEEPEST_CHAIN)
        return is_named ? PC_END_TOO_DEEP : unknown_chain;
    // The first frame after the kernel's is where the program was, and took no walk.
    if ((user_depth == 1 && depth > 1) || (strays && is_named && user_depth < OUTERMOST_FRAMES - 1))
        return entry_of(module_of(outer[0]), PC_END_EARLY);
    if (depth == 1)
        return entry_of(module_of(outer[0]), is_named ? ONE_NAMED_CALLER : ONE_UNNAMED_CALLER);
    return is_named ? PC_END_OPEN : unknown_chain;
}

static uint32_t classify_chain(struct pc_stack_ends *ends, const uint32_t *frames, size_t depth) {
    while (depth && class_of(frame_entry(ends, frames[depth - 1])) == LABEL)
        depth--;
    if (!depth)
        return NO_CALLERS;
    const size_t with_strays = depth;
    while (depth && class_of(frame_entry(ends, frames[depth - 1])) == STRAY)
        depth--;
    if (!depth)
        return ONLY_STRAYS;
    return is_kernel(frame_entry(ends, frames[depth - 1]))
               ? unknown_chain
               : classify_user_chain(ends, frames, depth, depth < with_strays);
}

static inline struct pc_stack_shape shape_of(uint32_t leaf, uint32_t chain) {
    const unsigned class = class_of(leaf);
    const bool is_unnamed = class == UNNAMED || class == UNNAMED_KERNEL;
    struct pc_stack_shape shape = {.end = (uint8_t)class_of(chain),
                                   .has_callers = class_of(chain) != NO_CALLERS,
                                   .last_module = module_of(chain),
                                   .unnamed_module = is_unnamed ? module_of(leaf) : 0};
    if (shape.end == ONE_NAMED_CALLER || shape.end == ONE_UNNAMED_CALLER) {
        shape.end = is_kernel(leaf)                 ? PC_END_EARLY
                    : shape.end == ONE_NAMED_CALLER ? PC_END_OPEN
                                                    : PC_END_UNKNOWN;
    } else if (shape.end >= PC_STACK_ENDS) {
        const bool may_be_called = shape.end == ONLY_BEFORE_START && class != NAMED;
        shape.end = class >= START                     ? PC_END_WHOLE
                    : class < UNNAMED || may_be_called ? PC_END_UNKNOWN
                                                       : PC_END_EARLY;
        shape.last_module = module_of(leaf);
    }
    shape.last_module = shape.end == PC_END_EARLY ? shape.last_module : 0;
    return shape;
}

struct pc_stack_shape pc_shape_of_frames(struct pc_stack_ends *ends, const uint32_t *frames, size_t depth) {
    return depth ? shape_of(frame_entry(ends, frames[0]), classify_chain(ends, frames + 1, depth - 1))
                 : (struct pc_stack_shape){0};
}

void pc_shapes_of_stacks(struct pc_stack_ends *ends, const uint32_t *stacks, size_t count,
                         struct pc_stack_shape *out) {
    const struct pc_profile *profile = ends->profile;
    classify_new_frames(ends, 0);
    if (!PC_VEC_COVER(ends->arena, &ends->by_chain, profile->chains.count) || !pc_ok(ends->arena->ctx)) {
        memset(out, 0, count * sizeof *out);
        return;
    }
    struct pc_stack rows[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; i++) {
        rows[i] = profile->stacks.at[stacks[i]];
        __builtin_prefetch(&ends->by_chain.at[rows[i].callers]);
        __builtin_prefetch(&ends->by_frame.at[rows[i].leaf]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct pc_chain *chain = &profile->chains.at[rows[i].callers];
        if (!ends->by_chain.at[rows[i].callers] && chain->depth)
            __builtin_prefetch(&chain->frames[chain->depth - 1]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t *callers = &ends->by_chain.at[rows[i].callers];
        if (!*callers)
            *callers = classify_chain(ends, profile->chains.at[rows[i].callers].frames,
                                      profile->chains.at[rows[i].callers].depth);
        out[i] = stacks[i] ? shape_of(frame_entry(ends, rows[i].leaf), *callers) : (struct pc_stack_shape){0};
    }
}
