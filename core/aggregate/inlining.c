#include "core/aggregate/inlining.h"

#include "core/model/identity.h"

/** Sets of sides. */
enum { IN_BASE = 1, IN_CHANGED = 2, IN_BOTH = 3 };

struct function_state {
    uint8_t sides, real_on;
};

struct module_state {
    uint8_t inlined_on;
    // Of the frames that end in a function which is only ever inlined: how many the other side knows or
    // lacks.
    size_t known, lacking;
};

struct aligner {
    struct pc_arena arena;
    struct pc_profile *profile;
    struct pc_identities identities;
    uint8_t *frame_sides;
    struct function_state *functions; // Beside the identities.
    PC_VEC(struct module_state) modules;
    struct pc_map module_of_home; // The row plus 1.
};

static void find_frames(struct aligner *a, size_t base_totals) {
    const struct pc_profile *profile = a->profile;
    uint8_t *chain_sides = pc_arena_array(&a->arena, profile->chains.count, 1);
    for (size_t i = 0; chain_sides && i < profile->totals.count; i++) {
        const uint8_t side = i < base_totals ? IN_BASE : IN_CHANGED;
        const struct pc_stack stack = profile->stacks.at[profile->totals.at[i].stack];
        const struct pc_chain callers = profile->chains.at[stack.callers];
        for (uint32_t k = 0; !(chain_sides[stack.callers] & side) && k < callers.depth; k++)
            a->frame_sides[callers.frames[k]] |= side;
        chain_sides[stack.callers] |= side;
        a->frame_sides[stack.leaf] |= side;
    }
}

/** NULL after a failure. */
static struct module_state *module_of(struct aligner *a, uint32_t function) {
    uint32_t home = a->identities.rows.at[function].home;
    uint32_t row = pc_map_get(&a->module_of_home, home, 0);
    if (!row && PC_VEC_PUSH(&a->arena, &a->modules, (struct module_state){0}))
        pc_map_put(&a->arena, &a->module_of_home, home, 0, row = (uint32_t)a->modules.count);
    return row ? &a->modules.at[row - 1] : NULL;
}

enum pass { FIND_FUNCTIONS, COUNT_FRAMES, TAKE_OUT, PASSES };

/** Returns whether it took the frame's inlined calls out. */
static bool visit_frame(struct aligner *a, uint32_t frame, enum pass pass) {
    const uint8_t sides = a->frame_sides[frame];
    struct pc_frame_functions functions = pc_functions_of_frame(&a->identities, frame);
    for (size_t i = 0; pass == FIND_FUNCTIONS && i < functions.count; i++) {
        a->functions[functions.at[i]].sides |= sides;
        a->functions[functions.at[i]].real_on |= i == 0 ? sides : 0;
    }
    struct module_state *module = functions.count > 1 ? module_of(a, functions.at[0]) : NULL;
    if (!module)
        return false;
    const struct function_state innermost = a->functions[functions.at[functions.count - 1]];
    module->inlined_on |= sides;
    if (pass == COUNT_FRAMES && !(innermost.real_on & sides))
        ++*(innermost.sides == IN_BOTH ? &module->known : &module->lacking);
    if (pass != TAKE_OUT || module->inlined_on == IN_BOTH || module->known > module->lacking)
        return false;
    a->profile->frames.at[frame].inlined = 0;
    return true;
}

void pc_align_inlined_calls(struct pc_job *job, size_t base_totals) {
    if (job->profile->most_inlined == 0 || job->plan.exact_names)
        return;
    struct aligner a = {.arena = {.ctx = job->ctx}, .profile = job->profile};
    pc_identities_init_comparison(&a.identities, job, &a.arena, base_totals);
    a.frame_sides = pc_arena_array(&a.arena, a.profile->frames.count, 1);
    a.functions = pc_arena_array(&a.arena, a.identities.rows.count, sizeof *a.functions);
    if (a.frame_sides && a.functions)
        find_frames(&a, base_totals);
    uint8_t taken_from = 0, inlined_on = 0;
    for (enum pass pass = 0; a.frame_sides && a.functions && pass < PASSES; pass++)
        for (uint32_t frame = 1; frame < a.profile->frames.count && pc_ok(job->ctx); frame++)
            if (a.frame_sides[frame] && visit_frame(&a, frame, pass))
                taken_from |= a.frame_sides[frame];
    for (size_t i = 0; i < a.modules.count; i++)
        inlined_on |= a.modules.at[i].inlined_on;
    // Where both sides have some, a module without any is mostly one with few samples.
    if (taken_from && inlined_on != IN_BOTH)
        pc_report_note(job->report, PC_NOTE_WARNING, "inlining-on-one-side", 0,
                       "the %s input has no inlined calls, so both are compared without them",
                       taken_from == IN_BASE ? "new" : "base");
    pc_arena_release(&a.arena);
}
