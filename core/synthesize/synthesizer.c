#include "core/synthesize/synthesizer.h"

enum {
    MADE_UP_START_NS = 1000000000,
    MADE_UP_STEP_NS = 1000000,
    MAX_STEP_NS = 1000000000,
    MIN_RECORD_BYTES = 64,
};

bool pc_synthesizer_init(struct pc_synthesizer *s, struct pc_job *job, struct pc_arena *arena,
                         const struct pc_target_rules *rules) {
    *s = (struct pc_synthesizer){.chain.arena = arena, .clock_ns = MADE_UP_START_NS};
    pc_thread_views_init(&s->views, job, arena, rules, &s->layout.setup);
    return pc_layout_init(&s->layout, job, arena, rules) &&
           pc_mapping_views_init(&s->mappings, &s->layout, &s->views);
}

/* ---- Between samples ---- */

static void follow_fork(struct pc_synthesizer *s, const struct pc_change *change) {
    uint32_t parent = 0, child = 0;
    if (pc_fork_is_sound(s->views.job->profile, change)) {
        parent =
            s->views.rules->moves_threads ? pc_thread_view_unsampled(&s->views, change->parent_thread) : 0;
        if (parent)
            pc_mapping_views_process(&s->mappings,
                                     parent); // The target must have the mappings that it is to copy.
        child = pc_thread_views_fork(&s->views, change, parent);
    } else {
        s->unsound_forks_and_exits++;
    }
    pc_mapping_views_fork(&s->mappings, change, parent, child);
}

void pc_synthesizer_follow(struct pc_synthesizer *s, const struct pc_change *change) {
    const struct pc_thread *thread = &s->views.job->profile->threads.at[change->thread];
    if (change->kind == PC_CHANGE_MAP)
        pc_mapping_views_map(&s->mappings, change);
    else if (change->kind == PC_CHANGE_FORK)
        follow_fork(s, change);
    else if (thread->pid >= 0 && thread->tid >= 0)
        pc_thread_views_exit(&s->views, change);
    else
        s->unsound_forks_and_exits++;
}

void pc_synthesizer_end_input(struct pc_synthesizer *s) {
    pc_mapping_views_end_input(&s->mappings);
}

void pc_synthesizer_finish(struct pc_synthesizer *s) {
    pc_mapping_views_finish(&s->mappings);
}

/* ---- Samples ---- */

static void add_with_inlined(struct pc_synthesizer *s, uint32_t frame) {
    const struct pc_profile *profile = s->views.job->profile;
    size_t first = s->frames.count;
    PC_VEC_PUSH(s->views.arena, &s->frames, pc_layout_frame(&s->layout, frame));
    for (uint32_t at = profile->frames.at[frame].inlined; at; at = profile->inlined.at[at].inner)
        PC_VEC_PUSH(s->views.arena, &s->frames,
                    pc_layout_inlined(&s->layout, frame, profile->inlined.at[at].function));
    for (size_t end = s->frames.count; first + 1 < end; first++, end--) {
        struct pc_placed_frame outer = s->frames.at[first];
        s->frames.at[first] = s->frames.at[end - 1];
        s->frames.at[end - 1] = outer;
    }
}

/** A profile's inlined calls become frames, as nothing else tells of them. A recording's stack stays. */
static bool expands_inlined_calls(const struct pc_synthesizer *s, const struct pc_sample *sample) {
    const struct pc_profile *profile = s->views.job->profile;
    return profile->inlined.count > 1 && !profile->events.at[sample->event].counter.known &&
           s->views.job->plan.adds_frames;
}

