#include "core/synthesize/mappings.h"

enum {
    // A mapping may replace one that the same stack needs, which then takes its place back.
    REPLACING_PASSES = 2,
    MAX_PIECES = 64, // Of a mapping that only shows between newer ones.
    MIN_RECORD_BYTES = 64,
};

struct pc_source_mapping {
    uint32_t mapping;  // 0 for the fork that began the process.
    uint32_t previous; // The row before it in that process, or the parent's last.
    int32_t pid;
};

bool pc_mapping_views_init(struct pc_mapping_views *s, struct pc_layout *layout,
                           struct pc_thread_views *views) {
    *s = (struct pc_mapping_views){.layout = layout, .views = views};
    return PC_VEC_RESIZE(views->arena, &s->history, 1);
}

static void ask_for_range(struct pc_mapping_views *s, const struct pc_process_view *process,
                          struct pc_address_range range, bool executable) {
    const struct pc_target_region *region = &s->layout->regions.at[range.value];
    PC_VEC_PUSH(s->views->arena, &s->layout->setup,
                (struct pc_setup){.kind = PC_SETUP_MAP,
                                  .pid = process->pid,
                                  .tid = process->pid,
                                  .file = region->file,
                                  .start = range.start,
                                  .end = range.end,
                                  .pgoff = region->pgoff + (range.start - region->start),
                                  .executable = executable});
}

