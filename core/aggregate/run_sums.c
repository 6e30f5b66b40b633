#include "core/aggregate/run_sums.h"

#include <math.h>

/* ---- One weight ---- */

/** Samples are taken to arrive independently, so n of them with the period p have the variance n·p². */
struct pc_weight pc_weight_of_total(const struct pc_profile *profile, const struct pc_comparison_side *side,
                                    uint32_t total) {
    const struct pc_total *it = &profile->totals.at[total];
    const double sum = (double)it->period;
    const bool is_counted = profile->events.at[side->event].counted && it->count > 0;
    const double period = is_counted ? sum / (double)it->count : side->usual_period;
    return (struct pc_weight){.sum = sum, .variance = fabs(sum * period)};
}

static void end_run(struct pc_tally *tally, const struct pc_comparison_side *side) {
    const double share = tally->in_run / side->runs.at[tally->run].sum;
    tally->runs_with_weight += tally->in_run != 0;
    tally->sum += tally->in_run;
    tally->squares += tally->in_run * tally->in_run;
    tally->shares += share;
    tally->share_squares += share * share;
    tally->in_run = 0;
}

void pc_tally_add(struct pc_tally *tally, const struct pc_comparison_side *side, size_t run,
                  struct pc_weight weight) {
    if (tally->run != run)
        end_run(tally, side);
    tally->run = run;
    tally->in_run += weight.sum;
    tally->variance += weight.variance;
}

static double sample_variance(double sum, double squares, double count) {
    return count > 1 ? fmax(squares - sum * sum / count, 0) / (count - 1) : 0;
}

struct pc_weight pc_tally_mean(struct pc_tally tally, const struct pc_comparison_side *side) {
    const double runs = (double)side->runs.count;
    end_run(&tally, side);
    return (struct pc_weight){.sum = tally.sum / runs,
                              .variance = tally.variance / (runs * runs),
                              .run_variance = sample_variance(tally.sum, tally.squares, runs),
                              .share_variance = sample_variance(tally.shares, tally.share_squares, runs),
                              .runs = tally.runs_with_weight};
}

struct pc_weight pc_mean_of_own_runs(struct pc_weight weight, const struct pc_comparison_side *side) {
    if (!weight.runs)
        return weight;
    const double all = (double)side->runs.count, own = (double)weight.runs;
    const double sum = weight.sum * all, squares = weight.run_variance * (all - 1) + sum * sum / all;
    return (struct pc_weight){.sum = sum / own,
                              .variance = weight.variance * all * all / (own * own),
                              .run_variance = sample_variance(sum, squares, own),
                              .runs = weight.runs};
}

/* ---- Rows ---- */

struct row {
    struct pc_tally self, with_callees;
    uint64_t last_chain, last_leaf; // The visits in which it last counted, so that recursion counts once.
};

struct summer {
    struct pc_arena arena;
    const struct pc_profile *profile;
    struct pc_row_keys *keys;
    const struct pc_comparison_side *side;
    size_t run;
    PC_VEC(struct row) rows;
    uint64_t chain_visit, leaf_visit;
    /* The run's totals, in a list for each chain of callers. Both hold a place in the run plus 1. */
    struct pc_map first_of_chain;
    pc_u32_vec next;
};

static void add_to_callers(struct summer *s, uint32_t chain, struct pc_weight weight) {
    const struct pc_chain callers = s->profile->chains.at[chain];
    s->chain_visit++;
    for (uint32_t i = 0; i < callers.depth; i++) {
        const struct pc_frame_functions keys = s->keys->of_frame(s->keys, callers.frames[i]);
        for (size_t k = 0; k < keys.count && PC_VEC_COVER(&s->arena, &s->rows, keys.at[k]); k++) {
            struct row *row = &s->rows.at[keys.at[k]];
            if (row->last_chain != s->chain_visit)
                pc_tally_add(&row->with_callees, s->side, s->run, weight);
            row->last_chain = s->chain_visit;
        }
    }
}

