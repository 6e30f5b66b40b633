// The files that a translated recording maps, and the names at their offsets.
#pragma once

#include "core/model/stream.h"
#include "core/synthesize/target.h"

/** An offset that some frame has, and the symbol around it. */
struct pc_point {
    uint64_t offset;
    uint32_t name;          // String; 0 if the frame has none, and must get none.
    uint32_t before, after; // How far the symbol reaches.
};

/** In the kernel's address space, and with `by_address`, an offset is a run-time address. */
struct pc_placed_file {
    const char *path;  // As the target spells it; no two files have the same.
    uint32_t module;   // The first that it stands for.
    uint32_t build_id; // String.
    enum pc_module_kind kind;
    enum pc_target_space space;
    bool nameless, by_address;
    uint64_t bias; // From an offset to the binary's own address, for tools that add the binary's symbols.
    PC_VEC(struct pc_point) points;

    uint32_t variants;      // How many other files wanted its path.
    uint32_t modules;       // How many modules of generated code share it.
    uint32_t region;        // In the kernel's address space: its only one.
    uint32_t overflow;      // In the kernel's address space: the file that takes what that cannot hold.
    uint32_t made_up;       // The region in which the next address is made up.
    uint32_t made_up_bytes; // How much of that is taken.
};

/** Ready for use once the first three and the buffers' arenas are set, and `rows` has its row 0. */
struct pc_placed_files {
    struct pc_job *job;
    struct pc_arena *arena;
    const struct pc_target_rules *rules;
    PC_VEC(struct pc_placed_file) rows; // Row 0 is "none", which only a failure gives.
    uint32_t kernel;
    uint64_t respelled;

    struct pc_map by_module, name_at;
    struct pc_strings paths; // Without idle slashes and dots. The id is that of the file.
    struct pc_buffer path, key;
};

/** The file that stands for a module, or with module 0 for code of no module. */
uint32_t pc_placed_file(struct pc_placed_files *files, uint32_t module, bool in_kernel, bool wants_names);
/** One more kernel module for the same code, under another spelling. */
uint32_t pc_placed_file_twin(struct pc_placed_files *files, uint32_t file);
/** False if the offset has another name already, or the file can have none. */
bool pc_placed_file_claim(struct pc_placed_files *files, uint32_t file, struct pc_point point);

struct pc_placed_symbol {
    uint64_t offset;
    uint32_t size;
    struct pc_bytes name; // Has no NUL, and is not empty.
};

typedef PC_VEC(struct pc_placed_symbol) pc_placed_symbol_vec;

/** Replaces the content of `out`, which is in the same arena, with the file's symbols in order. None
 *  overlaps another, or holds an offset that has no name. With `each_point`, every offset that has a
 *  name is a symbol of its own. */
void pc_placed_file_symbols(struct pc_placed_files *files, uint32_t file, bool each_point,
                            pc_placed_symbol_vec *out);
