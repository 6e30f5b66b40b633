#include "formats/pprof/difference.h"

#include "core/aggregate/runs.h"
#include "core/model/identity.h"
#include "formats/pprof/form.h"

/** Gives each function of a sampled frame its row of the identities. */
static void find_rows(struct pc_identities *identities, const struct pc_profile *profile, uint32_t *row_of) {
    const size_t sampled_rows = identities->rows.count; // Other frames add rows of their own.
    for (uint32_t id = 1; id < profile->frames.count; id++) {
        const struct pc_frame frame = profile->frames.at[id];
        const struct pc_frame_functions rows = pc_functions_of_frame(identities, id);
        struct pc_inlined call = {.function = frame.function, .inner = frame.inlined};
        for (size_t i = 0; i < rows.count; i++, call = profile->inlined.at[call.inner])
            if (rows.at[i] < sampled_rows && profile->functions.at[call.function].name)
                row_of[call.function] = rows.at[i];
    }
}

static void name_by_identity(struct pc_job *job, struct pc_arena *arena, size_t base_totals) {
    struct pc_profile *profile = job->profile;
    struct pc_identities identities;
    pc_identities_init_comparison(&identities, job, arena, base_totals);
    uint32_t *row_of = pc_arena_array(arena, profile->functions.count, sizeof *row_of);
    bool *is_renamed = pc_arena_array(arena, identities.rows.count, sizeof *is_renamed);
    if (!row_of || !is_renamed || !pc_ok(job->ctx))
        return;
    find_rows(&identities, profile, row_of);
    // pprof shortens some names and not others, so the functions of a row are renamed all or none.
    for (size_t id = 1; id < profile->functions.count; id++)
        is_renamed[row_of[id]] |=
            row_of[id] && identities.rows.at[row_of[id]].label != profile->functions.at[id].name;
    for (size_t id = 1; id < profile->functions.count; id++) {
        struct pc_function *function = &profile->functions.at[id];
        if (!is_renamed[row_of[id]])
            continue;
        const uint32_t symbol = function->system_name ? function->system_name : function->name;
        function->name = identities.rows.at[row_of[id]].label;
        function->system_name = symbol == function->name ? 0 : symbol;
        function->pprof_form &= ~(uint32_t)(PC_PPROF_SAME_NAMES | PC_PPROF_NO_NAME);
    }
}

void pc_pprof_write_matched_difference(struct pc_job *job, size_t base_totals, struct pc_sink *sink) {
    struct pc_arena arena = {.ctx = job->ctx};
    name_by_identity(job, &arena, base_totals);
    pc_arena_release(&arena);
    pc_average_runs(job);
    if (pc_ok(job->ctx))
        pc_pprof_write_difference(job, base_totals, sink);
}
