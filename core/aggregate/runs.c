#include "core/aggregate/runs.h"

#include "core/base/sort.h"
#include "core/model/identity.h"

struct event_mean {
    int64_t runs;
    size_t last_run;                   // From 1.
    int64_t count_carry, period_carry; // What rounding has left over so far.
};

/** Rounding each total by itself would turn every stack that only one run of five has into 0. So what is left
 *  over goes to the next total. */
static int64_t divide(int64_t value, int64_t runs, int64_t *carry) {
    *carry += value % runs;
    const int64_t rounding = 2 * *carry >= runs ? 1 : 2 * *carry < -runs ? -1 : 0;
    *carry -= rounding * runs;
    return value / runs + rounding;
}

static uint32_t running_function(const struct pc_profile *profile, uint32_t stack) {
    struct pc_inlined call = pc_outermost_call(profile, profile->stacks.at[stack].leaf);
    while (call.inner)
        call = profile->inlined.at[call.inner];
    return call.function;
}

static void average_side(struct pc_profile *profile, const pc_run_vec *runs, struct pc_arena *arena) {
    const size_t first = runs->at[0].first_total, count = runs->at[runs->count - 1].end_total - first;
    struct event_mean *means = pc_arena_array(arena, profile->events.count, sizeof *means);
    struct pc_keyed *order = pc_arena_array(arena, count, sizeof *order);
    if (!means || !order)
        return;
    for (size_t run = 0; run < runs->count; run++) {
        for (size_t i = runs->at[run].first_total; i < runs->at[run].end_total; i++) {
            const struct pc_total *total = &profile->totals.at[i];
            means[total->event].runs += means[total->event].last_run != run + 1;
            means[total->event].last_run = run + 1;
            // In this order, what is carried over stays within a stack and a function where it can.
            const uint64_t name = profile->functions.at[running_function(profile, total->stack)].name;
            order[i - first] = (struct pc_keyed){.key = name << 32 | total->stack, .value = i};
        }
    }
    if (!pc_sort_keyed(arena, order, count))
        return;
    for (size_t i = 0; i < count; i++) {
        struct pc_total *total = &profile->totals.at[order[i].value];
        struct event_mean *mean = &means[total->event];
        total->count = divide(total->count, mean->runs, &mean->count_carry);
        total->period = divide(total->period, mean->runs, &mean->period_carry);
    }
}

void pc_average_runs(struct pc_job *job) {
    struct pc_arena arena = {.ctx = job->ctx};
    for (int side = 0; side < PC_SIDES; side++)
        if (job->runs->of[side].count > 1)
            average_side(job->profile, &job->runs->of[side], &arena);
    pc_arena_release(&arena);
}
