#include "core/aggregate/top_lines.h"

#include "core/base/sort.h"

/** A function that matches, or one of its lines. */
struct place {
    uint32_t function, file, line;
    uint32_t next;   // A function leads to its first line, and a line to the next.
    uint32_t within; // For a line, the place that is its function.
};

/** A frame's rows are its functions and lines that match, with row 0 for the others. A function comes before
 *  its line, so it gets its total from the walk, and its self weight from its lines. */
struct finder {
    struct pc_frame_rows rows;
    struct pc_top *top;
    const bool *matches;
    PC_VEC(struct place) places;
    struct pc_map place_ids;
    pc_u32_vec frame_rows;
};

static uint32_t place_of(struct finder *f, struct place place) {
    const uint64_t key = place.within ? (uint64_t)place.within << 32 | place.file : place.function;
    uint32_t id = pc_map_get(&f->place_ids, key, place.line);
    if (id || !PC_VEC_PUSH(f->top->arena, &f->places, place))
        return id;
    id = (uint32_t)f->places.count - 1;
    pc_map_put(f->top->arena, &f->place_ids, key, place.line, id);
    if (place.within) {
        f->places.at[id].next = f->places.at[place.within].next;
        f->places.at[place.within].next = id;
    }
    return id;
}

static struct pc_frame_functions places_of(struct pc_frame_rows *rows, uint32_t frame) {
    struct finder *f = PC_OUTER(rows, struct finder, rows);
    const struct pc_profile *profile = f->top->job->profile;
    const struct pc_frame_functions functions = pc_groups_of_frame(f->top->grouping, frame);
    struct pc_inlined call = pc_outermost_call(profile, frame);
    f->frame_rows.count = 0;
    for (size_t i = 0; i < functions.count; i++, call = profile->inlined.at[call.inner]) {
        uint32_t line = 0;
        if (f->matches[functions.at[i]]) {
            const uint32_t function = place_of(f, (struct place){.function = functions.at[i]});
            const uint32_t file = pc_file_of_call(f->top->grouping, functions.at[i], call);
            line = place_of(f, (struct place){.function = functions.at[i],
                                              .file = file,
                                              .line = file ? call.line : 0,
                                              .within = function});
            PC_VEC_PUSH(f->top->arena, &f->frame_rows, function);
        }
        if (line || i + 1 == functions.count)
            PC_VEC_PUSH(f->top->arena, &f->frame_rows, line);
    }
    return (struct pc_frame_functions){.at = f->frame_rows.at,
                                       .count = pc_ok(f->top->job->ctx) ? f->frame_rows.count : 0};
}

static void add_lines(struct finder *f, const pc_tallies *tallies, uint32_t function) {
    struct pc_top *top = f->top;
    PC_VEC(struct pc_keyed) lines = {0};
    for (uint32_t id = f->places.at[function].next; id; id = f->places.at[id].next)
        PC_VEC_PUSH(top->arena, &lines,
                    (struct pc_keyed){.key = (uint64_t)f->places.at[id].file << 32 | f->places.at[id].line,
                                      .value = id});
    pc_sort_keyed(top->arena, lines.at, lines.count);
    for (size_t i = 0; i < lines.count; i++) {
        const struct place *place = &f->places.at[lines.at[i].value];
        pc_top_add_row(
            top,
            (struct pc_top_row){
                .role = PC_TOP_LINE, .group = place->function, .file = place->file, .line = place->line},
            tallies, (uint32_t)lines.at[i].value);
    }
    pc_arena_free(top->arena, lines.at);
}

void pc_top_lines(struct pc_top *top, const char *pattern) {
    struct finder f = {.rows = {.of = places_of, .no_stack_frame = top->no_stack_frame},
                       .top = top,
                       .matches = pc_top_match(top, "--source", pattern)};
    pc_tallies *tallies =
        f.matches && PC_VEC_RESIZE(top->arena, &f.places, 1) ? pc_top_sum(top, &f.rows) : NULL;
    if (!tallies)
        return;
    for (size_t event = 0; event < top->event_count; event++)
        for (size_t id = 1; id < PC_MIN(f.places.count, tallies[event].count); id++)
            if (f.places.at[id].within)
                tallies[event].at[f.places.at[id].within].cost.self += tallies[event].at[id].cost.self;

    pc_u32_vec functions = {0};
    for (uint32_t id = 1; id < f.places.count; id++)
        if (!f.places.at[id].within)
            PC_VEC_PUSH(top->arena, &functions, id);
    pc_top_choose(top, tallies, &functions);
    for (size_t i = 0; i < functions.count && pc_ok(top->job->ctx); i++) {
        const uint32_t id = functions.at[i];
        pc_top_add_row(top, (struct pc_top_row){.role = PC_TOP_MATCH, .group = f.places.at[id].function},
                       tallies, id);
        add_lines(&f, tallies, id);
    }
}
