// The rows of a diff's table: what the options `by`, `sort` and `rows` choose of one comparison.
#pragma once

#include "core/aggregate/compared.h"
#include "core/aggregate/grouping.h"

struct pc_diff_row {
    const struct pc_function_change *weights; // Its `function` has the row's name, label, module and file.
    struct pc_bytes name;
    double change;         // Of the weight that is sorted by.
    bool points_are_noise; // Of its self weight.
    double in_callees;     // The part of that weight which is not its own, on the new side.
};

struct pc_diff_rows {
    struct pc_comparison comparison; // Its "functions" are what `by` asks for.
    bool with_callees;               // They are sorted by that weight.
    bool of_own_runs;                // Each is the mean of the runs that have it, and not of all.
    struct pc_diff_row *at;
    size_t count;
};

/** The `limit` greatest changes, from the greatest gain to the greatest loss. `grouping` is NULL for
 * functions. */
struct pc_diff_rows pc_choose_diff_rows(struct pc_job *job, const struct pc_comparison *comparison,
                                        struct pc_grouping *grouping, size_t limit, struct pc_arena *arena);
