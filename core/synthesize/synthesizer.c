#include "core/synthesize/synthesizer.h"

enum {
    MADE_UP_START_NS = 1000000000,
    MADE_UP_STEP_NS = 1000000,
    MAX_STEP_NS = 1000000000,
    // A mapping may replace one that the same stack needs, which then takes its place back.
    REPLACING_PASSES = 2,
    MAX_PIECES = 64, // Of a mapping that only shows between newer ones.
    MIN_RECORD_BYTES = 64,
};

struct pc_mapping_history {
    uint32_t mapping; // 0 for a fork.
    uint32_t previous;
};

bool pc_synthesizer_init(struct pc_synthesizer *s, struct pc_job *job, struct pc_arena *arena,
                         const struct pc_target_rules *rules) {
    *s = (struct pc_synthesizer){.chain.arena = arena, .clock_ns = MADE_UP_START_NS};
    pc_thread_views_init(&s->views, job, arena, rules, &s->layout.setup);
    return pc_layout_init(&s->layout, job, arena, rules) && PC_VEC_RESIZE(arena, &s->history, 1);
}

/* ---- The mappings of a process ---- */

static void map_range(struct pc_synthesizer *s, struct pc_process_view *process,
                      struct pc_address_range range, bool executable) {
    const struct pc_target_region *region = &s->layout.regions.at[range.value];
    struct pc_address_range there = pc_range_tree_find(&s->layout.range_pool, &process->mapped, range.start);
    if (there.value || there.end < range.end)
        process->generation = ++s->views.generations;
    pc_range_tree_put(&s->layout.range_pool, &process->mapped, range);
    PC_VEC_PUSH(s->views.arena, &s->layout.setup,
                (struct pc_setup){.kind = PC_SETUP_MAP,
                                  .pid = process->pid,
                                  .tid = process->pid,
                                  .file = region->file,
                                  .start = range.start,
                                  .end = range.end,
                                  .pgoff = region->pgoff + (range.start - region->start),
                                  .executable = executable});
}

static struct pc_address_range within(struct pc_address_range range, struct pc_address_range bounds) {
    return (struct pc_address_range){.start = PC_MAX(range.start, bounds.start),
                                     .end = PC_MIN(range.end, bounds.end),
                                     .value = range.value};
}

static bool mean_the_same(const struct pc_target_region *a, const struct pc_target_region *b) {
    return a->file == b->file && a->start - a->pgoff == b->start - b->pgoff;
}

/** False if the frame's address is taken by something else, which has to stay. */
static bool map_frame(struct pc_synthesizer *s, struct pc_process_view *process,
                      struct pc_placed_frame placed, bool may_replace) {
    struct pc_target_region *region = &s->layout.regions.at[placed.region];
    struct pc_address_range there =
        pc_range_tree_find(&s->layout.range_pool, &process->mapped, placed.address);
    if (!region->file)
        return !there.value;
    if (!there.value || !mean_the_same(region, &s->layout.regions.at[there.value])) {
        if (there.value && !may_replace)
            return false;
        struct pc_address_range range = pc_layout_range(&s->layout, placed.region, placed.address);
        there = there.value ? range : within(range, there);
        map_range(s, process, there, true);
    }
    region->seen_in = process->generation;
    region->seen_start = there.start;
    region->seen_end = there.end;
    return true;
}

static bool is_known_to_be_mapped(const struct pc_target_region *region, uint32_t generation,
                                  uint64_t address) {
    return region->kernel ||
           (region->seen_in == generation && address >= region->seen_start && address < region->seen_end);
}

