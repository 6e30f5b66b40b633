// Kernel names from a kallsyms: the recording's own, the user's, one that is filed by build id, or the
// running kernel's.
//
// A list does not say which kernel it is of, and another kernel's gives wrong names. So one is used only if
// it came with the recording, if the user says that it is the one (--kallsyms, --symfs), or if the kernel's
// build id leads to it. The kernel is loaded at a random address, so a list from another boot is shifted
// until the anchor, a symbol whose address was recorded, is in its place.
#pragma once

#include "core/symbols/binary/kallsyms.h"
#include "core/symbols/modules.h"

struct pc_kernel_list {
    bool tried;
    struct pc_kallsyms symbols;
    uint64_t shift; // Added to a recorded address in the kernel itself, it gives the listed one.
};

/** Each list is read when it is first needed. */
struct pc_kernel {
    struct pc_modules *modules;
    struct pc_table embedded;
    bool embedded_read;
    struct pc_kernel_list in_input_folder, outside;
};

void pc_kernel_init(struct pc_kernel *kernel, struct pc_modules *modules);

/** From the list that simpleperf embeds in a recording. */
struct pc_symbol_match pc_kernel_embedded_symbol(struct pc_kernel *kernel,
                                                 const struct pc_known_mapping *mapping, uint64_t address);
/** From the list in INPUT.symfs. */
struct pc_symbol_match pc_kernel_input_folder_symbol(struct pc_kernel *kernel,
                                                     const struct pc_known_mapping *mapping,
                                                     uint64_t address);
/** From any other. */
struct pc_symbol_match pc_kernel_outside_symbol(struct pc_kernel *kernel,
                                                const struct pc_known_mapping *mapping, uint64_t address);
