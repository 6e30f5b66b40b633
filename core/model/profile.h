// A profile: what one or more inputs mean, free of any format.
//
// It is a set of tables whose rows refer to each other by 32-bit id, as in pprof:
//
//     sample -> stack -> frame -> function
//                              -> mapping -> module
//            -> thread, event type, labels
//
// Rows are interned, so equal things have equal ids, and merging is reading several inputs into one profile.
// Row 0 of every table exists and means "none"; it is also what interning gives after a failure. Rows move as
// a table grows, so keep ids, not pointers, across any call that may add one.
#pragma once

#include "core/model/recording.h"

/* Rows that are interned by their bytes have no padding. */

struct pc_module {
    uint32_t path;     // String; as recorded.
    uint32_t build_id; // String; lower-case hex.
    uint32_t kind;     // enum pc_module_kind
    uint32_t owner;    // The pid, for generated code that only that process has under this path.
};

/** Without addresses (text input), start is 0 and end is UINT64_MAX. */
struct pc_mapping {
    uint64_t start, end, pgoff;
    uint32_t module;
    uint32_t flags;
};

enum {
    PC_MAPPING_KERNEL = 1 << 0,  // In the kernel's address space.
    PC_MAPPING_DATA = 1 << 1,    // Not executable.
    PC_MAPPING_MADE_UP = 1 << 2, // The range says nothing, and its frames' addresses may be of any kind or 0.
    PC_MAPPING_RECORDED_BIAS = 1 << 3, // The input gives its `pc_load.bias`, so the binary is not asked.
    PC_MAPPING_FROM_BASE = 1 << 4, // Its offsets count from the binary's base address, not within the file.
    // Bits 8 and up are as `pprof_form` in pc_function.
};

/** How a mapping's addresses relate to its binary's. Zero where unknown. */
struct pc_load {
    uint64_t bias;   // Added to a file offset, it gives the virtual address.
    uint64_t base;   // The lowest virtual address of its segments; 0 unless it is linked for a fixed place.
    uint32_t anchor; // String: the kernel symbol whose address is `pgoff`.
    bool has_debug_info; // Its binary has source lines and inlined calls.
};

struct pc_function {
    uint32_t name;        // String; demangled.
    uint32_t system_name; // String; 0 if it is the same.
    uint32_t file;        // String.
    uint32_t start_line;
    uint32_t pprof_form; // How a pprof input spelled it; 0 unless the plan `keeps_pprof_fields`.
};

/** One inlined call, in a list that runs inwards. */
struct pc_inlined {
    uint32_t function;
    uint32_t line, column;
    uint32_t inner; // What was inlined into this one, or 0.
    uint32_t depth; // Of the list from here on; interning sets it.
};

enum {
    PC_FRAME_KERNEL = 1 << 0,         // Ran in the kernel, mapped or not.
    PC_FRAME_RETURN_ADDRESS = 1 << 1, // `address` is just past the call.
    PC_FRAME_CALLER = 1 << 2,         // `address` is within the call; only with `exact_addresses`.
    PC_FRAME_PSEUDO = 1 << 3,         // No code: a label such as "thread:main".
    PC_FRAME_MERGED_JIT = 1 << 4,     // JIT code that is shown as its method.
    PC_FRAME_FOLDED = 1 << 5,         // The linker merged several functions here (pprof's is_folded).
    PC_FRAME_OUTSIDE_NAME = 1 << 6,   // The recording does not hold its name; only when translating.
};

/** `address` is the run-time address exactly as the input gave it. With PC_FRAME_RETURN_ADDRESS it lies just
 * past a call; without, within the instruction that was running or calling. `function`, `line` and `inlined`
 * describe that instruction, so a return address is looked up less 1, and `symbol_offset` may equal
 * `symbol_size`. */
