#include "formats/svg/boxes.h"

#include "core/aggregate/noise.h"
#include "core/aggregate/run_sums.h"
#include "core/view/call_tree.h"
#include "core/view/viewer.h"

#include <math.h>
#include <stdlib.h>

struct node {
    double width, weights[PC_SIDES];
    uint32_t first_child, next_sibling;
    uint32_t box; // Its own, or the one that it is hidden in.
    uint32_t depth;
};

struct callee {
    double width;
    struct pc_bytes name;
    uint32_t node;
};

struct builder {
    struct pc_arena scratch;
    struct pc_arena *arena;
    struct pc_job *job;
    const struct pc_comparison *comparison;
    struct pc_identities identities; // Without a comparison.
    struct pc_call_tree tree;        // Keys are rows of those, or the comparison's functions from 1.
    PC_VEC(struct node) nodes;       // Beside the tree's.
    pc_u32_vec node_of_box;
    PC_VEC(struct callee) callees;
    struct pc_svg_boxes out;
};

/* ---- The tree ---- */

static void expand_frame(struct pc_call_tree *tree, uint32_t frame, pc_u32_vec *keys) {
    struct builder *b = PC_OUTER(tree, struct builder, tree);
    const struct pc_comparison *comparison = b->comparison;
    const struct pc_frame_functions rows =
        pc_functions_of_frame(comparison ? comparison->identities : &b->identities, frame);
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t key =
            comparison ? pc_map_get(&comparison->function_of_identity, rows.at[i], 0) : rows.at[i];
        if (key)
            PC_VEC_PUSH(tree->arena, keys, key);
    }
}

static struct pc_identity function_of(const struct builder *b, uint32_t node) {
    const uint32_t key = b->tree.nodes.at[node].key;
    return b->comparison ? b->comparison->functions.at[key - 1].function : b->identities.rows.at[key];
}

static uint32_t node_of(struct builder *b, uint32_t stack) {
    return stack || b->comparison ? pc_call_tree_stack(&b->tree, 0, stack)
                                  : pc_call_tree_frame(&b->tree, 0, pc_viewer_no_stack_frame(b->job));
}

static void add_weight(struct builder *b, uint32_t stack, int side, double weight) {
    const uint32_t node = node_of(b, stack);
    if (PC_VEC_COVER(&b->scratch, &b->nodes, node)) {
        b->nodes.at[node].weights[side] += weight;
        b->nodes.at[node].width += fabs(weight);
    }
}

static void weigh_profile(struct builder *b) {
    const struct pc_profile *profile = b->job->profile;
    pc_identities_init(&b->identities, b->job, &b->scratch, PC_BY_IDENTITY);
    for (size_t i = 0; i < profile->totals.count && (i % 4096 || pc_poll(b->job->ctx)); i++) {
        const struct pc_total total = profile->totals.at[i];
        b->out.is_difference |= total.period < 0;
        add_weight(b, total.stack, total.period < 0 ? PC_BASE : PC_CHANGED, fabs((double)total.period));
    }
}

static void weigh_side(struct builder *b, int side) {
    const struct pc_comparison_side *it = &b->comparison->sides[side];
    const double scale = (side == PC_BASE ? pc_scaled_base(b->comparison, 1) : 1) / (double)it->runs.count;
    for (size_t r = 0; r < it->runs.count; r++) {
        const struct pc_compared_run *run = &it->runs.at[r];
        for (size_t i = 0; i < run->total_count && (i % 4096 || pc_poll(b->job->ctx)); i++) {
            const struct pc_total *total = &b->job->profile->totals.at[run->totals[i]];
            add_weight(b, total->stack, side, scale * (double)total->period);
        }
    }
}

