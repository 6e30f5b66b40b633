// Symbols that are listed as text: kallsyms, and the perf-PID.map of a JIT compiler. The names point into
// the text, which is changed for that and must have room for a NUL after it. Odd lines are passed over.
#pragma once

#include "core/base/bytes.h"
#include "core/symbols/binary/table.h"

struct pc_kallsyms {
    struct pc_table kernel;
    struct pc_table modules; // Also BPF programs. "[module]" follows the NUL of each name.
    uint64_t anchor_address; // 0 if the anchor is not listed.
};

/** A row with an empty name marks addresses that have none. A list that was read without privilege, where
 *  every address is 0, gives no rows. `anchor` is a symbol whose address is wanted. */
void pc_kallsyms_parse(struct pc_arena *arena, char *text, size_t size, struct pc_bytes anchor,
                       struct pc_kallsyms *out);
/** For a list that a recorder embedded: code only, in one table, with names such as "name [module]". */
void pc_kallsyms_parse_embedded(struct pc_arena *arena, char *text, size_t size, struct pc_table *out);
/** Whether a row of `modules` belongs to the module that is mapped under `path`. */
bool pc_kallsyms_is_of_module(const struct pc_table_row *row, struct pc_bytes path);

void pc_perf_map_parse(struct pc_arena *arena, char *text, size_t size, struct pc_table *out);
