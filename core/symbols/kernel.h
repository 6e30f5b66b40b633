// Kernel names from a kallsyms: the recording's own, the user's, perf's cached copy or the running kernel's.
#pragma once

#include "core/symbols/binary/listing.h"
#include "core/symbols/modules.h"

struct pc_kernel_list {
    bool tried;
    struct pc_kallsyms symbols;
    uint64_t shift; // Added to a recorded address in the kernel itself, it gives the listed one.
};

/** All zero is ready for use. Each list is read when it is first needed. */
struct pc_kernel {
    struct pc_table embedded;
    bool embedded_parsed;
    struct pc_kernel_list beside_input, outside;
};

/** From the list in the recording, or in INPUT.symfs. */
struct pc_symbol_match pc_kernel_recorded_symbol(struct pc_kernel *kernel, struct pc_modules *modules,
                                                 const struct pc_known_mapping *mapping, uint64_t address);
/** From any other. */
struct pc_symbol_match pc_kernel_outside_symbol(struct pc_kernel *kernel, struct pc_modules *modules,
                                                const struct pc_known_mapping *mapping, uint64_t address);
