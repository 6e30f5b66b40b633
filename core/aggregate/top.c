#include "core/aggregate/top.h"

#include "core/transform/event_names.h"
#include "core/transform/patterns.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- Events ---- */

static bool is_named(struct pc_arena *arena, struct pc_bytes name, const char *wanted) {
    struct pc_buffer common = {.arena = arena}, common_wanted = {.arena = arena};
    pc_common_event_name(name, &common);
    pc_common_event_name(pc_bytes_str(wanted), &common_wanted);
    return pc_bytes_equal(pc_buffer_view(&common), pc_buffer_view(&common_wanted));
}

static void sum_events(const struct pc_profile *profile, struct pc_arena *arena,
                       struct pc_top_event *events) {
    const bool *is_base = pc_find_base_labels(profile, arena);
    int64_t *base = pc_arena_array(arena, profile->events.count, sizeof *base);
    for (size_t i = 0; base && i < profile->totals.count; i++) {
        const struct pc_total *total = &profile->totals.at[i];
        struct pc_top_event *event = &events[total->event];
        event->event = total->event;
        event->samples += total->count;
        event->sum += total->period;
        event->whole += imaxabs(total->period);
        base[total->event] += is_base && is_base[total->labels] ? imaxabs(total->period) : 0;
    }
    for (size_t id = 0; base && id < profile->events.count; id++) {
        events[id].is_difference = base[id] > 0;
        events[id].whole = base[id] > 0 ? base[id] : events[id].whole;
    }
}

void pc_find_top_events(struct pc_job *job, struct pc_arena *arena, pc_top_events *out) {
    const struct pc_profile *profile = job->profile;
    struct pc_arena scratch = {.ctx = job->ctx};
    struct pc_top_event *events = pc_arena_array(&scratch, profile->events.count, sizeof *events);
    if (events)
        sum_events(profile, &scratch, events);
    const size_t named = pc_list_length(job->options->events);
    for (size_t i = 0; events && i <= named; i++) { // The last round takes the rest.
        for (size_t id = 1; id < profile->events.count; id++) {
            const struct pc_bytes name = pc_profile_text(profile, profile->events.at[id].name);
            if (events[id].event && (i == named || is_named(&scratch, name, job->options->events[i]))) {
                PC_VEC_PUSH(arena, out, events[id]);
                events[id].event = 0;
            }
        }
    }
    if (out->count == 0 && profile->main_event)
        PC_VEC_PUSH(arena, out, (struct pc_top_event){.event = profile->main_event});
    pc_arena_release(&scratch);
}

double pc_top_share(const struct pc_top_event *event, int64_t weight) {
    return event->whole ? 100 * (double)weight / (double)event->whole : 0;
}

/* ---- Summing ---- */

static struct pc_frame_functions groups_of(struct pc_frame_rows *rows, uint32_t frame) {
    return pc_groups_of_frame(PC_OUTER(rows, struct pc_grouped_frames, rows)->grouping, frame);
}

struct pc_grouped_frames pc_top_frames(const struct pc_top *top) {
    return (struct pc_grouped_frames){.rows = {.of = groups_of, .no_stack_frame = top->no_stack_frame},
                                      .grouping = top->grouping};
}

pc_tallies *pc_top_sum(struct pc_top *top, struct pc_frame_rows *rows) {
    pc_tallies *tallies = pc_arena_array(top->arena, top->event_count, sizeof *tallies);
    for (size_t event = 0; tallies && event < top->event_count; event++) {
        pc_tallies *sums = &tallies[event];
        struct pc_stack_walk walk;
        pc_stack_walk_init(&walk, top->job, top->events[event].event, rows);
        while (pc_next_chain(&walk) && PC_VEC_COVER(top->arena, sums, walk.row_count)) {
            for (size_t i = 0; i < walk.callers.count; i++)
                pc_tally_caller(&sums->at[walk.callers.at[i]], &walk);
            while (pc_next_leaf(&walk) && PC_VEC_COVER(top->arena, sums, walk.row_count)) {
                for (size_t i = 0; i < walk.leaf.count; i++)
                    pc_tally_leaf(&sums->at[walk.leaf.at[i]], &walk);
                sums->at[walk.leaf.at[walk.leaf.count - 1]].cost.self += walk.weight;
            }
        }
        pc_stack_walk_deinit(&walk);
    }
    return pc_ok(top->job->ctx) ? tallies : NULL;
}

static pc_tallies *sum_threads(struct pc_top *top) {
    const struct pc_profile *profile = top->job->profile;
    pc_tallies *tallies = pc_arena_array(top->arena, top->event_count, sizeof *tallies);
    for (size_t event = 0; tallies && event < top->event_count; event++) {
        for (size_t i = 0; i < profile->totals.count; i++) {
            const struct pc_total *total = &profile->totals.at[i];
            if (total->event != top->events[event].event || !total->period)
                continue;
            const uint32_t group = pc_group_of_thread(top->grouping, total->thread);
            if (!group || !PC_VEC_COVER(top->arena, &tallies[event], group))
                return NULL;
            struct pc_tally *tally = &tallies[event].at[group];
            tally->cost.total = tally->cost.self += total->period;
            tally->leaf_mark = 1;
        }
    }
    return tallies;
}

/* ---- Choosing the rows ---- */

static struct pc_tally tally_of(const pc_tallies *tallies, uint32_t id) {
    return id < tallies->count ? tallies->at[id] : (struct pc_tally){0};
}

