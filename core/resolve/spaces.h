// The address spaces of all processes, as one worker (worker.h) knows them.
//
// The follower lists each change to any address space. Every worker plays that list into a copy of its own,
// as far as the sample that it is at. So workers at different points of the recording need no lock.
#pragma once

#include "core/base/hash.h"
#include "core/resolve/address_space.h"

enum pc_space_change_kind {
    PC_SPACE_MAPS,
    PC_SPACE_EMPTIES,      // A new process starts without mappings.
    PC_SPACE_COPIES,       // Or with those of `parent_pid`.
    PC_SPACE_SHARES_SITES, // With other processes, where their mappings have one origin.
    PC_SPACE_OWNS_SITES,   // As each process does at first.
};

struct pc_mapped {
    uint64_t start;
    uint32_t mapping; // Of the profile.
    uint32_t origin;  // See pc_symbolizer_origin().
};

struct pc_space_change {
    struct pc_mapped mapped;
    uint64_t end;
    int32_t pid, parent_pid;
    uint8_t kind;
    bool in_kernel, underlay;
};

struct pc_process_space {
    int32_t pid;
    bool is_server; // Other processes' stacks run through it.
    bool shares_sites;
    struct pc_address_space space;
};

/** The value of a range is an index into `mapped`, in which row 0 is "none". */
struct pc_spaces {
    struct pc_arena *arena;
    struct pc_address_spaces all;
    struct pc_address_space kernel;
    PC_VEC(struct pc_mapped) mapped;
    PC_VEC(struct pc_process_space *) processes;
    struct pc_map mapped_rows, by_pid;
};

bool pc_spaces_init(struct pc_spaces *spaces, struct pc_arena *arena);
/** Finds or adds; NULL on failure. It never moves. */
struct pc_process_space *pc_spaces_process(struct pc_spaces *spaces, int32_t pid);
void pc_spaces_apply(struct pc_spaces *spaces, const struct pc_space_change *change);
