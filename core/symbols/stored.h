// Names from the symbols that a recording holds itself, as those of simpleperf and hiperf do.
//
// The reader hands them over unsorted, with a rule that says how an address in a mapping becomes one of
// theirs.
#pragma once

#include "core/symbols/modules.h"

/** Sorts a module's symbols on first use. */
struct pc_symbol_match pc_stored_symbol(struct pc_modules *modules, const struct pc_known_mapping *mapping,
                                        uint64_t address);
/** Does beforehand all that the function above may change. False if nothing is stored about the module. */
bool pc_stored_prepare(struct pc_modules *modules, struct pc_known_module *module);