static void sum_callees(struct builder *b) {
    for (uint32_t id = (uint32_t)b->nodes.count - 1; id > 0; id--) {
        struct node *node = &b->nodes.at[id], *parent = &b->nodes.at[b->tree.nodes.at[id].parent];
        parent->width += node->width;
        for (int side = 0; side < PC_SIDES; side++)
            parent->weights[side] += node->weights[side];
        node->next_sibling = parent->first_child;
        parent->first_child = id;
    }
}

/* ---- Boxes ---- */

static int widest_first(const void *left, const void *right) {
    const struct callee *a = left, *b = right;
    if (a->width != b->width)
        return a->width > b->width ? -1 : 1;
    const int by_name = memcmp(a->name.data, b->name.data, PC_MIN(a->name.size, b->name.size));
    return by_name ? by_name : (a->node > b->node) - (a->node < b->node);
}

static void add_box(struct builder *b, struct pc_svg_box box, uint32_t node) {
    if (PC_VEC_PUSH(&b->scratch, &b->node_of_box, node))
        PC_VEC_PUSH(b->arena, &b->out.all, box);
    b->out.levels = box.depth + 1;
}

static struct pc_svg_box box_of(const struct builder *b, uint32_t id) {
    const struct node *node = &b->nodes.at[id];
    return (struct pc_svg_box){.function = id ? function_of(b, id) : (struct pc_identity){0},
                               .width = node->width / b->nodes.at[0].width,
                               .weights = {node->weights[PC_BASE], node->weights[PC_CHANGED]},
                               .has_callees = node->first_child != 0};
}

static void add_callees(struct builder *b, uint32_t parent, double narrowest) {
    const struct pc_svg_box caller = b->out.all.at[parent];
    const uint32_t first_child = b->nodes.at[b->node_of_box.at[parent]].first_child;
    struct pc_svg_box rest = {
        .parent = parent, .depth = caller.depth + 1, .x = caller.x, .has_callees = true};
    b->callees.count = 0;
    for (uint32_t id = first_child; id; id = b->nodes.at[id].next_sibling) {
        const struct pc_svg_box box = box_of(b, id);
        if (box.width >= narrowest) {
            PC_VEC_PUSH(&b->scratch, &b->callees,
                        (struct callee){.width = box.width,
                                        .name = pc_profile_text(b->job->profile, box.function.label),
                                        .node = id});
            continue;
        }
        rest.narrow_count++;
        rest.width += box.width;
        for (int side = 0; side < PC_SIDES; side++)
            rest.weights[side] += box.weights[side];
    }
    if (b->callees.count)
        qsort(b->callees.at, b->callees.count, sizeof *b->callees.at, widest_first);
    for (size_t i = 0; i < b->callees.count; i++) {
        struct pc_svg_box box = box_of(b, b->callees.at[i].node);
        box.parent = parent;
        box.depth = rest.depth;
        box.x = rest.x;
        rest.x += box.width;
        b->nodes.at[b->callees.at[i].node].box = (uint32_t)b->out.all.count;
        add_box(b, box, b->callees.at[i].node);
    }
    if (rest.width < narrowest)
        return;
    for (uint32_t id = first_child; id; id = b->nodes.at[id].next_sibling)
        if (!b->nodes.at[id].box)
            b->nodes.at[id].box = (uint32_t)b->out.all.count;
    add_box(b, rest, 0);
}

/** Gives each node that has no box the one that it is hidden in, and counts the levels that had no room. */
static void place_hidden_nodes(struct builder *b, double narrowest) {
    for (uint32_t id = 1; id < b->nodes.count; id++) {
        struct node *node = &b->nodes.at[id];
        const struct node *parent = &b->nodes.at[b->tree.nodes.at[id].parent];
        node->box = node->box ? node->box : parent->box;
        node->depth = parent->depth + 1;
        if (node->depth >= b->out.levels && node->width / b->nodes.at[0].width >= narrowest)
            b->out.levels_left_out = PC_MAX(b->out.levels_left_out, node->depth + 1 - b->out.levels);
    }
}

/* ---- Noise ---- */

