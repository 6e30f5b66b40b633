#include "core/symbols/locate/finder_state.h"

#include "core/symbols/locate/side_context.h"

void pc_finder_init(struct pc_finder *finder, struct pc_job *job, struct pc_binary_cache *cache,
                    const struct pc_recording *recording, const char *input_path) {
    *finder = (struct pc_finder){.job = job, .arena = {.ctx = &finder->ctx}};
    pc_side_context_init(&finder->ctx, job->ctx, pc_symbols_budget(&job->ctx->limits));
    finder->ctx.limits.no_files |= (job->ctx->does_without & PC_OPTIONAL_FILES) != 0;
    if (job->ctx->does_without)
        atomic_fetch_or(&finder->ctx.went_without, PC_WITHOUT_TOO_LARGE);
    pc_loans_init(&finder->loans, job, &finder->arena, cache);
    pc_search_paths_init(&finder->paths, &finder->loans, recording, input_path);
    pc_opened_files_init(&finder->opened, &finder->arena);
}

void pc_finder_deinit(struct pc_finder *finder) {
    if (finder->loans.binaries.count || finder->loans.symdirs.count || finder->has_read_list)
        atomic_fetch_or(&finder->job->ctx->has_used, PC_OPTIONAL_FILES);
    pc_debuginfod_destroy(finder->debuginfod);
    pc_loans_deinit(&finder->loans);
    pc_arena_release(&finder->arena);
}
