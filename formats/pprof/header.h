// What pprof inputs say of themselves, beyond what other formats have a place for. The reader leaves it in
// the profile, and the writer hands it on.
#pragma once

#include "core/model/job.h"

/** Whatever is a uint32_t here is a string of the profile. */
struct pc_pprof_header {
    size_t input_count; // Of those that have added theirs.
    size_t type_count;
    uint32_t default_type;
    uint32_t period_type, period_unit; // Not always a sample type: a heap profile has "space" in "bytes".
    int64_t period;
    uint32_t drop_frames, keep_frames;
    bool any_drop_frames; // Inputs that disagree leave no patterns.
    uint32_t doc_url;
    pc_u32_vec
        mappings; // In the file's order, in the profile's arena. pprof takes the first for the program.
};

/** Combines an input's header with those before it, as combineHeaders in pprof's profile/merge.go does: the
 *  first input's fields stay, and the longest period. */
void pc_pprof_header_add(struct pc_profile *profile, const struct pc_pprof_header *header);

/** The header, if every input gave one; else NULL. */
static inline const struct pc_pprof_header *pc_pprof_header_of_all(const struct pc_profile *profile) {
    const struct pc_pprof_header *header = profile->pprof_header;
    return header && header->input_count == profile->inputs.count ? header : NULL;
}
