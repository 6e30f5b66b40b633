// What all the searches for one input share, and what each is asked and answers. finder.h has the searches.
#pragma once

#include "core/symbols/locate/debuginfod.h"
#include "core/symbols/locate/host.h"
#include "core/symbols/locate/opened_files.h"
#include "core/symbols/locate/search_paths.h"

/** The binaries that were found for one debug file. */
struct pc_copies {
    struct pc_elf *latest;
    unsigned count;
};

/** The state of the search for one input. It must not move. */
struct pc_finder {
    struct pc_job *job;
    struct pc_context ctx; // A side context, for all the input's files of symbols.
    struct pc_arena arena; // In that context.
    struct pc_loans loans;
    struct pc_search_paths paths;
    struct pc_opened_files opened;
    uint64_t first_sample_ns; // 0 until it is known.
    bool has_read_list;       // A kallsyms, perf map or jitdump.

    bool debuginfod_tried;
    struct pc_debuginfod *debuginfod;
    PC_VEC(struct pc_copies) copies;
    struct pc_map copies_by_debug_file;
};

/** `recording` and `input_path` may be NULL. */
void pc_finder_init(struct pc_finder *finder, struct pc_job *job, struct pc_binary_cache *cache,
                    const struct pc_recording *recording, const char *input_path);
void pc_finder_deinit(struct pc_finder *finder);

struct pc_wanted {
    const char *path;
    const char *build_id; // "" if none was recorded.
    struct pc_mapped_file mapped;
    struct pc_elf *image; // The binary itself, if that is known. It is one of the finder's opened files.
    bool is_kernel;
    bool is_64; // As far as its address tells.
};

/** A binary, with the finder's own copy of its headers, which needs no lock. */
struct pc_found_file {
    const struct pc_loan *loan; // NULL if there is none.
    struct pc_elf *elf;
};

struct pc_found {
    struct pc_found_file binary;
    struct pc_found_file stub;      // Only names, as a translation to perf.data leaves them.
    const struct pc_loan *breakpad; // Only if there is no DWARF.
    struct pc_zip *package;         // If that is what is at the path.
    bool only_debug_file;           // So `binary` has no code, and its file offsets mean nothing.
    bool has_lines;
    const char *dwarf_path; // Of the file that has the DWARF, or NULL.
    bool dwarf_is_inputs;   // That file lies in INPUT.symfs.

    /* The first file that was turned down, for the report. */
    enum pc_unnamed_reason reason;
    const char *refused_path;
    const char *refused_why;
    bool refused_on_host;
};
