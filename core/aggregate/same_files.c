#include "core/aggregate/same_files.h"

#include "core/model/identity.h"
#include "core/model/identity_paths.h"

struct file_finder {
    struct pc_arena arena;
    const struct pc_profile *profile;
    uint32_t *last_of_chain, *last_of_frame; // The recording that was last seen with it.
    struct pc_map seen;
    PC_VEC(struct pc_path_use) uses;
};

static void find_files_of_frame(struct file_finder *f, uint32_t frame, uint32_t recording) {
    if (f->last_of_frame[frame] == recording)
        return;
    f->last_of_frame[frame] = recording;
    for (struct pc_inlined call = pc_outermost_call(f->profile, frame);;
         call = f->profile->inlined.at[call.inner]) {
        const uint32_t file = f->profile->functions.at[call.function].file;
        if (file && !pc_map_get(&f->seen, file, recording) &&
            pc_map_put(&f->arena, &f->seen, file, recording, 1))
            PC_VEC_PUSH(&f->arena, &f->uses,
                        (struct pc_path_use){.group = 1, .path = file, .recording = recording});
        if (!call.inner)
            return;
    }
}

void pc_find_same_files(struct pc_job *job, const size_t *base_totals, struct pc_arena *arena,
                        struct pc_map *out) {
    const struct pc_profile *profile = job->profile;
    struct pc_context *ctx = job->ctx;
    struct file_finder f = {.arena = {.ctx = ctx}, .profile = profile};
    f.last_of_chain = pc_arena_array(&f.arena, profile->chains.count, sizeof *f.last_of_chain);
    f.last_of_frame = pc_arena_array(&f.arena, profile->frames.count, sizeof *f.last_of_frame);
    for (size_t i = 0; i < profile->totals.count && (i % 4096 ? pc_ok(ctx) : pc_poll(ctx)); i++) {
        const struct pc_total *total = &profile->totals.at[i];
        const struct pc_stack stack = profile->stacks.at[total->stack];
        const struct pc_chain callers = profile->chains.at[stack.callers];
        const uint32_t recording =
            1 + (base_totals ? i >= *base_totals : profile->threads.at[total->thread].recording);
        for (uint32_t k = 0; k < callers.depth && f.last_of_chain[stack.callers] != recording; k++)
            find_files_of_frame(&f, callers.frames[k], recording);
        f.last_of_chain[stack.callers] = recording;
        find_files_of_frame(&f, stack.leaf, recording);
    }
    if (f.uses.count && pc_ok(ctx))
        pc_match_paths(ctx, &profile->strings, f.uses.at, f.uses.count, base_totals != NULL);
    struct pc_map first_of_match = {0};
    for (size_t i = 0; i < f.uses.count && pc_ok(ctx); i++) {
        const struct pc_path_use use = f.uses.at[i];
        if (!pc_map_get(&first_of_match, use.match, 0))
            pc_map_put(&f.arena, &first_of_match, use.match, 0, use.path);
        pc_map_put(arena, out, use.path, 0, pc_map_get(&first_of_match, use.match, 0));
    }
    pc_arena_release(&f.arena);
}
