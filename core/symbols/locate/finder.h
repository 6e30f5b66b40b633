// Finds the binary and the debug information of a module.
//
// A wrong name is worse than none. So a file is taken only if its build id is the recorded one or, where none
// was recorded, if it is at the recorded path under a trusted root. The search ends once it has the code and
// DWARF.
//
// finder.c has the order of the search. The places to look are in by_path.c, by_build_id.c, by_link.c and
// by_provider.c, and each file that they come upon is judged in search.c.
#pragma once

#include "core/symbols/locate/finder_state.h"

struct pc_found pc_find_binary(struct pc_finder *finder, const struct pc_wanted *wanted);
/** Offers the .dwp and .dwo files that may hold a unit of what was found, and returns whether one did. */
bool pc_find_split_dwarf(struct pc_finder *finder, const struct pc_wanted *wanted,
                         const struct pc_found *found, const struct pc_dwarf_request *request);
/** False if the caller's provider has no answer. The range and the name are in `arena`. */
bool pc_finder_ask_provider(struct pc_finder *finder, struct pc_arena *arena, struct pc_request request,
                            struct pc_byte_range *out, const char **name_out);
