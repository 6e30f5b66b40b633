#include "core/view/display.h"

#include "core/base/text.h"

struct pc_bytes pc_table_label(const struct pc_profile *profile, const struct pc_identity *function,
                               struct pc_arena *arena) {
    const struct pc_bytes label = pc_profile_text(profile, function->label),
                          file = pc_profile_text(profile, function->file);
    if (!file.size || !pc_bytes_is(label, "operator()") || !pc_expand_if_large(arena->ctx, file.size))
        return label;
    const struct pc_bytes name = pc_text_basename(file);
    return pc_bytes_str(
        pc_arena_printf(arena, "operator() (%.*s)", (int)PC_MIN(name.size, 255), (const char *)name.data));
}

void pc_display_init(struct pc_display *display, struct pc_job *job, struct pc_arena *arena,
                     enum pc_display_mode mode) {
    static const enum pc_identity_rule rules[] = {[PC_DISPLAY_FUNCTIONS] = PC_BY_IDENTITY,
                                                  [PC_DISPLAY_NAMES] = PC_BY_PLAIN_NAME,
                                                  [PC_DISPLAY_SYMBOLS] = PC_BY_WHOLE_NAME};
    *display = (struct pc_display){.job = job, .arena = arena};
    pc_identities_init(&display->identities, job, arena, rules[mode]);
}

/** 0 after a failure. */
static uint32_t row_of(struct pc_display *display, uint32_t identity) {
    if (!PC_VEC_COVER(display->arena, &display->by_identity, identity))
        return 0;
    uint32_t *row = &display->by_identity.at[identity];
    if (!*row && PC_VEC_COVER(display->arena, &display->rows, 0) &&
        PC_VEC_PUSH(display->arena, &display->rows, display->identities.rows.at[identity]))
        *row = (uint32_t)display->rows.count - 1;
    return *row;
}

void pc_display_add_frame(struct pc_display *display, uint32_t frame, pc_u32_vec *out) {
    struct pc_frame_functions functions = pc_functions_of_frame(&display->identities, frame);
    for (size_t i = 0; i < functions.count; i++) {
        uint32_t row = row_of(display, functions.at[i]);
        if (row)
            PC_VEC_PUSH(display->arena, out, row);
    }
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
