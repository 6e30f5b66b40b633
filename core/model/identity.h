// Which function is this? The one answer that tables, viewers and comparisons share.
//
// The profile's own rows are too fine: one function has a row for each of its copies, tiers and builds. Its
// name alone is too coarse: two files or modules may each have a function "init". So a function is a plain
// name (identity_names.h) in a module and a source file, where the modules and files of different recordings
// are matched whatever folder they lie in (identity_symbols.h, identity_paths.h and identity_matching.h).
//
// Matching depends on what else was sampled, so it is done once, over all samples, after collecting. Under
// the plan's `exact_names` nothing is matched: a function is a whole name in a module.
#pragma once

#include "core/model/names.h"

struct pc_identity {
    uint32_t name;     // String. Code without a symbol has one such as "[libfoo.so]".
    uint32_t label;    // String: the name, and the file if its module has another function of that name.
    uint32_t module;   // One of those that it was seen in.
    uint32_t function; // Likewise; 0 if it has no symbol.
    uint32_t file;     // String; 0 if unknown.
    uint32_t home;     // Equal for the functions of one module, in any recording.
    enum pc_category category;
    bool is_label;           // It is no code, but a pseudo frame.
    bool name_is_in_modules; // Another module has a function of that name.
    bool needs_module_path;  // That module even has the same name.
};

/** Rows of pc_identities. They are valid until the next call. */
struct pc_frame_functions {
    const uint32_t *at; // The real function, then those inlined into it, the innermost last.
    size_t count;       // 0 only after a failure.
};

/** Adds strings to the profile. */
struct pc_identities {
    PC_VEC(struct pc_identity) rows; // Row 0 is "none".
    struct pc_identity_state *state;
};

enum pc_identity_rule {
    PC_BY_IDENTITY,
    PC_BY_PLAIN_NAME, // In each module; nothing is matched.
    PC_BY_WHOLE_NAME, // Likewise.
};

/** For the profile's totals or timeline. Frames that no sample has, such as labels that a writer adds, can
 *  be asked for too. */
void pc_identities_init(struct pc_identities *identities, struct pc_job *job, struct pc_arena *arena,
                        enum pc_identity_rule rule);
/** For a comparison, in which the first `base_totals` of the profile's totals are the base's. */
void pc_identities_init_comparison(struct pc_identities *identities, struct pc_job *job,
                                   struct pc_arena *arena, size_t base_totals);

struct pc_frame_functions pc_functions_of_frame(struct pc_identities *identities, uint32_t frame);

/** The name of the function's module, or its path where the name would not tell two functions apart. */
struct pc_bytes pc_identity_module_label(const struct pc_profile *profile,
                                         const struct pc_identity *identity);

/** A frame's real function and its line, in the form of the inlined calls that `inner` leads to. */
static inline struct pc_inlined pc_outermost_call(const struct pc_profile *profile, uint32_t id) {
    const struct pc_frame *frame = &profile->frames.at[id];
    return (struct pc_inlined){.function = frame->function, .line = frame->line, .inner = frame->inlined};
}