/** Goes over the stack until the process's mappings suit all of its frames at once. */
static void map_frames(struct pc_synthesizer *s, struct pc_process_view *process) {
    size_t told = SIZE_MAX;
    for (unsigned pass = 0; told != s->layout.setup.count; pass++) {
        told = s->layout.setup.count;
        bool may_replace = s->views.rules->replaces_mappings && pass < REPLACING_PASSES;
        for (struct pc_placed_frame *placed = s->frames.at, *end = placed + s->frames.count; placed < end;
             placed++) {
            if (is_known_to_be_mapped(&s->layout.regions.at[placed->region], process->generation,
                                      placed->address) ||
                map_frame(s, process, *placed, may_replace))
                continue;
            *placed = pc_layout_displace(&s->layout, *placed);
            map_frame(s, process, *placed, false);
        }
    }
}

static void map_whole(struct pc_synthesizer *s, struct pc_process_view *process, uint32_t mapping) {
    const struct pc_profile *profile = s->views.job->profile;
    const struct pc_mapping *row = &profile->mappings.at[mapping];
    uint32_t region = mapping ? pc_layout_mapping(&s->layout, mapping, false) : 0;
    struct pc_address_range range = pc_layout_real_range(&s->layout, region);
    bool executable = !(row->flags & PC_MAPPING_DATA);
    size_t path_bytes = pc_profile_text(profile, profile->modules.at[row->module].path).size;
    for (unsigned pieces = 0; range.start < range.end && pieces < MAX_PIECES; pieces++) {
        struct pc_address_range there = {.end = UINT64_MAX};
        if (!s->views.rules->replaces_mappings)
            there = pc_range_tree_find(&s->layout.range_pool, &process->mapped, range.start);
        if (!there.value && pc_expand(s->views.job->ctx, 1, (pieces ? MIN_RECORD_BYTES : 0) + path_bytes))
            map_range(s, process, within(range, there), executable);
        range.start = there.end;
    }
}

/** The newest mapping has to win: it goes last where mappings replace each other, else first. */
static void map_history(struct pc_synthesizer *s, struct pc_process_view *process, int32_t pid) {
    uint32_t last = pc_map_get(&s->last_mapped, (uint32_t)pid, 0);
    s->pending.count = 0;
    for (uint32_t at = last; at && at != process->told_from; at = s->history.at[at].previous)
        PC_VEC_PUSH(s->views.arena, &s->pending, s->history.at[at].mapping);
    pc_expand(s->views.job->ctx, s->pending.count, MIN_RECORD_BYTES); // One fork stands for them all.
    for (size_t i = 0, count = s->pending.count; i < count && pc_ok(s->views.job->ctx); i++)
        map_whole(s, process, s->pending.at[s->views.rules->replaces_mappings ? count - 1 - i : i]);
    process->told_from = last;
}

static void remember(struct pc_synthesizer *s, int32_t pid, uint32_t mapping, uint32_t previous) {
    if (PC_VEC_PUSH(s->views.arena, &s->history,
                    (struct pc_mapping_history){.mapping = mapping, .previous = previous}))
        pc_map_put(s->views.arena, &s->last_mapped, (uint32_t)pid, 0, (uint32_t)s->history.count - 1);
}

void pc_synthesizer_follow(struct pc_synthesizer *s, const struct pc_change *change) {
    const struct pc_profile *profile = s->views.job->profile;
    int32_t pid = profile->threads.at[change->thread].pid;
    if (change->kind == PC_CHANGE_MAP) {
        if (!(profile->mappings.at[change->mapping].flags & (PC_MAPPING_KERNEL | PC_MAPPING_MADE_UP)))
            remember(s, pid, change->mapping, pc_map_get(&s->last_mapped, (uint32_t)pid, 0));
        return;
    }
    s->forks_and_exits++;
    int32_t parent = profile->threads.at[change->parent_thread].pid;
    if (change->kind == PC_CHANGE_FORK && parent != pid)
        remember(s, pid, 0, change->copies_mappings ? pc_map_get(&s->last_mapped, (uint32_t)parent, 0) : 0);
}

