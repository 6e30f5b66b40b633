// Turns the raw chains that the workers have counted into chains of the profile.
//
// The frame rules do the same to a chain of callers under every leaf of one kind (see pc_leaf). A raw chain
// under a kind is a variant, and most chains have just one. The rules run once for each variant, on all
// threads. The results are interned in the order of their first samples, so their ids do not show which
// worker had which.
#pragma once

#include "core/resolve/worker.h"

/** Until it is interned, a raw chain and the frame of a leaf to try it under. Then what is `shown` for its
 * samples, in which PC_OWN_LEAF stands for each one's own. */
struct pc_variant {
    uint32_t leaf, callers;
};

#define PC_OWN_LEAF UINT32_MAX

/** Leaves the log's samples `edited`, and frees the raw chains. */
void pc_intern_chains(struct pc_segment *segment);

static inline struct pc_stack pc_shown_stack(const struct pc_worker *worker,
                                             const struct pc_logged_sample *sample) {
    const struct pc_variant variant = worker->counts.variants.at[sample->edited.variant];
    return (struct pc_stack){.leaf = variant.leaf == PC_OWN_LEAF ? sample->edited.shown_leaf : variant.leaf,
                             .callers = variant.callers};
}
