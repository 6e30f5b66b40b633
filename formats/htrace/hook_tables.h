// The native hook's frames and stacks, and the tables that it spells them with.
//
// Depending on the recorder's options, an event has its frames in full, or the id of a stack. That in turn
// has ids of frames, or bare addresses, which the recorded mappings and ELF symbols name. The field numbers
// are those that SmartPerf's trace_streamer reads; only frames in full are confirmed by a real file.
#pragma once

#include "core/base/strings.h"
#include "core/model/stream.h"
#include "core/symbols/binary/table.h"
#include "formats/htrace/fields.h"
#include "formats/text/names.h"

struct pc_hook_tables {
    struct pc_feed *feed;
    struct pc_arena *arena;
    bool is_per_process; // Else a table's entries serve all processes, whatever pid they have.
    PC_VEC(struct pc_hook_entry) entries;
    struct pc_map entry_of_process, entry_of_any; // The row plus 1.
    PC_VEC(struct pc_table) address_spaces;       // Each row's value is an entry.
    struct pc_map address_space_of_pid;           // The row plus 1.
    bool is_sorted;
    struct pc_map frame_at_address;
    struct pc_text_functions functions;
    pc_u32_vec frames;
    bool lacks_entries;
};

void pc_hook_tables_init(struct pc_hook_tables *tables, struct pc_feed *feed, struct pc_arena *arena);
/** Takes the content of an event, if its `kind`, the field number, is that of a table. False if it is broken.
 */
bool pc_hook_tables_add(struct pc_hook_tables *tables, uint32_t kind, struct pc_bytes content);

/* Once all tables are in. */

/** The profile's stack for the frames that a message has as its field `number`. */
uint32_t pc_hook_stack_in_full(struct pc_hook_tables *tables, uint32_t pid, struct pc_bytes message,
                               uint32_t number);
uint32_t pc_hook_stack_by_id(struct pc_hook_tables *tables, uint32_t pid, uint64_t id);
/** A string of the profile, or 0. */
uint32_t pc_hook_thread_name(struct pc_hook_tables *tables, uint32_t pid, uint64_t id);
