// Looking for a module's binary and debug information. A file is taken only if its build id is the recorded
// one or, where none was recorded, if it is at the recorded path in a place that is trusted.
#pragma once

#include "core/symbols/locate/binary_cache.h"
#include "core/symbols/locate/search_paths.h"

struct pc_wanted {
    const char *path;
    const char *build_id; // "" if none was recorded.
    struct pc_elf *image; // The binary itself, if that is known.
    bool is_kernel;
    bool is_64; // As far as its address tells.
};

struct pc_found {
    struct pc_binary *binary;
    struct pc_binary *stub; // Only names, as a translation to perf.data leaves them.
    struct pc_zip *package; // If that is what is at the path.
    bool only_debug_file;   // So `binary` has no code, and its file offsets mean nothing.

    /* The first file that was turned down, for the report. */
    enum pc_unnamed_reason reason;
    const char *refused_path;
    const char *refused_why;
    bool refused_on_host;
};

struct pc_found pc_find_binary(struct pc_search_paths *search_paths, struct pc_binary_cache *binaries,
                               const struct pc_wanted *wanted);