/** `in_run` is all zero before and after. */
static void tally_run(struct builder *b, const struct pc_comparison_side *side, size_t run,
                      struct pc_weight *in_run, struct pc_tally *tallies) {
    const struct pc_profile *profile = b->job->profile;
    for (size_t i = 0; i < side->runs.at[run].total_count; i++) {
        const uint32_t total = side->runs.at[run].totals[i];
        const struct pc_weight weight = pc_weight_of_total(profile, side, total);
        struct pc_weight *to = &in_run[b->nodes.at[node_of(b, profile->totals.at[total].stack)].box];
        to->sum += weight.sum;
        to->variance += weight.variance;
    }
    for (size_t box = b->out.all.count; box-- > 0;) {
        const struct pc_weight weight = in_run[box];
        pc_tally_add(&tallies[box], side, run, weight);
        in_run[b->out.all.at[box].parent].sum += weight.sum;
        in_run[b->out.all.at[box].parent].variance += weight.variance;
        in_run[box] = (struct pc_weight){0};
    }
}

/** Each box takes the test that a row of the table with its weights would. */
static void judge_boxes(struct builder *b) {
    const struct pc_comparison *comparison = b->comparison;
    const size_t count = b->out.all.count;
    struct pc_weight *in_run = pc_arena_array(&b->scratch, count, sizeof *in_run);
    struct pc_tally *tallies = pc_arena_array(&b->scratch, PC_SIDES * count, sizeof *tallies);
    if (!in_run || !tallies)
        return;
    for (size_t side = 0; side < PC_SIDES; side++)
        for (size_t run = 0; run < comparison->sides[side].runs.count && pc_poll(b->job->ctx); run++)
            tally_run(b, &comparison->sides[side], run, in_run, tallies + side * count);
    for (size_t i = 0; i < count; i++) {
        struct pc_svg_box *box = &b->out.all.at[i];
        const struct pc_weight weights[PC_SIDES] = {
            [PC_BASE] = pc_tally_mean(tallies[i], &comparison->sides[PC_BASE]),
            [PC_CHANGED] = pc_tally_mean(tallies[count + i], &comparison->sides[PC_CHANGED])};
        const enum pc_tested tested = i == 0             ? PC_TESTED_TOTAL
                                      : box->has_callees ? PC_TESTED_WITH_CALLEES
                                                         : PC_TESTED_SELF;
        box->is_noise = pc_change_is_noise(comparison, weights, tested, comparison->by_share);
    }
}

struct pc_svg_boxes pc_svg_lay_out(struct pc_job *job, const struct pc_comparison *comparison,
                                   struct pc_svg_limits limits, struct pc_arena *arena) {
    struct builder b = {.scratch = {.ctx = job->ctx}, .arena = arena, .job = job, .comparison = comparison};
    b.out.event = comparison ? comparison->sides[PC_CHANGED].event : job->profile->main_event;
    b.out.is_difference = comparison != NULL;
    pc_call_tree_init(&b.tree, job->profile, &b.scratch, expand_frame);
    for (int side = 0; comparison && side < PC_SIDES; side++)
        weigh_side(&b, side);
    if (!comparison)
        weigh_profile(&b);
    if (b.nodes.count && pc_ok(job->ctx))
        sum_callees(&b);
    if (b.nodes.count && b.nodes.at[0].width > 0 && pc_ok(job->ctx))
        add_box(&b, box_of(&b, 0), 0);
    for (uint32_t box = 0; box < b.out.all.count && pc_ok(job->ctx); box++)
        if (!b.out.all.at[box].narrow_count && b.out.all.at[box].depth + 1 < limits.levels)
            add_callees(&b, box, limits.narrowest);
    if (b.out.all.count && pc_ok(job->ctx))
        place_hidden_nodes(&b, limits.narrowest);
    if (comparison && b.out.all.count && pc_ok(job->ctx))
        judge_boxes(&b);
    pc_arena_release(&b.scratch);
    return b.out;
}
