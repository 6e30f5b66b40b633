#include "core/transform/vitals.h"

static void add_to(uint64_t *sum, uint64_t more) {
    *sum = pc_saturating_add(*sum, more);
}

static void add_to_module(struct pc_arena *arena, struct pc_vital_sums *sums, struct pc_module_vitals more) {
    size_t row = sums->last_row;
    if (!row || sums->modules.at[row - 1].event != more.event ||
        sums->modules.at[row - 1].module != more.module)
        row = pc_map_get(&sums->module_rows, more.event, more.module);
    if (!row) {
        row = sums->modules.count + 1;
        if (!PC_VEC_RESIZE(arena, &sums->modules, row))
            return;
        sums->modules.at[row - 1] = (struct pc_module_vitals){.event = more.event, .module = more.module};
        pc_map_put(arena, &sums->module_rows, more.event, more.module, (uint32_t)row);
    }
    sums->last_row = row;
    add_to(&sums->modules.at[row - 1].unnamed, more.unnamed);
    add_to(&sums->modules.at[row - 1].ends_early, more.ends_early);
}

static void note_method(struct pc_vitals *v) {
    if (v->method == PC_CALL_GRAPH_UNKNOWN)
        v->method = pc_call_graph_of(&pc_job_input(v->base.job)->metadata, &v->dump_bytes);
}

static void add_sample(struct pc_vitals *v, const struct pc_sample *sample, struct pc_stack_shape shape) {
    struct pc_arena *arena = &v->base.arena;
    if (!PC_VEC_COVER(arena, &v->of_input.events, sample->event))
        return;
    struct pc_event_vitals *event = &v->of_input.events.at[sample->event];
    const uint64_t weight = sample->period < 0 ? 0 - (uint64_t)sample->period : (uint64_t)sample->period;
    const uint64_t samples = sample->count > 0 ? (uint64_t)sample->count : 1;
    add_to(&event->samples, samples);
    add_to(&event->weight, weight);
    add_to(&event->weight_by_end[shape.end], weight);
    add_to(&event->with_callers, shape.has_callers ? samples : 0);
    add_to(&event->incomplete, sample->flags & PC_SAMPLE_INCOMPLETE ? samples : 0);
    if (shape.unnamed_module)
        add_to_module(arena, &v->of_input,
                      (struct pc_module_vitals){
                          .event = sample->event, .module = shape.unnamed_module, .unnamed = weight});
    if (shape.last_module)
        add_to_module(arena, &v->of_input,
                      (struct pc_module_vitals){
                          .event = sample->event, .module = shape.last_module, .ends_early = weight});
}

static void count_queue(struct pc_vitals *v) {
    uint32_t stacks[PC_GROUP_ROWS] = {0};
    struct pc_stack_shape shapes[PC_GROUP_ROWS];
    const size_t count = v->queued;
    for (size_t i = 0; i < count; i++)
        stacks[i] = v->queue[i].stack;
    if (!v->shape_of)
        pc_shapes_of_stacks(&v->ends, stacks, count, shapes);
    for (size_t i = 0; i < count; i++)
        add_sample(v, &v->queue[i], v->shape_of ? v->shape_of(v->shape_of_user, stacks[i]) : shapes[i]);
    v->queued = 0;
}

static void on_sample(struct pc_stage *stage, const struct pc_sample *sample,
                      const struct pc_sample_payload *payload) {
    struct pc_vitals *v = PC_TRANSFORM(struct pc_vitals, stage);
    if (!v->queued && !v->of_input.events.count)
        note_method(v);
    v->queue[v->queued++] = *sample;
    if (v->queued == PC_GROUP_ROWS)
        count_queue(v);
    v->base.next->sample(v->base.next, sample, payload);
}

static void on_end_input(struct pc_stage *stage) {
    struct pc_vitals *v = PC_TRANSFORM(struct pc_vitals, stage);
    note_method(v);
    count_queue(v);
    v->base.next->end_input(v->base.next);
}

struct pc_transform *pc_vitals_create(struct pc_job *job) {
    struct pc_vitals *v = pc_transform_create(job, sizeof *v);
    if (!v)
        return NULL;
    pc_stack_ends_init(&v->ends, job->profile, &v->base.arena);
    v->base.stage.sample = on_sample;
    v->base.stage.end_input = on_end_input;
    return &v->base;
}

void pc_vitals_next_input(struct pc_vitals *vitals) {
    struct pc_arena *arena = &vitals->base.arena;
    struct pc_vital_sums *from = &vitals->of_input, *to = &vitals->of_job;
    for (size_t i = 0; i < from->events.count && PC_VEC_COVER(arena, &to->events, i); i++) {
        to->events.at[i].inputs += from->events.at[i].samples != 0;
        add_to(&to->events.at[i].samples, from->events.at[i].samples);
        add_to(&to->events.at[i].weight, from->events.at[i].weight);
    }
    to->inputs += from->events.count != 0;
    for (size_t i = 0; i < from->modules.count; i++)
        add_to_module(arena, to, from->modules.at[i]);
    from->events.count = from->modules.count = from->last_row = 0;
    vitals->method = PC_CALL_GRAPH_UNKNOWN;
    pc_map_clear(arena, &from->module_rows);
}