/** After add_to_callers() for the stack's chain. */
static void add_to_leaf(struct summer *s, struct pc_frame_functions keys, struct pc_weight weight) {
    s->leaf_visit++;
    for (size_t k = 0; k < keys.count && PC_VEC_COVER(&s->arena, &s->rows, keys.at[k]); k++) {
        struct row *row = &s->rows.at[keys.at[k]];
        if (row->last_chain != s->chain_visit && row->last_leaf != s->leaf_visit)
            pc_tally_add(&row->with_callees, s->side, s->run, weight);
        row->last_leaf = s->leaf_visit;
        if (k + 1 == keys.count)
            pc_tally_add(&row->self, s->side, s->run, weight);
    }
}

static struct pc_stack stack_of(const struct summer *s, uint32_t total) {
    return s->profile->stacks.at[s->profile->totals.at[total].stack];
}

/** `first` begins the list of the totals that have one chain. */
static void sum_chain(struct summer *s, const uint32_t *totals, uint32_t first) {
    struct pc_weight all = {0};
    for (uint32_t at = first; at; at = s->next.at[at - 1]) {
        const struct pc_weight weight = pc_weight_of_total(s->profile, s->side, totals[at - 1]);
        all.sum += weight.sum;
        all.variance += weight.variance;
    }
    add_to_callers(s, stack_of(s, totals[first - 1]).callers, all);
    for (uint32_t at = first; at; at = s->next.at[at - 1])
        add_to_leaf(s, s->keys->of_frame(s->keys, stack_of(s, totals[at - 1]).leaf),
                    pc_weight_of_total(s->profile, s->side, totals[at - 1]));
}

/** Most stacks share their callers with others, so each chain is walked once, for all of its stacks. */
static void sum_run_by_frames(struct summer *s, const struct pc_compared_run *run) {
    pc_map_clear(&s->arena, &s->first_of_chain);
    if (!PC_VEC_RESIZE(&s->arena, &s->next, run->total_count))
        return;
    for (uint32_t at = (uint32_t)run->total_count; at > 0; at--) {
        const uint32_t chain = stack_of(s, run->totals[at - 1]).callers;
        s->next.at[at - 1] = pc_map_get(&s->first_of_chain, chain, 0);
        pc_map_put(&s->arena, &s->first_of_chain, chain, 0, at);
    }
    for (uint32_t i = 0; i < run->total_count && (i % 4096 || pc_poll(s->arena.ctx)); i++)
        if (pc_map_get(&s->first_of_chain, stack_of(s, run->totals[i]).callers, 0) == i + 1)
            sum_chain(s, run->totals, i + 1);
}

static void sum_run_by_totals(struct summer *s, const struct pc_compared_run *run) {
    s->chain_visit++;
    for (size_t i = 0; i < run->total_count; i++) {
        const uint32_t key = s->keys->of_total(s->keys, &s->profile->totals.at[run->totals[i]]);
        add_to_leaf(s, (struct pc_frame_functions){.at = &key, .count = 1},
                    pc_weight_of_total(s->profile, s->side, run->totals[i]));
    }
}

void pc_sum_rows(struct pc_job *job, const struct pc_comparison *comparison, struct pc_row_keys *keys,
                 struct pc_arena *arena, pc_function_change_vec *rows) {
    rows->count = 0;
    for (int side = 0; side < PC_SIDES; side++) {
        struct summer s = {.arena = {.ctx = job->ctx},
                           .profile = job->profile,
                           .keys = keys,
                           .side = &comparison->sides[side]};
        for (; s.run < s.side->runs.count; s.run++)
            (keys->of_frame ? sum_run_by_frames : sum_run_by_totals)(&s, &s.side->runs.at[s.run]);
        for (size_t key = 1; key < s.rows.count && PC_VEC_COVER(arena, rows, key); key++) {
            rows->at[key].self[side] = pc_tally_mean(s.rows.at[key].self, s.side);
            rows->at[key].with_callees[side] = pc_tally_mean(s.rows.at[key].with_callees, s.side);
        }
        pc_arena_release(&s.arena);
    }
}
