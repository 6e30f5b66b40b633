// Fills a `struct pc_options`: from a caller's struct of any release, and by the command's names for the
// options.
//
// The first fault is kept, and every job then fails with it. So a caller who does not look at a result still
// cannot run a job without an option that they asked for.
#pragma once

#include "core/base/arena.h"

/** It must not move. */
struct pc_option_setter {
    struct pc_options *options;
    struct pc_context ctx; // Holds the first fault.
    struct pc_arena arena; // Holds the strings and lists that were set by name.
    /** The lists that are the arena's, each at its field's offset in words. */
    void *lists[sizeof(struct pc_options) / sizeof(void *)];
};

/** Copies `given` into `options`, or the defaults if it is NULL. Its strings and lists are borrowed. */
void pc_option_setter_init(struct pc_option_setter *setter, struct pc_options *options,
                           const struct pc_options *given);
void pc_option_setter_deinit(struct pc_option_setter *setter);

/** As pc_converter_set(). */
void pc_option_set(struct pc_option_setter *setter, const char *name, const char *value);
