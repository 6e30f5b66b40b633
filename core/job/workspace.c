#include "core/job/workspace.h"

#include "core/base/pool.h"
#include "core/job/metadata_file.h"

/** Any thread may ask. While one is in the caller's callback, the others go on without. */
static bool go_on(void *user) {
    struct pc_workspace *workspace = user;
    const struct pc_options *options = &workspace->options;
    if (atomic_load_explicit(&workspace->cancelled, memory_order_relaxed))
        return false;
    if (!options->progress || atomic_flag_test_and_set(&workspace->in_progress_callback))
        return true;
    struct pc_progress progress = {.bytes_read = atomic_load(&workspace->progress.bytes_read),
                                   .bytes_total = atomic_load(&workspace->progress.bytes_total)};
    bool answer = options->progress(options->progress_user, &progress);
    atomic_flag_clear(&workspace->in_progress_callback);
    return answer;
}

/** What the cache keeps for later jobs must fit beside what this one uses. */
static void make_room(void *user, uint64_t free_bytes) {
    struct pc_workspace *workspace = user;
    pc_binary_cache_trim(workspace->binaries, free_bytes);
    pc_binary_cache_trim(workspace->set_aside, free_bytes);
}

bool pc_workspace_init(struct pc_workspace *workspace, const struct pc_format *const *formats) {
    *workspace = (struct pc_workspace){
        .formats = formats, .options = PC_OPTIONS_INIT, .in_progress_callback = ATOMIC_FLAG_INIT};
    bool ready = pc_surroundings_init(&workspace->surroundings);
    pc_context_init(&workspace->ctx, NULL);
    workspace->ctx.temporary_folder = workspace->surroundings.temporary_folder;
    workspace->ctx.go_on = go_on;
    workspace->ctx.go_on_user = workspace;
    workspace->ctx.make_room = make_room;
    workspace->ctx.make_room_user = workspace;
    workspace->ctx.spare_stacks = &workspace->spare_stacks;
    return ready;
}

void pc_workspace_deinit(struct pc_workspace *workspace) {
    pc_metadata_file_destroy(workspace->metadata);
    pc_binary_cache_destroy(workspace->binaries);
    pc_pool_destroy(workspace->ctx.pool);
    pc_spare_stacks_deinit(&workspace->spare_stacks);
    pc_surroundings_deinit(&workspace->surroundings);
}

void pc_workspace_begin_job(struct pc_workspace *workspace) {
    struct pc_context *ctx = &workspace->ctx;
    pc_context_recover(ctx);
    pc_context_set_limits(ctx, pc_limits_of(&workspace->options));
    atomic_store(&ctx->packed_bytes, 0);
    atomic_store(&ctx->went_without, 0);
    atomic_store(&ctx->has_used, 0);
    atomic_store(&workspace->progress.bytes_read, 0);
    atomic_store(&workspace->progress.bytes_total, 0);

    if (workspace->is_retrying) {
        workspace->set_aside = workspace->binaries;
        workspace->binaries = NULL;
    } else {
        ctx->does_without = 0;
    }
    workspace->is_retrying = false;
    workspace->binaries_were_fresh = pc_binary_cache_is_fresh(workspace->binaries);
    if (!workspace->binaries)
        workspace->binaries = pc_binary_cache_create(ctx);

    unsigned workers = workspace->options.threads ? workspace->options.threads - 1 : 0;
    if (pc_pool_workers(ctx->pool) != workers) {
        pc_pool_destroy(ctx->pool);
        ctx->pool = pc_pool_create(workers);
    }
}

enum pc_status pc_workspace_end_job(struct pc_workspace *workspace) {
    struct pc_context *ctx = &workspace->ctx;
    enum pc_status status = (enum pc_status)atomic_load(&ctx->status);
    if (status == PC_E_CANCELLED)
        atomic_store(&workspace->cancelled, false);
    if (workspace->set_aside) {
        pc_binary_cache_destroy(workspace->binaries);
        workspace->binaries = workspace->set_aside;
        workspace->set_aside = NULL;
    }
    return status;
}
