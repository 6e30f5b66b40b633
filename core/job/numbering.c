#include "core/job/numbering.h"

static uint32_t calls_at(const struct pc_profile *profile, uint32_t frame) {
    return 1 + profile->inlined.at[profile->frames.at[frame].inlined].depth;
}

/** Gives the row `count` numbers, and returns whether it had none. */
static bool number(struct pc_arena *arena, struct pc_numbers *numbers, uint32_t id, uint32_t count) {
    if (numbers->by_id[id])
        return false;
    if (count >= UINT32_MAX - numbers->ids.count)
        return pc_fail(arena->ctx, PC_E_LIMIT, "there are too many frames to number");
    numbers->by_id[id] = (uint32_t)numbers->ids.count + 1;
    for (uint32_t i = 0; i < count; i++)
        PC_VEC_PUSH(arena, &numbers->ids, id);
    return true;
}

static void number_frame(struct pc_numbering *n, uint32_t frame) {
    if (frame && !n->frames.by_id[frame])
        number(n->arena, &n->frames, frame, calls_at(n->profile, frame));
}

static void number_callers(struct pc_numbering *n) {
    const struct pc_profile *profile = n->profile;
    bool *is_done = pc_arena_array(n->arena, profile->chains.count, sizeof *is_done);
    for (size_t i = 0; is_done && i < n->stacks.ids.count && pc_ok(n->arena->ctx); i++) {
        const uint32_t callers = profile->stacks.at[n->stacks.ids.at[i]].callers;
        const struct pc_chain *chain = &profile->chains.at[callers];
        for (uint32_t k = 0; !is_done[callers] && k < chain->depth; k++)
            number_frame(n, chain->frames[k]);
        is_done[callers] = true;
    }
}

bool pc_numbering_init(struct pc_numbering *n, struct pc_arena *arena, const struct pc_reading *reading,
                       bool with_callers) {
    const struct pc_profile *profile = reading->profile;
    *n = (struct pc_numbering){
        .arena = arena,
        .profile = profile,
        .stacks.by_id = pc_arena_array(arena, profile->stacks.count, sizeof(uint32_t)),
        .threads.by_id = pc_arena_array(arena, profile->threads.count, sizeof(uint32_t)),
        .frames.by_id = pc_arena_array(arena, profile->frames.count, sizeof(uint32_t))};
    for (size_t i = 0; i < reading->samples.count && pc_ok(arena->ctx); i++) {
        const struct pc_sample *sample = &reading->samples.at[i];
        number(arena, &n->threads, sample->thread, 1);
        if (number(arena, &n->stacks, sample->stack, 1))
            number_frame(n, profile->stacks.at[sample->stack].leaf);
    }
    if (with_callers && pc_poll(arena->ctx))
        number_callers(n);
    return pc_poll(arena->ctx);
}

static void add_calls(const struct pc_numbering *n, uint32_t frame, pc_u32_vec *out) {
    for (uint32_t i = 0, count = frame ? calls_at(n->profile, frame) : 0; i < count; i++)
        PC_VEC_PUSH(n->arena, out, n->frames.by_id[frame] - 1 + i);
}

bool pc_numbering_stack(const struct pc_numbering *n, uint32_t stack, pc_u32_vec *out) {
    const struct pc_stack *row = &n->profile->stacks.at[stack];
    const struct pc_chain *chain = &n->profile->chains.at[row->callers];
    out->count = 0;
    add_calls(n, row->leaf, out);
    for (uint32_t i = 0; i < chain->depth; i++)
        add_calls(n, chain->frames[i], out);
    return pc_ok(n->arena->ctx);
}

struct pc_frame_info *pc_numbering_frames(const struct pc_numbering *n) {
    const struct pc_profile *profile = n->profile;
    struct pc_frame_info *infos = pc_arena_array(n->arena, n->frames.ids.count, sizeof *infos);
    for (uint32_t first = 0, end = 0; infos && first < n->frames.ids.count; first = end) {
        const struct pc_frame *frame = &profile->frames.at[n->frames.ids.at[first]];
        const struct pc_module *module = &profile->modules.at[pc_frame_module(profile, frame)];
        struct pc_inlined call = {.function = frame->function, .line = frame->line, .inner = frame->inlined};
        end = first + calls_at(profile, n->frames.ids.at[first]);
        for (uint32_t id = end; id-- > first; call = profile->inlined.at[call.inner])
            infos[id] = (struct pc_frame_info){
                .id = id,
                .address = frame->address,
                .file_offset = pc_frame_file_offset(profile, frame),
                .module = pc_profile_cstr(profile, module->path),
                .build_id = pc_profile_cstr(profile, module->build_id),
                .function = pc_profile_cstr(profile, profile->functions.at[call.function].name),
                .file = pc_profile_cstr(profile, profile->functions.at[call.function].file),
                .line = call.line,
                .inlined = id + 1 != end,
                .kernel = frame->flags & PC_FRAME_KERNEL};
    }
    return infos;
}
