#include "core/synthesize/outside_names.h"

#include "core/base/text.h"
#include "core/synthesize/target.h"

struct group_key {
    enum pc_outside_kind kind;
    uint32_t id; // The module, or the pid.
};

/** The pid in the path "perf-123.map", or 0. */
static uint32_t pid_of_map(struct pc_bytes path) {
    struct pc_bytes name = pc_text_basename(path);
    uint64_t pid = 0;
    if (!pc_bytes_starts(name, "perf-") || !pc_bytes_ends(name, ".map"))
        return 0;
    name.size -= strlen(".map");
    return pc_text_number(pc_bytes_after(name, strlen("perf-")), 10, &pid) && pid <= INT32_MAX ? (uint32_t)pid
                                                                                               : 0;
}

static struct group_key key_of(const struct pc_profile *profile, const struct pc_frame *frame) {
    uint32_t id = pc_frame_module(profile, frame);
    const struct pc_module *module = &profile->modules.at[id];
    uint32_t pid = module->kind == PC_MODULE_JIT ? pid_of_map(pc_profile_text(profile, module->path)) : 0;
    if (pid || module->owner)
        return (struct group_key){.kind = PC_OUTSIDE_GENERATED, .id = pid ? pid : module->owner};
    if (module->kind == PC_MODULE_KERNEL)
        return (struct group_key){.kind = PC_OUTSIDE_KERNEL};
    return (struct group_key){.kind = PC_OUTSIDE_FILE, .id = id};
}

static bool has_outside_name(const struct pc_frame *frame) {
    return frame->flags & PC_FRAME_OUTSIDE_NAME && frame->function && frame->mapping;
}

static uint32_t add_group(struct pc_outside_names *names, struct group_key key,
                          const struct pc_frame *frame) {
    struct pc_profile *profile = names->job->profile;
    uint32_t path = key.kind == PC_OUTSIDE_KERNEL
                        ? pc_profile_own_string(profile, pc_bytes_str(PC_KERNEL_PATH))
                        : profile->modules.at[pc_frame_module(profile, frame)].path;
    struct pc_outside_group group = {.kind = key.kind,
                                     .path = pc_profile_text(profile, path),
                                     .pid = key.kind == PC_OUTSIDE_GENERATED ? (int32_t)key.id : 0,
                                     .mapping = frame->mapping};
    if (!PC_VEC_PUSH(names->arena, &names->groups, group))
        return 0;
    if (key.kind != PC_OUTSIDE_GENERATED)
        pc_map_put(names->arena, &names->by_path, path, 0, (uint32_t)names->groups.count);
    return (uint32_t)names->groups.count;
}

void pc_outside_names_init(struct pc_outside_names *names, struct pc_job *job, struct pc_arena *arena,
                           bool demangled) {
    *names = (struct pc_outside_names){.job = job, .arena = arena, .demangled = demangled};
    const struct pc_profile *profile = job->profile;
    struct pc_map rows = {0};
    for (uint32_t id = 1; id < profile->frames.count && pc_ok(job->ctx); id++) {
        const struct pc_frame *frame = &profile->frames.at[id];
        struct group_key key = key_of(profile, frame);
        if (has_outside_name(frame) && !pc_map_get(&rows, key.id, key.kind))
            pc_map_put(arena, &rows, key.id, key.kind, add_group(names, key, frame));
    }
    // A group also has the frames without a name, which must not get one from a neighbour.
    for (uint32_t id = 1; id < profile->frames.count && pc_ok(job->ctx); id++) {
        const struct pc_frame *frame = &profile->frames.at[id];
        struct group_key key = key_of(profile, frame);
        uint32_t row = pc_map_get(&rows, key.id, key.kind);
        if (row && PC_VEC_PUSH(arena, &names->groups.at[row - 1].frames, id))
            names->groups.at[row - 1].named += has_outside_name(frame);
    }
}

struct pc_outside_group *pc_outside_names_find(struct pc_outside_names *names, struct pc_bytes path) {
    uint32_t string = pc_strings_find(names->arena, &names->job->profile->strings, path);
    uint32_t row = string ? pc_map_get(&names->by_path, string, 0) : 0;
    return row && names->groups.at[row - 1].named ? &names->groups.at[row - 1] : NULL;
}