void pc_synthesizer_end_input(struct pc_synthesizer *s) {
    s->last_mapped = (struct pc_map){0};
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
static void place_frames(struct pc_synthesizer *s, const struct pc_sample *sample) {
    const struct pc_profile *profile = s->views.job->profile;
    struct pc_stack stack = profile->stacks.at[sample->stack];
    struct pc_chain callers = profile->chains.at[stack.callers];
    s->frames.count = 0;
    if (!stack.leaf || !PC_VEC_RESERVE(s->views.arena, &s->frames, (size_t)callers.depth + 1))
        return;
    if (profile->inlined.count > 1 && !profile->events.at[sample->event].counter.known &&
        s->views.job->plan.adds_frames) {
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

static void make_chain(struct pc_synthesizer *s, struct pc_placed_sample *out) {
    const struct pc_target_region *regions = s->layout.regions.at;
    uint8_t *start = pc_buffer_reserve(&s->chain, 2 * sizeof(uint64_t) * s->frames.count + 1);
    if (!start || s->frames.count == 0)
        return;
    out->leaf = s->frames.at[0].address;
    out->in_kernel = regions[s->frames.at[0].region].kernel;
    bool kernel = !out->in_kernel;
    uint8_t *to = start;
    for (const struct pc_placed_frame *placed = s->frames.at, *end = placed + s->frames.count; placed < end;
         placed++) {
        if (regions[placed->region].kernel != kernel) {
            kernel = !kernel;
            pc_store_le64(to, kernel ? PC_CONTEXT_KERNEL : PC_CONTEXT_USER);
            to += sizeof(uint64_t);
        }
        pc_store_le64(to, placed->address);
        to += sizeof(uint64_t);
    }
    out->chain = pc_bytes_of(start, (size_t)(to - start));
}

static struct pc_placed_thread ids_of(const struct pc_synthesizer *s, uint32_t view) {
    const struct pc_thread_view *thread = &s->views.threads.at[view];
    return (struct pc_placed_thread){.pid = s->views.processes.at[thread->process].pid, .tid = thread->tid};
}

struct pc_placed_thread pc_synthesize_thread(struct pc_synthesizer *s, uint32_t thread) {
    uint32_t view = pc_thread_view(&s->views, thread);
    return view ? ids_of(s, view) : (struct pc_placed_thread){.pid = PC_NO_ID, .tid = PC_NO_ID};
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

    struct pc_process_view *process = &s->views.processes.at[s->views.threads.at[view].process];
    if (all_mappings)
        map_history(s, process, job->profile->threads.at[sample->thread].pid);
    place_frames(s, sample);
    if (s->frames.count && pc_ok(job->ctx))
        map_frames(s, process);
    make_chain(s, out);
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

static uint64_t count_unused_mappings(const struct pc_synthesizer *s) {
    uint64_t count = 0;
    for (size_t i = 0; i < s->history.count; i++) {
        uint32_t mapping = s->history.at[i].mapping;
        count += mapping && (mapping >= s->layout.by_mapping.count || !s->layout.by_mapping.at[mapping]);
    }
    return count;
}

void pc_synthesizer_report(const struct pc_synthesizer *s) {
    const struct {
        uint64_t count;
        const char *what;
    } notes[] = {
        {s->forks_and_exits,
         "fork and exit records (names and mappings are written for each thread instead)"},
        {count_unused_mappings(s), "mappings that no sample touches"},
        {count_frames_with_lines(s), "source positions of frames"},
        {s->labelled, "label sets of samples"},
        {s->layout.moved, "run-time addresses that would have meant two things (others were made up)"},
        {s->layout.files.changed_paths, "spellings of paths (they got other punctuation)"},
        {s->views.renumbered, "thread ids that were used in two processes (others were made up)"},
    };
    for (size_t i = 0; i < PC_COUNT(notes); i++) {
        if (notes[i].count)
            pc_report_note(s->views.job->report, PC_NOTE_OMITTED, notes[i].count, "%s", notes[i].what);
    }
}