static void map_range(struct pc_mapping_views *s, struct pc_process_view *process,
                      struct pc_address_range range, bool executable) {
    struct pc_address_range there = pc_range_tree_find(&s->layout->range_pool, &process->mapped, range.start);
    if (there.value || there.end < range.end)
        process->generation = ++s->views->generations;
    pc_range_tree_put(&s->layout->range_pool, &process->mapped, range);
    ask_for_range(s, process, range, executable);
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
static bool map_frame(struct pc_mapping_views *s, struct pc_process_view *process,
                      struct pc_placed_frame placed, bool may_replace) {
    struct pc_target_region *region = &s->layout->regions.at[placed.region];
    struct pc_address_range there =
        pc_range_tree_find(&s->layout->range_pool, &process->mapped, placed.address);
    if (!region->file)
        return !there.value;
    if (!there.value || !mean_the_same(region, &s->layout->regions.at[there.value])) {
        if (there.value && !may_replace)
            return false;
        struct pc_address_range range = pc_layout_range(s->layout, placed.region, placed.address);
        there = there.value ? range : within(range, there);
        map_range(s, process, there, true);
    }
    region->seen_in = process->generation;
    region->seen_start = there.start;
    region->seen_end = there.end;
    return true;
}

/** Goes over the stack until a pass asks for nothing more. */
void pc_mapping_views_fit(struct pc_mapping_views *s, struct pc_process_view *process,
                          struct pc_placed_frame *frames, size_t count) {
    size_t told = SIZE_MAX;
    for (unsigned pass = 0; told != s->layout->setup.count; pass++) {
        told = s->layout->setup.count;
        bool may_replace = s->views->rules->replaces_mappings && pass < REPLACING_PASSES;
        for (struct pc_placed_frame *placed = frames, *end = frames + count; placed < end; placed++) {
            if (pc_region_is_known_to_be_mapped(&s->layout->regions.at[placed->region], process->generation,
                                                placed->address) ||
                map_frame(s, process, *placed, may_replace))
                continue;
            *placed = pc_layout_displace(s->layout, *placed);
            map_frame(s, process, *placed, false);
        }
    }
}

/* ---- Whole mappings ---- */

static uint64_t record_bytes(const struct pc_mapping_views *s, uint32_t region) {
    const char *path = s->layout->files.rows.at[s->layout->regions.at[region].file].path;
    return MIN_RECORD_BYTES + pc_bytes_str(path).size;
}

/** Asks for a mapping of the source, or for as much of it as lies in gaps if it may not replace any. Returns
 *  how many records that takes. */
static unsigned map_whole(struct pc_mapping_views *s, struct pc_process_view *process, uint32_t region) {
    struct pc_address_range range = pc_layout_real_range(s->layout, region);
    unsigned records = 0;
    for (unsigned pieces = 0; range.start < range.end && pieces < MAX_PIECES; pieces++) {
        struct pc_address_range there = {.end = UINT64_MAX};
        if (!s->views->rules->replaces_mappings)
            there = pc_range_tree_find(&s->layout->range_pool, &process->mapped, range.start);
        if (!there.value) {
            map_range(s, process, within(range, there), !s->layout->regions.at[region].is_data);
            records++;
        }
        range.start = there.end;
    }
    return records;
}

/** The newest mapping has to win: it goes last where mappings replace each other, else first. */
void pc_mapping_views_complete(struct pc_mapping_views *s, struct pc_process_view *process, int32_t pid) {
    struct pc_context *ctx = s->views->job->ctx;
    uint32_t last = pc_map_get(&s->last_mapped, (uint32_t)pid, 0);
    s->pending.count = 0;
    for (uint32_t at = last; at && at != process->told_from; at = s->history.at[at].previous)
        PC_VEC_PUSH(s->views->arena, &s->pending, s->history.at[at].mapping);
    pc_expand(ctx, s->pending.count, MIN_RECORD_BYTES); // One fork in the input stands for them all.
    for (size_t i = 0, count = s->pending.count; i < count && pc_ok(ctx); i++) {
        uint32_t mapping = s->pending.at[s->views->rules->replaces_mappings ? count - 1 - i : i];
        uint32_t region = pc_layout_whole_mapping(s->layout, mapping);
        pc_expand(ctx, map_whole(s, process, region), record_bytes(s, region));
    }
    process->told_from = last;
}

static void map_again(struct pc_mapping_views *s, struct pc_process_view *process) {
    struct pc_address_range range = {0};
    while (range.end < UINT64_MAX && pc_ok(s->views->job->ctx)) {
        range = pc_range_tree_find(&s->layout->range_pool, &process->mapped, range.end);
        if (range.value && pc_expand(s->views->job->ctx, 1, record_bytes(s, range.value)))
            ask_for_range(s, process, range, !s->layout->regions.at[range.value].is_data);
    }
}

struct pc_process_view *pc_mapping_views_process(struct pc_mapping_views *s, uint32_t thread_view) {
    struct pc_process_view *process = &s->views->processes.at[s->views->threads.at[thread_view].process];
    if (process->remaps)
        map_again(s, process);
    process->remaps = false;
    return process;
}

/* ---- Following the source ---- */

/** Returns the new row. */
static uint32_t remember(struct pc_mapping_views *s, int32_t pid, uint32_t mapping, uint32_t previous) {
    if (!PC_VEC_PUSH(s->views->arena, &s->history,
                     (struct pc_source_mapping){.mapping = mapping, .previous = previous, .pid = pid}))
        return 0;
    pc_map_put(s->views->arena, &s->last_mapped, (uint32_t)pid, 0, (uint32_t)s->history.count - 1);
    return (uint32_t)s->history.count - 1;
}

void pc_mapping_views_map(struct pc_mapping_views *s, const struct pc_change *change) {
    const struct pc_profile *profile = s->views->job->profile;
    const struct pc_mapping *mapping = &profile->mappings.at[change->mapping];
    if (mapping->flags & PC_MAPPING_KERNEL && profile->modules.at[mapping->module].kind != PC_MODULE_KERNEL)
        PC_VEC_PUSH(s->views->arena, &s->kernel_modules, change->mapping);
    if (mapping->flags & (PC_MAPPING_KERNEL | PC_MAPPING_MADE_UP))
        return;
    int32_t pid = profile->threads.at[change->thread].pid;
    uint32_t previous = pc_map_get(&s->last_mapped, (uint32_t)pid, 0);
    uint32_t row = remember(s, pid, change->mapping, previous);
    uint32_t view =
        s->views->rules->replaces_mappings ? pc_thread_view_unsampled(s->views, change->thread) : 0;
    if (!view)
        return;
    struct pc_process_view *process = pc_mapping_views_process(s, view);
    s->left_out += map_whole(s, process, pc_layout_whole_mapping(s->layout, change->mapping)) == 0;
    if (process->told_from == previous)
        process->told_from = row;
}

void pc_mapping_views_fork(struct pc_mapping_views *s, const struct pc_change *change, uint32_t parent_view,
                           uint32_t child_view) {
    const struct pc_profile *profile = s->views->job->profile;
    int32_t pid = profile->threads.at[change->thread].pid;
    int32_t ppid = profile->threads.at[change->parent_thread].pid;
    if (pid == ppid)
        return;
    uint32_t inherited = change->copies_mappings ? pc_map_get(&s->last_mapped, (uint32_t)ppid, 0) : 0;
    // hiperf's forks copy nothing, and may follow the first mappings of the process that they begin.
    uint32_t row = inherited || child_view ? remember(s, pid, 0, inherited) : 0;
    if (!child_view)
        return;
    struct pc_process_view *parent = pc_mapping_views_process(s, parent_view);
    struct pc_process_view *child = pc_mapping_views_process(s, child_view);
    if (change->copies_mappings || s->views->rules->fork_always_copies)
        pc_range_tree_copy(&s->layout->range_pool, &child->mapped, &parent->mapped);
    if (!inherited || parent->told_from == inherited)
        child->told_from = row;
}

void pc_mapping_views_end_input(struct pc_mapping_views *s) {
    s->last_mapped = (struct pc_map){0};
}

static void fill_gaps(struct pc_mapping_views *s, struct pc_source_mapping source) {
    uint32_t region = pc_layout_whole_mapping(s->layout, source.mapping);
    uint32_t view = pc_process_view(s->views, source.pid);
    if (!view)
        return;
    struct pc_process_view *process = &s->views->processes.at[view];
    unsigned records = map_whole(s, process, region);
    pc_expand(s->views->job->ctx, records ? records - 1 : 0, record_bytes(s, region));
    const struct pc_target_region *wanted = &s->layout->regions.at[region];
    uint32_t there = pc_range_tree_find(&s->layout->range_pool, &process->mapped, wanted->start).value;
    s->left_out += records == 0 && !mean_the_same(wanted, &s->layout->regions.at[there]);
}

void pc_mapping_views_finish(struct pc_mapping_views *s) {
    struct pc_context *ctx = s->views->job->ctx;
    for (size_t i = 0; i < s->kernel_modules.count && pc_ok(ctx); i++)
        s->left_out += !pc_layout_kernel_module(s->layout, s->kernel_modules.at[i]);
    for (size_t i = s->history.count; !s->views->rules->replaces_mappings && i > 1 && pc_ok(ctx); i--) {
        if (s->history.at[i - 1].mapping)
            fill_gaps(s, s->history.at[i - 1]);
    }
}
