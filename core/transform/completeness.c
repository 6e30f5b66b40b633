#include "core/transform/completeness.h"

#include "core/transform/frames.h"

enum { IN_ANDROID = 1 << 0, STARTS_THREAD = 1 << 1 };

unsigned pc_completeness_marks(const struct pc_profile *profile, const struct pc_frame *frame) {
    struct pc_bytes name = pc_frame_name(profile, frame);
    struct pc_bytes path = pc_frame_path(profile, frame);
    if (pc_bytes_is(name, "__libc_init") || pc_bytes_is(name, "__start_thread"))
        return IN_ANDROID | STARTS_THREAD;
    bool is_runtime = pc_bytes_ends(path, "/libc.so") || pc_bytes_ends(path, "/libart.so");
    return pc_bytes_starts(path, "/apex/") || (is_runtime && pc_bytes_starts(path, "/system/")) ? IN_ANDROID
                                                                                                : 0;
}

bool pc_marks_are_incomplete(bool *is_android, unsigned marks, unsigned sample_flags) {
    *is_android = *is_android || marks & IN_ANDROID;
    return !(marks & STARTS_THREAD) && (*is_android || sample_flags & PC_SAMPLE_INCOMPLETE);
}

static unsigned marks_of_frame(struct pc_stack_marks *marks, const struct pc_frame *frame) {
    return pc_completeness_marks(marks->profile, frame);
}

void pc_completeness_init(struct pc_completeness *completeness, const struct pc_profile *profile,
                          struct pc_arena *arena) {
    *completeness = (struct pc_completeness){0};
    pc_stack_marks_init(&completeness->marks, profile, arena, marks_of_frame);
}

bool pc_sample_is_incomplete(struct pc_completeness *completeness, const struct pc_sample *sample) {
    const size_t input_count = completeness->marks.profile->inputs.count;
    if (completeness->input_count != input_count) {
        completeness->input_count = input_count;
        completeness->is_android = false;
    }
    return pc_marks_are_incomplete(&completeness->is_android,
                                   pc_stack_marks_of(&completeness->marks, sample->stack), sample->flags);
}
