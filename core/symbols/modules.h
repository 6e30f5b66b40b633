// The modules and mappings of one input, with all that the symbolizer has learnt about each.
//
// The profile has a row for each module and mapping too. But in a merge, the profile's module may be that of
// an earlier input with the same build id and another path, so what this input recorded is kept here.
#pragma once

#include "core/symbols/binary/jitdump.h"
#include "core/symbols/locate/finder.h"

/** The tables that are made of what the recording stores about a path. All the modules of that path share
 * them. */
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
    bool was_named_in_bulk;

    bool has_list;           // A kallsyms or perf map was found for it.
    const char *missing_map; // The perf map that was looked for in vain, or NULL.
    uint64_t unnamed;        // The number of distinct addresses without a name.
};

struct pc_known_mapping {
    uint32_t id; // In the profile.
    struct pc_mapping range;
    struct pc_known_module *module;
    const char *function;                 // If the mapping is one function.
    const struct pc_code_load *code_load; // If that function is from a jitdump.
    const char *anchor;                   // The kernel symbol at `pgoff`, or NULL.
    bool has_symbol_base;
    uint64_t symbol_base;

    /** The module, or the library in it if it is a package; NULL until it is first needed. */
    struct pc_known_module *code;
    uint64_t code_offset; // Of that library.
    bool has_bias;        // For the kernel and for a debug file on its own, where offsets are no help.
    uint64_t bias;        // Added to an address, it gives the binary's.
    bool has_breakpad_bias;
    uint64_t breakpad_bias; // Likewise for a Breakpad file, where there is no binary to go by.

    /* For anonymous memory that a program moved its own code to (huge_pages.h). */
    struct pc_known_mapping *moved_from; // The mapping of the file, with the same addresses; or NULL.
};

/** Its rows never move. */
struct pc_modules {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_recording *recording; // May be NULL.
    struct pc_finder *finder;

    PC_VEC(struct pc_known_module *) modules;
    PC_VEC(struct pc_known_mapping *) mappings;
    PC_VEC(struct pc_known_file *) files;
    struct pc_map module_index, mapping_index, file_index, twins;
    struct pc_anchor_search anchor_search;
    struct pc_module last_file;
    uint32_t last_file_generation;
    struct pc_known_mapping *kernel; // The newest of the kernel itself, or NULL.
    enum pc_arch arch;               // Of the recording.
    struct pc_map unnamed;           // The addresses that were counted as such, by offset and module.
    struct pc_strings origins;       // See pc_modules_origin().

    /** Called before a change that could give an address another name than it would have now. May be NULL. */
    void (*before_change)(void *user);
    void *before_change_user;
};

void pc_modules_init(struct pc_modules *modules, struct pc_arena *arena, struct pc_finder *finder);

/** Interns the module and mapping in the profile too. NULL on failure. */
struct pc_known_mapping *pc_modules_add(struct pc_modules *modules, int32_t pid,
                                        const struct pc_map_event *map);
/** libhugetlbfs puts a program's code into a file of hugetlbfs, and removes that. */
bool pc_is_hugetlbfs_copy(struct pc_bytes path);
void pc_modules_announce_change(struct pc_modules *modules);
/** A number that mappings share if they hold the same part of the same file, so that an offset has one name
 * in them all. 0 for a mapping whose names may depend on where it lies. */
uint32_t pc_modules_origin(struct pc_modules *modules, struct pc_known_mapping *mapping);
/** For any mapping of the profile. NULL if its addresses mean nothing, and on failure. */
struct pc_known_mapping *pc_modules_mapping(struct pc_modules *modules, uint32_t id);
/** A mapping of the same module as `like` and at the same distance from its file, for other addresses. NULL
 * on failure. */
struct pc_known_mapping *pc_modules_add_like(struct pc_modules *modules, const struct pc_known_mapping *like,
                                             uint64_t start, uint64_t end);
/** What the recording says about the module now, or NULL. */
const struct pc_stored_file *pc_modules_stored(struct pc_modules *modules, struct pc_known_module *module);
/** The module of a library inside a package. NULL on failure. */
struct pc_known_module *pc_modules_add_entry(struct pc_modules *modules,
                                             const struct pc_known_module *package, const char *name,
                                             struct pc_elf *content);
