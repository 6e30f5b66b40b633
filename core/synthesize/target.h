// What the synthesizer needs to know of a target, which is the format that a recording is translated into,
// and the set-up records that it asks the target's writer for.
//
// A sample holds only ids and addresses. A set-up record is one that gives those their meaning, such as a
// thread's name or a mapping, and so has to be written first.
#pragma once

#include "core/base/buffer.h"
#include "core/model/recording.h"

enum pc_target_space {
    PC_SPACE_USER,
    PC_SPACE_KERNEL, // The kernel itself. At most one file is that, and its path is PC_KERNEL_PATH.
    PC_SPACE_KERNEL_MODULE,
};

#define PC_KERNEL_PATH "[kernel.kallsyms]"

/** A module's path, for the target to adapt so that its tools keep the mapping and find its symbols. Only
 *  punctuation may change. */
struct pc_target_path {
    struct pc_buffer *path;
    enum pc_target_space space;
    enum pc_module_kind kind;
    bool has_build_id;
    bool wants_names;
    const struct pc_options *options;

    /* Results, false at first. */
    bool nameless;   // No symbol would be found under this path. Never if `wants_names`.
    bool by_address; // Symbols are found by run-time address, not by file offset.
};

void pc_path_insert(struct pc_buffer *path, size_t at, char punctuation);

struct pc_target_rules {
    /** Must leave alone a path that it has adapted before. */
    void (*adapt_path)(struct pc_target_path *target);
    bool callers_point_into_call; // Else they are return addresses.
    bool replaces_mappings;       // A mapping replaces what it overlaps; else none may overlap, ever.
    bool moves_threads;           // It acts on FORK and EXIT, so a tid can pass to another process.
    bool fork_always_copies;      // A new process gets its parent's mappings, on top of any that its pid has.
    bool needs_thread_names;      // A thread without a name would take another's, or not be shown.
    bool excludes_kernel_start;   // The first address of a kernel mapping is not in it.
    bool paths_become_files;      // So they have to differ in more than case, which Windows and macOS ignore.
    uint64_t lowest_address;      // Anything below is taken for padding.
    size_t max_path_bytes;
};

enum pc_setup_kind {
    PC_SETUP_MAP,        // In the kernel's address space if `file` is.
    PC_SETUP_MAP_KERNEL, // The kernel's one mapping is new, or has grown.
    PC_SETUP_NAME_THREAD,
    PC_SETUP_EXIT,
    PC_SETUP_FORK,
};

struct pc_setup {
    enum pc_setup_kind kind;
    int32_t pid, tid;
    uint32_t name, previous_name; // Strings of the profile.
    int32_t ppid, ptid;
    bool copies_mappings;
    uint64_t time_ns; // Of a fork or exit of the source; 0 for one that only passes a tid on.
    uint32_t file;
    uint64_t start, end, pgoff;
    bool executable;
};

typedef PC_VEC(struct pc_setup) pc_setup_vec;
