// Names one frame: asks the sources of names (lookup.h), adds lines, and makes rows of that (functions.h).
#pragma once

#include "core/symbols/functions.h"
#include "core/symbols/lookup.h"

struct pc_namer {
    struct pc_name_sources *sources;
    struct pc_functions functions;
};

void pc_namer_init(struct pc_namer *namer, struct pc_name_sources *sources, struct pc_profile *profile,
                   struct pc_arena *arena);

/** As pc_symbolizer_name(), for a namer whose profile is the job's. */
void pc_namer_name(struct pc_namer *namer, struct pc_known_mapping *mapping, int32_t pid,
                   struct pc_frame *frame);

/* The next two are the main parts of that. The first adds rows only to the namer's profile. */

struct pc_lookup_result pc_namer_fill_in(struct pc_namer *namer, struct pc_known_mapping *mapping,
                                         int32_t pid, struct pc_frame *frame);
/** Tells the job's profile what the result shows of how its mapping was loaded. */
void pc_note_load(const struct pc_job *job, const struct pc_lookup_result *result);
