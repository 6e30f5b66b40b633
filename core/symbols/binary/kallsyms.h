// The kernel's list of its symbols, as /proc/kallsyms and System.map have it:
//
//     ffffffff81000000 T _text
//     ffffffffc0000010 t play [snd_pcm]
//
// It gives no sizes, so each symbol reaches to the next. Lines of any other form are passed over.
#pragma once

#include "core/symbols/binary/list_line.h"
#include "core/symbols/binary/table.h"

struct pc_kallsyms {
    struct pc_table kernel;
    struct pc_table modules; // Also BPF programs. "[module]" follows the NUL of each name.
    uint64_t anchor_address; // 0 if the anchor is not listed.
};

enum pc_kallsyms_form {
    PC_KALLSYMS_OF_KERNEL,
    PC_KALLSYMS_OF_TRANSLATION, // A name may hold spaces and brackets, so only a tab begins a module.
};

/** A row with an empty name marks addresses that have none. A list that was read without privilege, where
 * every address is 0, gives no rows. `anchor` is a symbol whose address is wanted. */
struct pc_list_counts pc_kallsyms_read(struct pc_arena *arena, struct pc_line_reader *lines,
                                       enum pc_kallsyms_form form, struct pc_bytes anchor,
                                       struct pc_kallsyms *out);
/** For a list that simpleperf embedded: code only, in one table, with names such as "name [module]". */
void pc_kallsyms_read_embedded(struct pc_arena *arena, struct pc_bytes text, struct pc_table *out);
/** Whether a row of `modules` belongs to the module that is mapped under `path`. */
bool pc_kallsyms_is_of_module(const struct pc_table_row *row, struct pc_bytes path);