struct pc_frame {
    uint64_t address;
    uint32_t mapping;
    uint32_t function;      // The real one, into which any others are inlined; 0 without a symbol.
    uint32_t line;          // In that function.
    uint32_t inlined;       // The outermost inlined call, or 0.
    uint32_t symbol_offset; // From the symbol's start to `address`.
    uint32_t symbol_size;   // 0 if unknown.
    uint32_t flags;
    uint32_t column; // In that line; 0 if unknown.
};

/** Stacks mostly differ in their leaf alone, so the callers are interned on their own. */
struct pc_stack {
    uint32_t leaf;    // Frame; 0 only in stack 0, the empty one.
    uint32_t callers; // Chain.
};

/** Frame ids, from the leaf's caller to the root. They never move. */
struct pc_chain {
    const uint32_t *frames;
    uint32_t depth;
};

/** A thread under one name; a renamed one has several rows. Ids are PC_NO_ID if unknown, also in row 0. */
struct pc_thread {
    int32_t pid, tid;
    uint32_t name, process_name; // Strings.
    uint32_t recording;          // String: the `recording` label, which keeps equal pids apart in a merge.
    uint32_t pprof_form;         // As in pc_function.
};

/** A pprof label that is none of the thread's, in a list. */
struct pc_label {
    int64_t number;
    uint32_t key, text, unit; // Strings; `text` is 0 for a numeric label.
    uint32_t next;
};

/** The event of running and waiting together. */
#define PC_WALL_CLOCK "wall-clock"

/** What samples measure. Attrs of one name are one event type. */
struct pc_event_type {
    uint32_t name;
    uint32_t unit;  // String: "nanoseconds", "count", or what a pprof input said.
    bool counted;   // Has a number of samples beside its sum; false for folded and most pprof types.
    bool auxiliary; // Never the one that carries the profile: a counter that was read along.
    bool is_column; // Of a pprof input, which keeps its sample types even without samples.
    struct pc_counter counter;
};

/** One input. */
struct pc_input_info {
    const char *name;
    const char *format;
    const char *digest; // Of the content; NULL unless merging or the writer asks.
    struct pc_metadata metadata;
    bool has_times;
    uint64_t first_ns, last_ns;
    /* What a filter by time keeps, on the samples' clock; 0 for an open end. */
    uint64_t window_start_ns, window_end_ns;
    uint64_t samples_read, samples_lost;
    bool damaged;
    bool salvaged;    // It is sound itself, but says that it was made from a damaged input.
    bool has_threads; // False for folded input, and pprof without our labels.
    /** The recordings of a merge that is read again, each with the `digest` that its threads have as
     * `recording`. */
    PC_VEC(struct pc_input_info) parts;
};

/** The sum of the samples that agree in the first four fields. */
struct pc_total {
    uint32_t event, thread, stack, labels;
    int64_t count, period;
};

enum {
    PC_SAMPLE_OFF_CPU = 1 << 0,    // Its period is time spent waiting.
    PC_SAMPLE_INCOMPLETE = 1 << 1, // Unwinding stopped early.
    PC_SAMPLE_COPY = 1 << 2, // It repeats the sample before it under PC_WALL_CLOCK, and counts only once.
};

struct pc_sample {
    uint64_t time_ns; // 0 if unknown.
    int64_t count;    // 1, unless the input holds sums.
    int64_t period;
    uint32_t event, thread, stack, labels;
    int32_t cpu;          // PC_NO_ID if unknown.
    uint32_t fields : 28; // String: a tracepoint's fields as text, if the writer wants a timeline.
    uint32_t flags : 4;
};

struct pc_switch {
    uint64_t time_ns;
    uint32_t thread;
    int32_t cpu;
    bool out, preempted;
};

struct pc_profile {
    struct pc_arena arena;
    /** Else a frame is a place in a module, shared by all processes, with its address in one of them. */
    bool exact_addresses;

