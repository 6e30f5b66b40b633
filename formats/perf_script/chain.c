#include "formats/perf_script/chain.h"

#include "core/model/by_name.h"

#define KERNEL_ADDRESSES UINT64_C(0xffff000000000000)

void pc_script_chain_init(struct pc_script_chain *chain, struct pc_feed *feed, struct pc_arena *arena) {
    *chain = (struct pc_script_chain){.feed = feed, .arena = arena};
    pc_text_functions_init(&chain->functions, feed->job, arena);
}

static uint32_t mapping_of(struct pc_script_chain *chain, uint32_t path, bool kernel) {
    uint32_t mapping = pc_map_get(&chain->mappings, path, kernel);
    if (!mapping) {
        mapping = pc_made_up_mapping(chain->feed->job->profile, path, kernel);
        pc_map_put(chain->arena, &chain->mappings, path, kernel, mapping);
    }
    return mapping;
}

/** The address is relative to the module in some versions of perf and absolute in others, so the
 *  mapping is made up, and nothing is looked up by it. */
static uint32_t intern_frame(struct pc_script_chain *chain, const struct pc_script_frame *parsed) {
    struct pc_profile *profile = chain->feed->job->profile;
    struct pc_frame frame = {.address = parsed->address};
    bool kernel = parsed->address >= KERNEL_ADDRESSES;
    frame.mapping = mapping_of(chain, pc_profile_string(profile, parsed->module), kernel);
    if (kernel || profile->mappings.at[frame.mapping].flags & PC_MAPPING_KERNEL)
        frame.flags = PC_FRAME_KERNEL;
    if (parsed->function.size > 0) {
        frame.function = pc_text_function(&chain->functions, pc_profile_string(profile, parsed->function));
        frame.symbol_offset = parsed->symbol_offset;
    }
    return pc_profile_frame(profile, &frame);
}

struct pc_script_line pc_script_chain_add(struct pc_script_chain *chain,
                                          const struct pc_script_frame *frame) {
    struct pc_script_line line = {.frame = intern_frame(chain, frame), .inlined = frame->inlined};
    PC_VEC_PUSH(chain->arena, &chain->lines, line);
    return line;
}

void pc_script_chain_add_source(struct pc_script_chain *chain, const struct pc_script_source *source) {
    if (chain->lines.count == 0)
        return;
    struct pc_profile *profile = chain->feed->job->profile;
    struct pc_script_line *line = &chain->lines.at[chain->lines.count - 1];
    line->inlined |= source->inlined;
    struct pc_frame frame = profile->frames.at[line->frame];
    if (frame.function && source->file.size > 0) {
        struct pc_function function = profile->functions.at[frame.function];
        function.file = pc_profile_string(profile, source->file);
        frame.function = pc_profile_function(profile, function);
        frame.line = source->line;
        line->frame = pc_profile_frame(profile, &frame);
    }
}

/** A recursive call repeats a frame's group of lines at the same address. This finds the length of the
 *  shortest group that the run is a repetition of. */
static size_t group_length(const struct pc_script_line *run, size_t count) {
    for (size_t length = 1; length <= count / 2; length++) {
        if (count % length != 0)
            continue;
        size_t i = length;
        while (i < count && run[i].frame == run[i - length].frame &&
               run[i].inlined == run[i - length].inlined)
            i++;
        if (i == count)
            return length;
    }
    return count;
}

/** The real function is the last line without the mark, which perf sometimes prints first, twice, or,
 *  where DWARF and the symbol table disagree on the name, not at all. */
static uint32_t join_group(struct pc_job *job, const struct pc_script_line *group, size_t count) {
    size_t outer = count - 1;
    for (size_t i = 0; i < count; i++)
        outer = group[i].inlined ? outer : i;
    if (!job->plan.adds_frames || job->options->no_inline)
        return group[outer].frame;
    struct pc_profile *profile = job->profile;
    struct pc_frame frame = profile->frames.at[group[outer].frame];
    for (size_t i = 0; i < count && frame.function; i++) {
        const struct pc_frame *inner = &profile->frames.at[group[i].frame];
        if (i != outer && inner->function && (group[i].inlined || inner->function != frame.function))
            frame.inlined = pc_profile_inlined(profile, (struct pc_inlined){.function = inner->function,
                                                                            .line = inner->line,
                                                                            .inner = frame.inlined});
    }
    return pc_profile_frame(profile, &frame);
}

static bool any_inlined(const struct pc_script_line *lines, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (lines[i].inlined)
            return true;
    return false;
}

/** Makes frames of lines that have one address. */
static void add_run(struct pc_script_chain *chain, const struct pc_script_line *run, size_t count) {
    size_t length = any_inlined(run, count) ? group_length(run, count) : 1;
    for (size_t i = 0; i < count; i += length)
        chain->frames.at[chain->frames.count++] =
            length == 1 ? run[i].frame : join_group(chain->feed->job, run + i, length);
}

static void add_runs(struct pc_script_chain *chain, const struct pc_script_line *lines, size_t count) {
    const struct pc_profile *profile = chain->feed->job->profile;
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint64_t address = profile->frames.at[lines[start].frame].address;
        while (end < count && profile->frames.at[lines[end].frame].address == address)
            end++;
        add_run(chain, lines + start, end - start);
    }
}

void pc_script_chain_finish(struct pc_script_chain *chain) {
    const struct pc_script_line *lines = chain->lines.at;
    size_t count = chain->lines.count;
    chain->lines.count = 0;
    chain->frames.count = 0;
    if (!pc_within_limit(chain->feed->job->ctx, PC_LIMIT_STACK_DEPTH, count, PC_NO_OFFSET) ||
        !PC_VEC_RESERVE(chain->arena, &chain->frames, count))
        return;
    if (any_inlined(lines, count)) {
        add_runs(chain, lines, count);
        return;
    }
    for (size_t i = 0; i < count; i++) // Each line is a frame, whatever the addresses.
        chain->frames.at[i] = lines[i].frame;
    chain->frames.count = count;
}
