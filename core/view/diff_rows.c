#include "core/view/diff_rows.h"

#include "core/aggregate/noise.h"
#include "core/aggregate/run_sums.h"

#include <math.h>
#include <stdlib.h>

/* ---- Rows other than functions ---- */

struct group_keys {
    struct pc_row_keys keys;
    struct pc_grouping *grouping;
};

static struct pc_frame_functions groups_of_frame(struct pc_row_keys *keys, uint32_t frame) {
    return pc_groups_of_frame(PC_OUTER(keys, struct group_keys, keys)->grouping, frame);
}

static uint32_t group_of_total(struct pc_row_keys *keys, const struct pc_total *total) {
    return pc_group_of_thread(PC_OUTER(keys, struct group_keys, keys)->grouping, total->thread);
}

static void regroup(struct pc_job *job, struct pc_comparison *comparison, struct pc_grouping *grouping,
                    struct pc_arena *arena) {
    const bool is_code = pc_groups_are_code(grouping->by);
    struct group_keys keys = {
        .keys = {.of_frame = is_code ? groups_of_frame : NULL, .of_total = is_code ? NULL : group_of_total},
        .grouping = grouping};
    pc_function_change_vec rows = {0};
    pc_sum_rows(job, comparison, &keys.keys, arena, &rows);
    size_t kept = 0;
    for (size_t key = 1; key < rows.count; key++) {
        const struct pc_group *group = &grouping->rows.at[key];
        rows.at[key].function = (struct pc_identity){
            .name = group->name, .label = group->label, .module = group->module, .file = group->file};
        if (pc_has_samples(rows.at[key].with_callees))
            rows.at[kept++] = rows.at[key];
    }
    rows.count = kept;
    comparison->functions = rows;
    comparison->function_of_identity = (struct pc_map){0};
    pc_judge_noise(comparison, arena);
}

/** A device is not slower because more runs were made on it. */
static void average_own_runs(struct pc_comparison *comparison) {
    for (size_t i = 0; i < comparison->functions.count; i++) {
        struct pc_function_change *row = &comparison->functions.at[i];
        for (int side = 0; side < PC_SIDES; side++)
            row->self[side] = row->with_callees[side] =
                pc_mean_of_own_runs(row->self[side], &comparison->sides[side]);
        row->self_is_noise = row->with_callees_is_noise =
            pc_change_in_own_runs_is_noise(comparison, row->self, comparison->by_share);
    }
}

static bool points_are_noise(const struct pc_diff_rows *rows, const struct pc_function_change *row) {
    return rows->of_own_runs ? pc_change_in_own_runs_is_noise(&rows->comparison, row->self, true)
                             : pc_change_is_noise(&rows->comparison, row->self, PC_TESTED_SELF, true);
}

/* ---- Their order ---- */

/** The greater first. Among equals, a callee comes before the callers that grew only through it, since it is
 * the smaller or runs more itself. Then they go by name, and by first sample. */
static int order(double left, double right, const struct pc_diff_row *a, const struct pc_diff_row *b) {
    if (left != right)
        return left > right ? -1 : 1;
    const int by_bytes = memcmp(a->name.data, b->name.data, PC_MIN(a->name.size, b->name.size));
    if (a->in_callees != b->in_callees)
        return a->in_callees < b->in_callees ? -1 : 1;
    if (by_bytes || a->name.size != b->name.size)
        return by_bytes ? by_bytes : a->name.size > b->name.size ? 1 : -1;
    return (a->weights > b->weights) - (a->weights < b->weights);
}

static int by_size_of_change(const void *left, const void *right) {
    const struct pc_diff_row *a = left, *b = right;
    return order(fabs(a->change), fabs(b->change), a, b);
}

static int by_change(const void *left, const void *right) {
    const struct pc_diff_row *a = left, *b = right;
    return order(a->change, b->change, a, b);
}

struct pc_diff_rows pc_choose_diff_rows(struct pc_job *job, const struct pc_comparison *comparison,
                                        struct pc_grouping *grouping, size_t limit, struct pc_arena *arena) {
    struct pc_diff_rows rows = {.comparison = *comparison,
                                .with_callees = job->options->sort == PC_SORT_TOTAL};
    if (grouping)
        regroup(job, &rows.comparison, grouping, arena);
    rows.of_own_runs = grouping && grouping->by == PC_GROUP_BY_COLUMN && pc_knows_how_runs_vary(comparison);
    if (rows.of_own_runs)
        average_own_runs(&rows.comparison);
    const pc_function_change_vec *all = &rows.comparison.functions;
    rows.at = pc_arena_array(arena, all->count, sizeof *rows.at);
    if (!rows.at)
        return rows;
    for (size_t i = 0; i < all->count; i++) {
        const struct pc_function_change *it = &all->at[i];
        const struct pc_weight *weights = rows.with_callees ? it->with_callees : it->self;
        if (pc_has_samples(weights))
            rows.at[rows.count++] =
                (struct pc_diff_row){.weights = it,
                                     .name = pc_profile_text(job->profile, it->function.name),
                                     .change = pc_weight_change(comparison, weights),
                                     .in_callees = weights[PC_CHANGED].sum - it->self[PC_CHANGED].sum};
    }
    qsort(rows.at, rows.count, sizeof *rows.at, by_size_of_change);
    rows.count = PC_MIN(rows.count, limit);
    qsort(rows.at, rows.count, sizeof *rows.at, by_change);
    for (size_t i = 0; i < rows.count; i++)
        rows.at[i].points_are_noise = points_are_noise(&rows, rows.at[i].weights);
    return rows;
}