    struct pc_strings strings;
    PC_VEC(struct pc_module) modules;
    PC_VEC(struct pc_mapping) mappings;
    PC_VEC(struct pc_load) loads; // Beside `mappings`, and perhaps shorter.
    PC_VEC(struct pc_function) functions;
    PC_VEC(struct pc_inlined) inlined;
    PC_VEC(struct pc_frame) frames;
    PC_VEC(struct pc_chain) chains;
    PC_VEC(struct pc_stack) stacks;
    PC_VEC(struct pc_thread) threads;
    PC_VEC(struct pc_label) labels;
    PC_VEC(struct pc_event_type) events;

    /* These have no row "none". The tables above may hold rows that no sample uses. */
    PC_VEC(struct pc_input_info) inputs;
    PC_VEC(struct pc_total) totals;    // In order of first sample, unless there is a timeline.
    PC_VEC(struct pc_sample) timeline; // In time order, for a writer that asks; totals are then empty.
    PC_VEC(struct pc_switch) switches; // Likewise.
    pc_u32_vec comments;               // Strings, from a pprof input.

    uint32_t most_inlined; // The depth of the longest list.
    uint32_t main_event;   // The one that carries the profile. A reader may set it; else collecting does.
    uint32_t period_event; // With `period`, from a pprof input: the sampling interval.
    int64_t period;

    struct pc_pprof_header
        *pprof_header; // What pprof inputs said of themselves, for the pprof writer; or NULL.

    /** Values beside those in `totals`, for a plan that `keeps_pprof_fields`; mostly NULL. See
     * core/aggregate. */
    const struct pc_packed_values *packed_values;

    struct pc_profile_indexes *indexes;
};

struct pc_profile *pc_profile_create(struct pc_context *ctx);
void pc_profile_destroy(struct pc_profile *profile);
/** A copy of a profile that was trimmed but not yet collected into, for a writer to change. It borrows the
 *  original's texts and chains, and `ctx` has to have the seed of the original's. NULL on failure. */
struct pc_profile *pc_profile_copy(struct pc_context *ctx, const struct pc_profile *original);
/** Frees what only the interning of chains and stacks needs, once no more will be added. */
void pc_profile_trim(struct pc_profile *profile);

/** Fails past the limit on names. */
uint32_t pc_profile_string(struct pc_profile *profile, struct pc_bytes text);
/** For a text that perfconv derives from a name, which the limit must not refuse for what that adds. */
uint32_t pc_profile_own_string(struct pc_profile *profile, struct pc_bytes text);
/** In a merge, a build id that an earlier input had gives that input's module, whatever the path. */
uint32_t pc_profile_module(struct pc_profile *profile, struct pc_module module);
uint32_t pc_profile_mapping(struct pc_profile *profile, struct pc_mapping mapping);
/** An equal row with an id of its own, for a mapping that holds other code. */
uint32_t pc_profile_mapping_twin(struct pc_profile *profile, uint32_t mapping);
uint32_t pc_profile_function(struct pc_profile *profile, struct pc_function function);
uint32_t pc_profile_inlined(struct pc_profile *profile, struct pc_inlined inlined);
/** Not 0 even for a frame of all zeros. */
uint32_t pc_profile_frame(struct pc_profile *profile, const struct pc_frame *frame);
uint32_t pc_profile_chain(struct pc_profile *profile, const uint32_t *frames, size_t depth);
uint32_t pc_profile_stack(struct pc_profile *profile, uint32_t leaf, uint32_t callers);
/** For a caller that gives no stack twice, and none without a leaf. While nobody else interns any, its stacks
 * need not be indexed. `begun_at` is what the first function returned. */
size_t pc_profile_begin_distinct_stacks(struct pc_profile *profile);
uint32_t pc_profile_distinct_stack(struct pc_profile *profile, size_t begun_at, struct pc_stack stack);
/** These intern up to PC_GROUP_ROWS rows, and store their ids. That is much quicker than one at a time, since
 *  the waits for memory overlap. */
enum { PC_GROUP_ROWS = 64 };
void pc_profile_frames(struct pc_profile *profile, const struct pc_frame *frames, size_t count,
                       uint32_t *out);
void pc_profile_chains(struct pc_profile *profile, const struct pc_chain *chains, size_t count,
                       uint32_t *out);