pc_u32_vec pc_top_counted(struct pc_top *top, const pc_tallies *tallies, size_t count) {
    pc_u32_vec ids = {0};
    for (uint32_t id = 1; id < count; id++) {
        bool is_counted = false;
        for (size_t event = 0; event < top->event_count; event++)
            is_counted |= tally_of(&tallies[event], id).chain_mark || tally_of(&tallies[event], id).leaf_mark;
        if (is_counted)
            PC_VEC_PUSH(top->arena, &ids, id);
    }
    return ids;
}

struct ranked {
    uint64_t weights[3]; // The first event's two, the deciding one first; and then that of the other events.
    double share;        // The greatest in any event.
    uint32_t id;
};

static int heaviest_first(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    for (size_t i = 0; i < PC_COUNT(a->weights); i++)
        if (a->weights[i] != b->weights[i])
            return a->weights[i] > b->weights[i] ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static int greatest_share_first(const void *left, const void *right) {
    const struct ranked *a = left, *b = right;
    return a->share > b->share ? -1 : a->share < b->share ? 1 : heaviest_first(a, b);
}

static struct ranked rank(const struct pc_top *top, const pc_tallies *tallies, uint32_t id) {
    struct ranked ranked = {.id = id};
    for (size_t event = 0; event < top->event_count; event++) {
        const struct pc_cost cost = tally_of(&tallies[event], id).cost;
        const int64_t deciding = imaxabs(top->query.by_total ? cost.total : cost.self);
        ranked.share = PC_MAX(ranked.share, pc_top_share(&top->events[event], deciding));
        ranked.weights[event ? 2 : 0] = pc_saturating_add(ranked.weights[event ? 2 : 0], (uint64_t)deciding);
        if (event == 0)
            ranked.weights[1] = (uint64_t)imaxabs(top->query.by_total ? cost.self : cost.total);
    }
    return ranked;
}

void pc_top_choose(struct pc_top *top, const pc_tallies *tallies, pc_u32_vec *ids) {
    struct ranked *ranked = ids->count ? pc_arena_resize(top->arena, NULL, ids->count, sizeof *ranked) : NULL;
    if (!ranked)
        return;
    size_t count = 0;
    for (size_t i = 0; i < ids->count; i++) {
        ranked[count] = rank(top, tallies, ids->at[i]);
        count += ranked[count].share >= top->query.min_percent;
    }
    if (count > top->query.most_rows) { // What is hot in any event stays, though the first decides the order.
        qsort(ranked, count, sizeof *ranked, greatest_share_first);
        count = top->query.most_rows;
    }
    qsort(ranked, count, sizeof *ranked, heaviest_first);
    top->left_out += ids->count - count;
    ids->count = count;
    for (size_t i = 0; i < count; i++)
        ids->at[i] = ranked[i].id;
    pc_arena_free(top->arena, ranked);
}

void pc_top_add_row(struct pc_top *top, struct pc_top_row row, const pc_tallies *tallies, uint32_t id) {
    for (size_t event = 0; event < top->event_count; event++)
        if (!PC_VEC_PUSH(top->arena, &top->costs, tally_of(&tallies[event], id).cost))
            return;
    PC_VEC_PUSH(top->arena, &top->rows, row);
}

void pc_top_hottest(struct pc_top *top) {
    struct pc_grouped_frames frames = pc_top_frames(top);
    const pc_tallies *tallies =
        pc_groups_are_code(top->grouping->by) ? pc_top_sum(top, &frames.rows) : sum_threads(top);
    if (!tallies)
        return;
    if (top->grouping->by == PC_GROUP_BY_COLUMN && top->event_count)
        pc_count_recordings(top->grouping, top->events[0].event);
    pc_u32_vec ids = pc_top_counted(top, tallies, top->grouping->rows.count);
    pc_top_choose(top, tallies, &ids);
    for (size_t i = 0; i < ids.count; i++)
        pc_top_add_row(top, (struct pc_top_row){.group = ids.at[i]}, tallies, ids.at[i]);
}

const bool *pc_top_match(struct pc_top *top, const char *option, const char *pattern) {
    struct pc_grouping *grouping = top->grouping;
    pc_groups_of_frame(grouping, top->no_stack_frame);
    if (top->job->plan.exact_names) // Only then are functions numbered as they are asked for.
        for (uint32_t frame = 1; frame < top->job->profile->frames.count; frame++)
            pc_groups_of_frame(grouping, frame);

    struct pc_patterns patterns;
    pc_patterns_init(&patterns, top->job, top->arena, option, (const char *const[]){pattern, NULL}, false);
    bool *matches = pc_arena_array(top->arena, grouping->rows.count, sizeof *matches), any = false;
    for (size_t id = 1; matches && id < grouping->rows.count; id++) {
        const struct pc_group *group = &grouping->rows.at[id];
        matches[id] = pc_patterns_find(&patterns, group->name) || pc_patterns_find(&patterns, group->label);
        any |= matches[id];
    }
    if (!any && pc_ok(top->job->ctx))
        pc_report_finding(top->job->report, PC_FINDING_UNUSED_OPTION, "", "`perfconv top` lists the names",
                          "%s '%s' matches no function%s", option, pattern, pc_patterns_reading(&patterns));
    return pc_ok(top->job->ctx) ? matches : NULL;
}
