#include "core/model/display.h"

#include "core/base/text.h"

/** Folded stacks have no modules, but may have flamegraph.pl's suffixes. */
static enum pc_category category_of_name(struct pc_bytes name) {
    if (pc_bytes_ends(name, "_[k]"))
        return PC_CATEGORY_KERNEL;
    if (pc_bytes_ends(name, "_[j]"))
        return PC_CATEGORY_JIT;
    return name.size ? PC_CATEGORY_NATIVE : PC_CATEGORY_OTHER;
}

enum pc_category pc_frame_category(const struct pc_profile *profile, const struct pc_frame *frame) {
    if (frame->flags & PC_FRAME_PSEUDO)
        return PC_CATEGORY_OTHER;
    if (frame->flags & PC_FRAME_KERNEL)
        return PC_CATEGORY_KERNEL;
    if (frame->flags & PC_FRAME_MERGED_JIT)
        return PC_CATEGORY_JAVA;
    uint32_t id = pc_frame_module(profile, frame);
    if (!id)
        return category_of_name(pc_profile_text(profile, profile->functions.at[frame->function].name));

    const struct pc_module *module = &profile->modules.at[id];
    struct pc_bytes path = pc_profile_text(profile, module->path);
    switch (module->kind) {
    case PC_MODULE_KERNEL:
    case PC_MODULE_KERNEL_MODULE:
        return PC_CATEGORY_KERNEL;
    case PC_MODULE_DEX:
        return PC_CATEGORY_JAVA;
    case PC_MODULE_JAVA_JIT:
    case PC_MODULE_JIT:
        return PC_CATEGORY_JIT;
    case PC_MODULE_SCRIPT:
        return PC_CATEGORY_SCRIPT;
    case PC_MODULE_ANONYMOUS:
        return frame->function ? PC_CATEGORY_JIT : PC_CATEGORY_OTHER;
    default: // Java that was compiled ahead of time is in ELF files, as native code is.
        return pc_bytes_ends(path, ".oat") || pc_bytes_ends(path, ".odex") ? PC_CATEGORY_JAVA
                                                                           : PC_CATEGORY_NATIVE;
    }
}

static uint32_t make_up_name(struct pc_display *display, struct pc_bytes path) {
    struct pc_profile *profile = display->job->profile;
    struct pc_bytes base = pc_bytes_starts(path, "[") ? path : pc_text_basename(path);
    if (!display->job->plan.makes_up_names || base.size == 0)
        return pc_profile_string(profile, pc_bytes_str("[unknown]"));
    if (pc_bytes_starts(base, "[") && pc_bytes_ends(base, "]"))
        return pc_profile_string(profile, base);

    // The brackets must not take a name past the limit that the input kept to.
    size_t limit = display->job->ctx->limits.name_bytes;
    struct pc_buffer name = {.arena = display->arena};
    pc_buffer_char(&name, '[');
    pc_buffer_add(&name, base.data, limit >= 2 ? PC_MIN(base.size, limit - 2) : 0);
    pc_buffer_char(&name, ']');
    uint32_t string = pc_profile_string(profile, pc_buffer_view(&name));
    pc_arena_free(display->arena, name.data);
    return string;
}

static uint32_t made_up_name(struct pc_display *display, uint32_t module) {
    const struct pc_profile *profile = display->job->profile;
    uint32_t path = profile->modules.at[module].path;
    uint32_t name = pc_map_get(&display->made_up_names, path, 0);
    if (!name) {
        name = make_up_name(display, pc_profile_text(profile, path));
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