static void place_frames(struct pc_synthesizer *s, struct pc_stack stack, bool expands) {
    struct pc_chain callers = s->views.job->profile->chains.at[stack.callers];
    s->frames.count = 0;
    if (!PC_VEC_RESERVE(s->views.arena, &s->frames, (size_t)callers.depth + 1))
        return;
    if (expands) {
        s->expands_inlined_calls = true;
        add_with_inlined(s, stack.leaf);
        for (uint32_t i = 0; i < callers.depth; i++)
            add_with_inlined(s, callers.frames[i]);
        return;
    }
    struct pc_placed_frame *frames = s->frames.at;
    frames[0] = pc_layout_frame(&s->layout, stack.leaf);
    for (uint32_t i = 0; i < callers.depth; i++)
        frames[i + 1] = pc_layout_frame(&s->layout, callers.frames[i]);
    s->frames.count = (size_t)callers.depth + 1;
}

/** A call chain that is being stored. */
struct chain {
    uint8_t *end;
    uint64_t context;
};

static inline void add_to_chain(struct chain *chain, uint64_t address, bool in_kernel) {
    const uint64_t context = in_kernel ? PC_CONTEXT_KERNEL : PC_CONTEXT_USER;
    if (context != chain->context) {
        chain->context = context;
        pc_store_le64(chain->end, context);
        chain->end += sizeof(uint64_t);
    }
    pc_store_le64(chain->end, address);
    chain->end += sizeof(uint64_t);
}

static uint8_t *room_for_chain(struct pc_synthesizer *s, size_t frames) {
    return pc_buffer_reserve(&s->chain, 2 * sizeof(uint64_t) * frames + 1);
}

static void set_chain(struct pc_placed_sample *out, const uint8_t *start, const uint8_t *end) {
    out->in_kernel = pc_load_le64(start) == PC_CONTEXT_KERNEL;
    out->leaf = pc_load_le64(start + sizeof(uint64_t));
    out->chain = pc_bytes_of(start, (size_t)(end - start));
}

static void make_chain(struct pc_synthesizer *s, struct pc_placed_sample *out) {
    uint8_t *start = room_for_chain(s, s->frames.count);
    if (!start || s->frames.count == 0)
        return;
    struct chain chain = {.end = start};
    for (size_t i = 0; i < s->frames.count; i++)
        add_to_chain(&chain, s->frames.at[i].address, s->layout.regions.at[s->frames.at[i].region].kernel);
    set_chain(out, start, chain.end);
}

/** After `frames` were fitted to the process: notes if the stack's callers can be written as they are from
 * now on. An address in no mapping cannot, since a later mapping may fill its gap. */
static void settle_callers(struct pc_synthesizer *s, uint32_t chain, uint32_t generation) {
    const struct pc_chain callers = s->views.job->profile->chains.at[chain];
    const struct pc_placed_frame *placed = s->frames.at + 1;
    uint32_t kernel_depth = 0;
    for (uint32_t i = 0; i < callers.depth; i++) {
        const struct pc_target_region *region = &s->layout.regions.at[placed[i].region];
        if (placed[i].address != s->layout.addresses.at[callers.frames[i]] ||
            (region->kernel ? kernel_depth++ != i : !region->file))
            return;
    }
    if (PC_VEC_COVER(s->views.arena, &s->settled, chain))
        s->settled.at[chain] =
            (struct pc_settled_chain){.generation = generation, .kernel_depth = kernel_depth};
}

static uint8_t *store_addresses(uint8_t *to, const uint64_t *addresses, const uint32_t *frames,
                                size_t count) {
    for (size_t i = 0; i < count; i++)
        pc_store_le64(to + i * sizeof(uint64_t), addresses[frames[i]]);
    return to + count * sizeof(uint64_t);
}

/** Most samples have callers that an earlier one has settled, and then only the leaf needs a look. Returns
 * false for any other. */
