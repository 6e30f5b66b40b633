#include "core/transform/transforms.h"

struct pc_transforms {
    struct pc_arena arena;
    struct pc_stage *first;
};

struct pc_transforms *pc_transforms_create(struct pc_job *job, struct pc_stage *last) {
    struct pc_transforms *transforms = pc_arena_create(job->ctx, sizeof *transforms);
    if (transforms)
        transforms->first = last;
    return transforms;
}

void pc_transforms_destroy(struct pc_transforms *transforms) {
    if (transforms)
        pc_arena_destroy(transforms);
}

void pc_transforms_attach(struct pc_transforms *transforms, struct pc_feed *feed) {
    feed->next = transforms->first;
    feed->rules = NULL;
}

void pc_transforms_report(struct pc_transforms *transforms) {
    (void)transforms;
}

bool pc_transforms_requested(const struct pc_options *options) {
    (void)options;
    return false;
}
