// The files that a translated recording maps, and the function name at each sampled offset of them.
//
// The target finds a name by a file's path and an offset into it. So each file gets a path that no other has,
// and each offset is claimed by the first name that is sampled there. At the end the claimed offsets become
// the symbol table that the writer stores.
#pragma once

#include "core/model/stream.h"
#include "core/synthesize/symbols.h"
#include "core/synthesize/target.h"

/** In the kernel's address space, and with `by_address`, an offset is a run-time address. */
struct pc_placed_file {
    const char *path;  // Adapted to the target; no two files have the same.
    uint32_t module;   // The first module that it stands for.
    uint32_t build_id; // String.
    enum pc_module_kind kind;
    enum pc_target_space space;
    bool nameless, by_address; // As in pc_target_path.
    uint64_t bias; // From an offset to the binary's own address, for tools that add the binary's symbols.
    pc_sampled_offset_vec offsets;

    uint32_t variants;      // How many other files wanted its path.
    uint32_t modules;       // How many modules of generated code share it.
    uint32_t region;        // In the kernel's address space: its only one.
    uint32_t overflow;      // In the kernel's address space: the file that takes what that cannot hold.
    uint32_t made_up;       // The region in which the next address is made up.
    uint32_t made_up_bytes; // How much of that is taken.
};

struct pc_placed_files {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_target_rules *rules;
    PC_VEC(struct pc_placed_file) rows; // Row 0 is "none", which only a failure gives.
    uint32_t kernel;
    uint64_t changed_paths;

    struct pc_map by_module, name_at;
    struct pc_strings paths; // Normalised as a file system would. The id is that of the file.
    struct pc_buffer path, key;
};

bool pc_placed_files_init(struct pc_placed_files *files, struct pc_job *job, struct pc_arena *arena,
                          const struct pc_target_rules *rules);

/** The file that stands for a module, or with module 0 for code of no module. */
uint32_t pc_placed_file(struct pc_placed_files *files, uint32_t module, bool in_kernel, bool wants_names);
/** One more kernel module for the same code, under a variant of its path. */
uint32_t pc_placed_file_twin(struct pc_placed_files *files, uint32_t file);
/** False if the offset has another name already, or the file can have none. */
bool pc_placed_file_claim(struct pc_placed_files *files, uint32_t file, struct pc_sampled_offset sampled);

/** As pc_symbols_of_offsets(). `out` is in the same arena. */
void pc_placed_file_symbols(struct pc_placed_files *files, uint32_t file, bool each_offset,
                            pc_placed_symbol_vec *out);
