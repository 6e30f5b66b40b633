// The native hook's record of malloc, free and mmap, as three events in bytes.
//
//     alloc_space    each malloc
//     inuse_space    each malloc that no later free of its address matches
//     mmap_space     each mmap
//
// Threads send their events in any order, so all are kept and sorted by time before frees are paired. In its
// statistics mode the recorder sends running totals for each stack instead, of which the last counts.
#pragma once

#include "formats/htrace/hook_tables.h"
#include "formats/htrace/sections.h"

struct pc_hook {
    struct pc_job *job;
    struct pc_hook_tables tables;
    bool has_events;
    PC_VEC(struct pc_hook_event) events;
    struct pc_map totals; // The row plus 1, of a stack's running totals.
    uint64_t others;      // Descriptors, threads and GPU memory.
};

void pc_hook_init(struct pc_hook *hook, struct pc_feed *feed, struct pc_arena *arena);
/** Each of these gets all messages, the first before the second. They pass over those of other plugins. */
void pc_hook_take_tables(struct pc_hook *hook, const struct pc_htrace_message *message);
void pc_hook_take_events(struct pc_hook *hook, const struct pc_htrace_message *message);
/** Unless the trace `is_whole`, a free may be lost, so what is in use is not known. */
void pc_hook_feed(struct pc_hook *hook, bool is_whole);
