// On Android every thread starts in one of two functions of the C library, so a stack without them is
// broken. Elsewhere only the unwinder can tell.
#include "core/transform/completeness.h"

#include "core/transform/frames.h"

enum { IN_ANDROID = 1 << 0, STARTS_THREAD = 1 << 1 };

static unsigned marks_of_frame(struct pc_stack_marks *marks, const struct pc_frame *frame) {
    const struct pc_profile *profile = marks->profile;
    struct pc_bytes name = pc_frame_name(profile, frame);
    struct pc_bytes path = pc_frame_path(profile, frame);
    if (pc_bytes_is(name, "__libc_init") || pc_bytes_is(name, "__start_thread"))
        return IN_ANDROID | STARTS_THREAD;
    bool in_system = pc_bytes_starts(path, "/system/");
    return pc_bytes_starts(path, "/apex/") ||
                   (in_system && (pc_bytes_ends(path, "/libc.so") || pc_bytes_ends(path, "/libart.so")))
               ? IN_ANDROID
               : 0;
}

void pc_completeness_init(struct pc_completeness *completeness, const struct pc_profile *profile,
                          struct pc_arena *arena) {
    *completeness =
        (struct pc_completeness){.marks = {.profile = profile, .arena = arena, .of_frame = marks_of_frame}};
}

bool pc_sample_is_incomplete(struct pc_completeness *completeness, const struct pc_sample *sample) {
    size_t input = completeness->marks.profile->inputs.count;
    unsigned marks = pc_stack_marks_of(&completeness->marks, sample->stack);
    if (marks & IN_ANDROID)
        completeness->android_input = input;
    return !(marks & STARTS_THREAD) &&
           (completeness->android_input == input || sample->flags & PC_SAMPLE_INCOMPLETE);
}
