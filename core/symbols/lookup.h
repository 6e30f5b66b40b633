// Asks the sources of names about one address, in the order in which they are believed.
//
// The recording's own symbols come first, then the folder that came with it, then binaries, and last the
// lists that fill their gaps: a kallsyms for the kernel, and a perf map for a process. docs/symbols.md has
// the rules.
#pragma once

#include "core/symbols/huge_pages.h"
#include "core/symbols/jit.h"
#include "core/symbols/kernel.h"

/** It must not move. */
struct pc_name_sources {
    const struct pc_quirks *quirks;
    struct pc_modules modules;
    struct pc_kernel kernel;
    struct pc_jit jit;
    struct pc_huge_pages huge_pages;
};

void pc_name_sources_init(struct pc_name_sources *sources, struct pc_arena *arena, struct pc_finder *finder);

enum pc_name_origin { PC_NAME_OF_RECORDING, PC_NAME_OF_INPUT_FOLDER, PC_NAME_OF_OTHER_FILE };

/** What is known about one address. */
struct pc_lookup_result {
    struct pc_known_mapping *mapping; // Not always the one that was asked about.
    uint64_t address;                 // For a return address, the one within the call.
    struct pc_symbol_match match;
    enum pc_name_origin origin;

    bool has_vaddr; // The binary was found, and it agrees with `match` about where the function starts.
    uint64_t vaddr;
    const struct pc_loan *lines; // The binary or Breakpad file to ask for lines, or NULL.
    uint64_t lines_address;
};

struct pc_lookup_result pc_look_up(struct pc_name_sources *sources, struct pc_known_mapping *mapping,
                                   int32_t pid, uint64_t address);
/** The same for the call that a return address follows. If that call never returns, it may be the last
 * instruction of its function, and the return address the first of the next. */
struct pc_lookup_result pc_look_up_call(struct pc_name_sources *sources, struct pc_known_mapping *mapping,
                                        int32_t pid, uint64_t return_address);