static bool make_settled_chain(struct pc_synthesizer *s, struct pc_stack stack,
                               struct pc_process_view *process, struct pc_placed_sample *out) {
    if (stack.callers >= s->settled.count || s->settled.at[stack.callers].generation != process->generation)
        return false;
    const struct pc_settled_chain settled = s->settled.at[stack.callers];
    const struct pc_chain callers = s->views.job->profile->chains.at[stack.callers];
    struct pc_placed_frame leaf = pc_layout_frame(&s->layout, stack.leaf);
    pc_mapping_views_fit(&s->mappings, process, &leaf, 1);
    uint8_t *start = room_for_chain(s, (size_t)callers.depth + 1);
    if (!start || process->generation != settled.generation) // The leaf's mapping has replaced another.
        return false;

    const uint64_t *addresses = s->layout.addresses.at;
    struct chain chain = {.end = start};
    add_to_chain(&chain, leaf.address, s->layout.regions.at[leaf.region].kernel);
    for (uint32_t first = 0, end; first < callers.depth; first = end) {
        const bool in_kernel = first < settled.kernel_depth;
        end = in_kernel ? settled.kernel_depth : callers.depth;
        add_to_chain(&chain, addresses[callers.frames[first]], in_kernel);
        chain.end = store_addresses(chain.end, addresses, callers.frames + first + 1, end - first - 1);
    }
    set_chain(out, start, chain.end);
    return true;
}

static void place_stack(struct pc_synthesizer *s, const struct pc_sample *sample,
                        struct pc_process_view *process, struct pc_placed_sample *out) {
    const struct pc_stack stack = s->views.job->profile->stacks.at[sample->stack];
    const bool expands = expands_inlined_calls(s, sample);
    if (!stack.leaf || (!expands && make_settled_chain(s, stack, process, out)))
        return;
    place_frames(s, stack, expands);
    if (pc_ok(s->views.job->ctx))
        pc_mapping_views_fit(&s->mappings, process, s->frames.at, s->frames.count);
    if (!expands && pc_ok(s->views.job->ctx))
        settle_callers(s, stack.callers, process->generation);
    make_chain(s, out);
}

static struct pc_placed_thread ids_of(const struct pc_synthesizer *s, uint32_t view) {
    const struct pc_thread_view *thread = &s->views.threads.at[view];
    return (struct pc_placed_thread){.pid = s->views.processes.at[thread->process].pid, .tid = thread->tid};
}

struct pc_placed_thread pc_synthesize_thread(struct pc_synthesizer *s, uint32_t thread) {
    uint32_t view = pc_thread_view(&s->views, thread);
    return view ? ids_of(s, view) : (struct pc_placed_thread){.pid = PC_NO_ID, .tid = PC_NO_ID};
}

void pc_synthesizer_expect(const struct pc_synthesizer *s, const uint32_t *stacks, size_t count) {
    const struct pc_profile *profile = s->views.job->profile;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&profile->stacks.at[stacks[i]]);
    for (size_t i = 0; i < count; i++) {
        const struct pc_stack stack = profile->stacks.at[stacks[i]];
        if (stack.callers < s->settled.count)
            __builtin_prefetch(&s->settled.at[stack.callers]);
        if (stack.leaf < s->layout.by_frame.count)
            __builtin_prefetch(&s->layout.by_frame.at[stack.leaf]);
    }
    pc_profile_prefetch_frames(profile, stacks, count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t leaf = profile->stacks.at[stacks[i]].leaf;
        if (leaf < s->layout.by_frame.count && !s->layout.by_frame.at[leaf].region) {
            __builtin_prefetch(&profile->frames.at[leaf].address);
            __builtin_prefetch(&profile->frames.at[leaf].flags);
            __builtin_prefetch(&s->layout.addresses.at[leaf]);
        }
    }
}

