#include "core/view/display.h"

void pc_display_init(struct pc_display *display, struct pc_job *job, struct pc_arena *arena,
                     enum pc_display_mode mode) {
    *display = (struct pc_display){.job = job, .arena = arena, .mode = mode};
}

static uint32_t made_up_name(struct pc_display *display, uint32_t module) {
    const struct pc_profile *profile = display->job->profile;
    uint32_t path = profile->modules.at[module].path;
    uint32_t name = pc_map_get(&display->made_up_names, path, 0);
    if (!name) {
        name = pc_unnamed_code_name(display->job, display->arena, module);
        pc_map_put(display->arena, &display->made_up_names, path, 0, name);
    }
    return name;
}

/** Code without a module differs by category too, so that an unknown kernel address stays the kernel's. */
static uint32_t row_of(struct pc_display *display, uint32_t frame_id, uint32_t function) {
    const struct pc_profile *profile = display->job->profile;
    if (!PC_VEC_COVER(display->arena, &display->rows, 0))
        return 0;
    const struct pc_frame *frame = &profile->frames.at[frame_id];
    struct pc_shown shown = {
        .name = profile->functions.at[function].name,
        .module = pc_frame_module(profile, frame),
        .function = function,
        .category = pc_frame_category(profile, frame),
    };
    if (!shown.name) {
        shown.name = made_up_name(display, shown.module);
        shown.function = 0;
    }

    uint64_t key = (uint64_t)shown.module << 32 | shown.name;
    uint32_t subkey = shown.module ? 0 : shown.category;
    uint32_t row = pc_map_get(&display->by_name, key, subkey);
    if (row || !PC_VEC_PUSH(display->arena, &display->rows, shown))
        return row;
    row = (uint32_t)display->rows.count - 1;
    pc_map_put(display->arena, &display->by_name, key, subkey, row);
    return row;
}

uint32_t pc_display_frame(struct pc_display *display, uint32_t frame) {
    if (!PC_VEC_COVER(display->arena, &display->by_frame, frame))
        return 0;
    if (!display->by_frame.at[frame])
        display->by_frame.at[frame] =
            row_of(display, frame, display->job->profile->frames.at[frame].function);
    return display->by_frame.at[frame];
}

uint32_t pc_display_inlined(struct pc_display *display, uint32_t frame, uint32_t function) {
    return row_of(display, frame, function);
}

/** After a failure the row is 0, which may not even exist, so it is left out. */
static void add_row(struct pc_display *display, uint32_t row, pc_u32_vec *out) {
    if (row)
        PC_VEC_PUSH(display->arena, out, row);
}

void pc_display_add_frame(struct pc_display *display, uint32_t frame, pc_u32_vec *out) {
    const struct pc_profile *profile = display->job->profile;
    add_row(display, pc_display_frame(display, frame), out);
    for (uint32_t id = profile->frames.at[frame].inlined; id; id = profile->inlined.at[id].inner)
        add_row(display, row_of(display, frame, profile->inlined.at[id].function), out);
}

void pc_display_stack(struct pc_display *display, uint32_t stack, pc_u32_vec *out) {
    const struct pc_profile *profile = display->job->profile;
    out->count = 0;
    if (!stack)
        return;
    struct pc_stack row = profile->stacks.at[stack];
    struct pc_chain callers = profile->chains.at[row.callers];
    for (uint32_t i = callers.depth; i-- > 0;)
        pc_display_add_frame(display, callers.frames[i], out);
    pc_display_add_frame(display, row.leaf, out);
}