/** The byte that the frame was named by, which for a return address is the last one of the call. */
static struct pc_sampled_offset offset_of(const struct pc_outside_names *names, const struct pc_frame *frame,
                                          enum pc_symbol_rule rule, uint64_t bias) {
    const struct pc_profile *profile = names->job->profile;
    const struct pc_mapping *mapping = &profile->mappings.at[frame->mapping];
    bool named = has_outside_name(frame);
    uint32_t back = frame->flags & PC_FRAME_RETURN_ADDRESS && (!named || frame->symbol_offset);
    struct pc_sampled_offset sampled = {.offset = frame->address - back + bias};
    if (rule == PC_SYMBOLS_BY_FILE_OFFSET || rule == PC_SYMBOLS_BY_MAP_OFFSET)
        sampled.offset += (rule == PC_SYMBOLS_BY_FILE_OFFSET ? mapping->pgoff : 0) - mapping->start;
    if (!named)
        return sampled;
    const struct pc_function *function = &profile->functions.at[frame->function];
    sampled.name = function->system_name && !names->demangled ? function->system_name : function->name;
    sampled.before = frame->symbol_offset - back;
    sampled.after = frame->symbol_size > sampled.before ? frame->symbol_size - sampled.before - 1 : back;
    return sampled;
}

void pc_outside_names_take(struct pc_outside_names *names, struct pc_outside_group *group,
                           enum pc_symbol_rule rule, uint64_t bias, pc_placed_symbol_vec *out) {
    struct pc_arena scratch = {.ctx = names->job->ctx};
    pc_sampled_offset_vec offsets = {0};
    struct pc_map rows = {0};
    for (size_t i = 0; i < group->frames.count && pc_ok(scratch.ctx); i++) {
        const struct pc_frame *frame = &names->job->profile->frames.at[group->frames.at[i]];
        struct pc_sampled_offset sampled = offset_of(names, frame, rule, bias);
        uint32_t row = pc_map_get(&rows, sampled.offset, 0);
        if (row && offsets.at[row - 1].name != sampled.name) {
            // A symbol table cannot say when each name held, and a wrong name is worse than none.
            names->ambiguous += offsets.at[row - 1].name != 0;
            offsets.at[row - 1].name = 0;
        } else if (!row && sampled.offset < UINT64_MAX && PC_VEC_PUSH(&scratch, &offsets, sampled)) {
            pc_map_put(&scratch, &rows, sampled.offset, 0, (uint32_t)offsets.count);
        }
    }
    pc_symbols_of_offsets(names->job, names->arena, &offsets, rule == PC_SYMBOLS_BY_EXACT_ADDRESS, out);
    group->named = 0;
    pc_arena_release(&scratch);
}

void pc_outside_names_merge(struct pc_arena *arena, const struct pc_symbol *stored, size_t count,
                            pc_placed_symbol_vec *symbols) {
    size_t outside = symbols->count;
    if (!PC_VEC_RESIZE(arena, symbols, outside + count))
        return;
    // Recorders store their symbols in order, so the two lists are merged from their ends, in place.
    for (size_t to = outside + count; count;) {
        const struct pc_symbol *last = &stored[count - 1];
        if (outside && symbols->at[outside - 1].offset >= last->address) {
            symbols->at[--to] = symbols->at[--outside];
        } else {
            symbols->at[--to] = (struct pc_placed_symbol){
                .offset = last->address, .size = (uint32_t)last->size, .name = pc_bytes_str(last->name)};
            count--;
        }
    }
}

void pc_outside_names_report(const struct pc_outside_names *names) {
    uint64_t left_out = 0;
    for (size_t i = 0; i < names->groups.count; i++)
        left_out += names->groups.at[i].named;
    if (left_out)
        pc_report_note(
            names->job->report, PC_NOTE_DEGRADED, "names", left_out,
            "names of addresses that a copy has no place for (--unwind writes a translation, which has)");
    if (names->ambiguous)
        pc_report_note(names->job->report, PC_NOTE_DEGRADED, "names", names->ambiguous,
                       "names of addresses that were reused for other code (--unwind writes a translation, "
                       "which keeps them apart)");
}
