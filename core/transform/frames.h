// Short ways from a frame to its name and its module, which several transforms need.
#pragma once

#include "core/model/profile.h"

/** Of its real function; empty without a symbol. */
static inline struct pc_bytes pc_frame_name(const struct pc_profile *profile, const struct pc_frame *frame) {
    return pc_profile_text(profile, profile->functions.at[frame->function].name);
}

/** Of its module; empty without one. */
static inline struct pc_bytes pc_frame_path(const struct pc_profile *profile, const struct pc_frame *frame) {
    return pc_profile_text(profile, profile->modules.at[pc_frame_module(profile, frame)].path);
}

/** A mapping that only says which module a frame is in. */
static inline uint32_t pc_mapping_of_module(struct pc_profile *profile, uint32_t module, uint32_t flags) {
    return pc_profile_mapping(
        profile,
        (struct pc_mapping){.end = UINT64_MAX, .module = module, .flags = flags | PC_MAPPING_MADE_UP});
}