bool pc_synthesize_sample(struct pc_synthesizer *s, const struct pc_sample *sample, bool all_mappings,
                          struct pc_placed_sample *out) {
    struct pc_job *job = s->views.job;
    const struct pc_event_type *event = &job->profile->events.at[sample->event];
    if (!event->counter.known && (sample->period < 0 || sample->count < 0))
        return pc_fail(job->ctx, PC_E_UNSUPPORTED,
                       "a recording cannot hold the negative values of %s, such as those of a difference",
                       pc_profile_cstr(job->profile, event->name));
    uint32_t view = pc_thread_view(&s->views, sample->thread);
    if (!view)
        return false;
    uint64_t count = pc_sample_tally(job->profile, sample);
    *out = (struct pc_placed_sample){.thread = ids_of(s, view), .count = count ? count : sample->period != 0};
    s->labelled += sample->labels ? count : 0;

    struct pc_process_view *process = pc_mapping_views_process(&s->mappings, view);
    if (all_mappings)
        pc_mapping_views_complete(&s->mappings, process, job->profile->threads.at[sample->thread].pid);
    place_stack(s, sample, process, out);
    return (out->count <= 1 || pc_expand(job->ctx, out->count - 1, MIN_RECORD_BYTES + out->chain.size)) &&
           pc_ok(job->ctx);
}

struct pc_sample pc_synthesize_part(struct pc_synthesizer *s, const struct pc_sample *sample, uint64_t index,
                                    uint64_t count) {
    struct pc_sample part = *sample;
    uint64_t period = (uint64_t)sample->period;
    if (count > 1)
        period = period / count + (index < period % count);
    part.period = (int64_t)period;
    if (!part.time_ns) {
        bool timed = pc_event_in_nanoseconds(s->views.job->profile, sample->event);
        part.time_ns = s->clock_ns + (timed ? PC_MIN(period + !period, MAX_STEP_NS) : MADE_UP_STEP_NS);
    }
    s->clock_ns = part.time_ns;
    return part;
}

/* ---- The report ---- */

static uint64_t count_frames_with_lines(const struct pc_synthesizer *s) {
    const struct pc_frame *frames = s->views.job->profile->frames.at;
    uint64_t count = 0;
    for (size_t i = 0; i < s->layout.by_frame.count; i++)
        count += s->layout.by_frame.at[i].region && (frames[i].line || frames[i].inlined);
    return count;
}

/** Inlined calls are not looked up for a translation, so this counts the frames that could have some. */
static uint64_t count_frames_with_inlined_calls(const struct pc_synthesizer *s) {
    const struct pc_profile *profile = s->views.job->profile;
    uint64_t count = 0;
    for (size_t i = 0; i < s->layout.by_frame.count; i++) {
        const struct pc_frame *frame = &profile->frames.at[i];
        bool has_debug_info =
            frame->mapping < profile->loads.count && profile->loads.at[frame->mapping].has_debug_info;
        count +=
            s->layout.by_frame.at[i].region && (frame->inlined ? !s->expands_inlined_calls : has_debug_info);
    }
    return count;
}

void pc_synthesizer_report(const struct pc_synthesizer *s) {
    const struct {
        uint64_t count;
        const char *code, *what;
    } notes[] = {
        {s->unsound_forks_and_exits, "impossible-ids", "fork and exit records with impossible ids"},
        {s->mappings.left_out, "hidden-mappings",
         "mappings that lie under others, and that the output has no room for"},
        {count_frames_with_inlined_calls(s), "inlined-calls",
         "addresses whose inlined calls and source lines no recording can hold"},
        {count_frames_with_lines(s), "source-lines", "source positions of frames"},
        {s->labelled, "labels", "label sets of samples"},
        {s->layout.moved, "addresses-changed",
         "run-time addresses that would have meant two things (others were made up)"},
        {s->layout.files.changed_paths, "paths-changed",
         "paths that the tools would misread (they got other punctuation)"},
        {s->views.renumbered, "thread-ids-changed",
         "thread ids that were used in two processes (others were made up)"},
    };
    for (size_t i = 0; i < PC_COUNT(notes); i++) {
        if (notes[i].count)
            pc_report_note(s->views.job->report, PC_NOTE_OMITTED, notes[i].code, notes[i].count, "%s",
                           notes[i].what);
    }
}
