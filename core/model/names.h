// What can be told from a name alone: the kind of code that a frame is, what to call code without a symbol,
// what a label says, and what a unit measures. profile.h declares the same for the names of modules and
// events.
#pragma once

#include "core/model/job.h"

/** The kind of code, by which viewers colour a frame. */
enum pc_category {
    PC_CATEGORY_OTHER, // Pseudo frames, and addresses in no module.
    PC_CATEGORY_NATIVE,
    PC_CATEGORY_KERNEL,
    PC_CATEGORY_JAVA,
    PC_CATEGORY_JIT,
    PC_CATEGORY_SCRIPT,
    PC_CATEGORY_COUNT
};

enum pc_category pc_frame_category(const struct pc_profile *profile, const struct pc_frame *frame);

/** The module's base name, or all of a name such as "[anon:a/b]". Empty for module 0. */
struct pc_bytes pc_module_name(const struct pc_profile *profile, uint32_t module);
/** Interns the name that stands for the module's addresses without a symbol: "[libfoo.so]", or "[unknown]"
 *  if there is no module or the plan makes up no names. */
uint32_t pc_unnamed_code_name(struct pc_job *job, struct pc_arena *scratch, uint32_t module);

/** By list of labels: whether it has the one with which pprof marks the base of a difference. NULL if none
 * has. */
const bool *pc_find_base_labels(const struct pc_profile *profile, struct pc_arena *arena);

enum pc_dimension { PC_UNIT_OTHER, PC_UNIT_TIME, PC_UNIT_SIZE };

struct pc_unit {
    enum pc_dimension dimension;
    uint64_t scale;   // One of the unit is this many of `base`; 1 for PC_UNIT_OTHER.
    const char *base; // "nanoseconds" or "bytes"; NULL for PC_UNIT_OTHER.
};

/** Knows the units of time and size that pprof converts, such as "ms" and "kilobytes", in any case. */
struct pc_unit pc_unit_of(struct pc_bytes name);
struct pc_unit pc_event_unit(const struct pc_profile *profile, uint32_t event);
