#include "core/transform/stages.h"

static void pass_sample(struct pc_stage *stage, const struct pc_sample *sample,
                        const struct pc_sample_payload *payload) {
    struct pc_stage *next = PC_TRANSFORM(struct pc_transform, stage)->next;
    next->sample(next, sample, payload);
}

static void pass_change(struct pc_stage *stage, const struct pc_change *change) {
    struct pc_stage *next = PC_TRANSFORM(struct pc_transform, stage)->next;
    next->change(next, change);
}

static void pass_end_input(struct pc_stage *stage) {
    struct pc_stage *next = PC_TRANSFORM(struct pc_transform, stage)->next;
    next->end_input(next);
}

void *pc_transform_create(struct pc_job *job, size_t size) {
    struct pc_transform *transform = pc_arena_create(job->ctx, size);
    if (transform) {
        transform->job = job;
        transform->stage =
            (struct pc_stage){.sample = pass_sample, .change = pass_change, .end_input = pass_end_input};
    }
    return transform;
}

/** The copy and all its bytes are one block. */
static struct pc_sample_payload *copy_payload(struct pc_arena *arena, struct pc_sample_payload payload) {
    struct pc_bytes *parts[PC_PAYLOAD_PARTS];
    pc_payload_parts(&payload, parts);
    size_t size = sizeof payload;
    for (size_t i = 0; i < PC_COUNT(parts); i++)
        size += parts[i]->size;
    struct pc_sample_payload *copy = pc_arena_resize(arena, NULL, size, 1);
    if (!copy)
        return NULL;
    uint8_t *at = (uint8_t *)(copy + 1);
    for (size_t i = 0; i < PC_COUNT(parts); i++) {
        if (parts[i]->size)
            memcpy(at, parts[i]->data, parts[i]->size);
        parts[i]->data = at;
        at += parts[i]->size;
    }
    *copy = payload;
    return copy;
}

struct pc_held pc_transform_hold(struct pc_transform *transform, const struct pc_sample *sample,
                                 const struct pc_sample_payload *payload) {
    return (struct pc_held){.sample = *sample,
                            .payload = payload ? copy_payload(&transform->arena, *payload) : NULL};
}

void pc_transform_release(struct pc_transform *transform, struct pc_held held) {
    transform->next->sample(transform->next, &held.sample, held.payload);
    pc_arena_free(&transform->arena, held.payload);
}

uint64_t pc_transform_discard(struct pc_transform *transform, struct pc_held held) {
    pc_arena_free(&transform->arena, held.payload);
    return pc_sample_tally(transform->job->profile, &held.sample);
}

void pc_transform_note_filtered(const struct pc_transform *transform, uint64_t count, const char *option) {
    if (count)
        pc_report_note(transform->job->report, PC_NOTE_FILTERED, "filter", count, "samples left out by %s",
                       option);
}

void pc_narrow_window(struct pc_input_info *input, uint64_t begin_ns, uint64_t last_ns) {
    if (begin_ns > PC_MAX(input->first_ns, input->window_start_ns))
        input->window_start_ns = begin_ns;
    if (last_ns < input->last_ns && (!input->window_end_ns || last_ns < input->window_end_ns))
        input->window_end_ns = last_ns + 1;
}
