// Gives obfuscated Java frames their original names and lines: from --proguard-mapping-file,
// --proguard-dir or the caller's provider.
//
// Java runs from many kinds of module: .apk, .dex, .vdex, .odex, .oat, the JIT's cache, memory without a
// name, and none at all in folded stacks. So every frame is tried, unless it is known to be something else.
// It only changes if the mapping has its class.
#pragma once

#include "core/model/job.h"
#include "core/transform/proguard.h"

struct pc_java_restorer {
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_proguard *of_options; // NULL without --proguard-mapping-file.
    struct pc_proguard *of_dir;     // The last that was found in --proguard-dir, kept for the next input.
    const char *of_dir_path;
    bool has_searched_dir, uses_dir; // For this input.
    struct pc_proguard *of_provider; // Its last answer, kept likewise; or NULL.
    const char *provided_for;        // The app and the version of that.
    struct pc_arena provided;        // Holds its bytes.
    bool has_asked_provider;         // For this input.
    struct pc_buffer name;
    bool any_restored;
};

bool pc_java_restorer_requested(const struct pc_options *options);
/** A file that cannot be read fails the context. */
void pc_java_restorer_init(struct pc_java_restorer *restorer, struct pc_job *job, struct pc_arena *arena);
void pc_java_restorer_deinit(struct pc_java_restorer *restorer);
void pc_java_restorer_begin_input(struct pc_java_restorer *restorer);

/** Changes the function and line of a call in that frame, if a mapping knows it. */
void pc_java_restore(struct pc_java_restorer *restorer, const struct pc_frame *frame,
                     struct pc_inlined *call);
/** Warns of options that found nothing to act on. */
void pc_java_restorer_report(const struct pc_java_restorer *restorer);
