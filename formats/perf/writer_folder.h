// Writes the folder OUT.symfs, which holds the function names of a perf recording.
//
// perf.data has no room for names, but `perf report --symfs DIR --kallsyms DIR/kallsyms` takes them from
// files: a stub ELF file at each module's path, and a list for the kernel. The recording is tied to the
// folder by an id, which is a hash of the folder's files (core/symbols/locate/symfs_id.h).
#pragma once

#include "core/io/sink.h"
#include "core/synthesize/symbols.h"
#include "formats/perfdata/write/translation.h"

#define PC_SYMFS_SUFFIX ".symfs"
#define PC_SYMFS_KALLSYMS "kallsyms"

struct pc_perf_folder {
    struct pc_sink *sink;
    struct pc_arena *arena;
    bool is_open; // False if the output is no file, and so can have no folder.
    bool has_files, has_kallsyms;
    struct pc_buffer content; // Of the file that is being added.
    struct pc_buffer hashes;  // Of the names and contents so far.
};

void pc_perf_folder_init(struct pc_perf_folder *folder, struct pc_sink *sink, struct pc_arena *arena);

/* These return false if the file cannot be had, as when its path leads through another file. */

/** A symbol's value in the stub is its offset less `base`. */
bool pc_perf_folder_add_stub(struct pc_perf_folder *folder, const char *path, struct pc_build_id build_id,
                             const pc_placed_symbol_vec *symbols, uint64_t base);
bool pc_perf_folder_add_kallsyms(struct pc_perf_folder *folder, const struct pc_kernel_mapping *kernel,
                                 const pc_placed_symbol_vec *symbols);
/** tmp/perf-PID.map, for a process's generated code. */
bool pc_perf_folder_add_jit_map(struct pc_perf_folder *folder, int32_t pid,
                                const pc_placed_symbol_vec *symbols);

/** Adds the id to the folder, and appends the entry of the feature BUILD_ID that ties the recording to it. */
void pc_perf_folder_finish(struct pc_perf_folder *folder, const struct pc_perfile *file,
                           struct pc_buffer *entry);
/** Tells the report the command that opens the recording, whose deepest stack has `max_depth` frames. */
void pc_perf_folder_hint(const struct pc_perf_folder *folder, struct pc_report *report, size_t max_depth);