void pc_profile_stacks(struct pc_profile *profile, const struct pc_stack *stacks, size_t count,
                       uint32_t *out);
/** To intern many frames without a second copy of them, put them into this room at the end of the table. No
 * other frame may be added between the two calls. NULL on failure. */
struct pc_frame *pc_profile_room_for_frames(struct pc_profile *profile, size_t count);
void pc_profile_frames_in_room(struct pc_profile *profile, size_t count, uint32_t *out);
/** From frames, leaf first. Readers use pc_feed_stack(), which applies the frame rules. */
uint32_t pc_profile_stack_of(struct pc_profile *profile, const uint32_t *frames, size_t depth);
uint32_t pc_profile_thread(struct pc_profile *profile, struct pc_thread thread);
uint32_t pc_profile_label(struct pc_profile *profile, struct pc_label label);
/** By name, unit and `counted`; the first's other fields stay. Copies the counter's strings. Fails past
 *  the limit on events. */
uint32_t pc_profile_event(struct pc_profile *profile, const struct pc_event_type *event);

/* ---- Reading the tables ---- */

/** A NUL follows the bytes, which never move. */
static inline struct pc_bytes pc_profile_text(const struct pc_profile *profile, uint32_t string) {
    return pc_strings_get(&profile->strings, string);
}

static inline const char *pc_profile_cstr(const struct pc_profile *profile, uint32_t string) {
    return (const char *)pc_profile_text(profile, string).data;
}

static inline uint32_t pc_frame_module(const struct pc_profile *profile, const struct pc_frame *frame) {
    return profile->mappings.at[frame->mapping].module;
}

/** The address itself where there is no mapping. */
static inline uint64_t pc_frame_file_offset(const struct pc_profile *profile, const struct pc_frame *frame) {
    const struct pc_mapping *mapping = &profile->mappings.at[frame->mapping];
    return frame->address - mapping->start + mapping->pgoff;
}

/** An address within the instruction, which is what pprof and other symbolizers expect. */
static inline uint64_t pc_frame_instruction(const struct pc_frame *frame) {
    return frame->address - (frame->flags & PC_FRAME_RETURN_ADDRESS && frame->address);
}

/** The virtual address in the binary, as nm shows it; the file offset where the binary's layout is unknown.
 */
static inline uint64_t pc_frame_vaddr(const struct pc_profile *profile, const struct pc_frame *frame) {
    return pc_frame_file_offset(profile, frame) +
           (frame->mapping < profile->loads.count ? profile->loads.at[frame->mapping].bias : 0);
}

/** Starts to load the frame ids of these stacks into the CPU's cache. */
void pc_profile_prefetch_frames(const struct pc_profile *profile, const uint32_t *stacks, size_t count);
/** Replaces the content of `out` with the stack's frames, leaf first. */
bool pc_stack_frames(const struct pc_profile *profile, uint32_t stack, struct pc_arena *arena,
                     pc_u32_vec *out);

/** What a module is, from its path alone: for formats that say no more. */
enum pc_module_kind pc_module_kind_of_path(struct pc_bytes path);
/** Whether an event of this name counts nanoseconds: the clocks, in every recorder's spelling. */
bool pc_event_name_is_clock(struct pc_bytes name);
/** Whether this is the event of `perf record --off-cpu`, whose periods are nanoseconds of waiting. */
bool pc_event_name_is_wait(struct pc_bytes name);
/** Whether the event is sched:sched_switch. */
bool pc_event_name_is_switch_out(struct pc_bytes name);
bool pc_event_is_switch_out(const struct pc_profile *profile, uint32_t event);
bool pc_event_in_nanoseconds(const struct pc_profile *profile, uint32_t event);
/** When the part of the input that is kept begins, since 1970, and how long it lasts; 0 if unknown. */
uint64_t pc_input_wall_start_ns(const struct pc_input_info *input);
uint64_t pc_input_duration_ns(const struct pc_input_info *input);
