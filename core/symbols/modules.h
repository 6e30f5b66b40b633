// The modules and mappings of one input, as the symbolizer knows them. In a merge the profile's module may be
// another input's, under another path, so these keep what this input recorded.
#pragma once

#include "core/symbols/locate/finder.h"

/** What is made of a stored file, for all the modules of its path. */
struct pc_known_file {
    struct pc_table symbols;
    size_t symbol_count; // How many that table was made from.
    unsigned times_sorted;
    bool image_opened;
    struct pc_elf *image;
};

/** The latest search of a kernel's image for an anchor. */
struct pc_anchor_search {
    const struct pc_elf *elf;
    const char *anchor;
    bool found;
    uint64_t address;
    unsigned count; // Of all the searches.
};

struct pc_known_module {
    uint32_t id; // Among the known modules, from 1.
    struct pc_wanted wanted;
    enum pc_module_kind kind;
    int32_t owner;

    uint32_t generation; // Of the recording, when `stored` was looked for.
    const struct pc_stored_file *stored;
    struct pc_known_file *file; // If `stored`.

    bool searched;
    struct pc_found found;

    bool has_list;    // A kallsyms or perf map was found for it.
    uint64_t unnamed; // Distinct addresses.
};

struct pc_known_mapping {
    uint32_t id; // In the profile.
    struct pc_mapping range;
    struct pc_known_module *module;
    const char *function; // If the mapping is one function.
    const char *anchor;   // The kernel symbol at `pgoff`, or NULL.
    bool has_symbol_base;
    uint64_t symbol_base;

    /** The module, or the library in it if it is a package; NULL until it is first needed. */
    struct pc_known_module *code;
    uint64_t code_offset; // Of that library.
    bool has_bias;        // For the kernel and for a debug file on its own, where offsets are no help.
    uint64_t bias;        // Added to an address, it gives the binary's.
};

/** Ready for use once the first five fields are set and the rest is zero. Rows never move. */
struct pc_modules {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_recording *recording; // May be NULL.
    struct pc_search_paths *search_paths;
    struct pc_binary_cache *binaries;

    PC_VEC(struct pc_known_module *) modules;
    PC_VEC(struct pc_known_mapping *) mappings;
    PC_VEC(struct pc_known_file *) files;
    struct pc_map module_index, mapping_index, file_index;
    struct pc_anchor_search anchor_search;
    struct pc_module last_file;
    uint32_t last_file_generation;
    struct pc_known_mapping *kernel; // The newest of the kernel itself, or NULL.
};

/** Interns the module and mapping in the profile too. NULL on failure. */
struct pc_known_mapping *pc_modules_add(struct pc_modules *modules, int32_t pid,
                                        const struct pc_map_event *map);
/** For any mapping of the profile. NULL if its addresses mean nothing, and on failure. */
struct pc_known_mapping *pc_modules_mapping(struct pc_modules *modules, uint32_t id);
/** What the recording says about the module now, or NULL. */
const struct pc_stored_file *pc_modules_stored(struct pc_modules *modules, struct pc_known_module *module);
/** The module of a library inside a package. NULL on failure. */
struct pc_known_module *pc_modules_add_entry(struct pc_modules *modules,
                                             const struct pc_known_module *package, const char *name,
                                             struct pc_elf *content);
