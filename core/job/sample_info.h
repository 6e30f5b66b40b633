// A sample as the public API shows it, for the walk and the iterator alike.
#pragma once

#include "core/model/profile.h"

/** `frames` run from the leaf. The ids of the stack and the thread are left 0. */
static inline struct pc_sample_info pc_sample_info_of(const struct pc_profile *profile,
                                                      const struct pc_sample *sample,
                                                      const struct pc_frame_info *const *frames,
                                                      size_t depth) {
    const struct pc_thread *thread = &profile->threads.at[sample->thread];
    return (struct pc_sample_info){.event = pc_profile_cstr(profile, profile->events.at[sample->event].name),
                                   .count = sample->count,
                                   .period = sample->period,
                                   .time_ns = sample->time_ns,
                                   .pid = thread->pid,
                                   .tid = thread->tid,
                                   .cpu = sample->cpu,
                                   .thread = pc_profile_cstr(profile, thread->name),
                                   .process = pc_profile_cstr(profile, thread->process_name),
                                   .depth = depth,
                                   .frames = frames};
}
