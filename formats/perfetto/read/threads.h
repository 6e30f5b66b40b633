// The threads of a trace, and their names.
//
// A sample has only a pid and a tid. Names come from other data sources, anywhere in the file, and often from
// none. As in Perfetto's UI, a thread has one name throughout: the last that a thread descriptor gives it,
// else the last from a process tree, else the last from the scheduler's events in ftrace.
#pragma once

#include "core/model/stream.h"
#include "formats/perfetto/read/wire.h"

/** What a thread descriptor says. */
struct pc_perfetto_descriptor {
    int32_t pid, tid;
    uint64_t reference_ns; // Where the times of its streaming profile begin; 0 if it does not say.
};

/** Set up as `{.arena = arena}`. */
struct pc_perfetto_threads {
    struct pc_arena *arena;
    struct pc_strings strings;
    PC_VEC(struct pc_perfetto_name) names;
    struct pc_map name_by_id;       // By tid or pid, and which of the two it is.
    struct pc_map name_by_sequence; // By tid and sequence.
    struct pc_map uid_by_pid;
    PC_VEC(struct pc_perfetto_thread) rows; // Of those that have samples; an id is the index plus one.
    struct pc_map row_by_ids;
    PC_VEC(struct pc_bytes) comms; // Of the ftrace packet at hand.
};

/* These return false if the message is broken. */

/** `sampling_sequence` is the packet's sequence if that also holds samples, else 0. perfconv's own traces
 * rename a thread in that way, for the samples that follow. */
bool pc_perfetto_add_process_tree(struct pc_perfetto_threads *threads, struct pc_bytes message,
                                  uint32_t sampling_sequence);
bool pc_perfetto_add_ftrace(struct pc_perfetto_threads *threads, struct pc_bytes message);
bool pc_perfetto_add_process_descriptor(struct pc_perfetto_threads *threads, struct pc_bytes message);
bool pc_perfetto_add_thread_descriptor(struct pc_perfetto_threads *threads, struct pc_bytes message,
                                       struct pc_perfetto_descriptor *out);

/** The id of the thread of a sample. */
uint32_t pc_perfetto_thread(struct pc_perfetto_threads *threads, int32_t pid, int32_t tid, uint32_t sequence);

/* Once the trace has ended. */

/** The profile's thread for that id. */
uint32_t pc_perfetto_feed_thread(struct pc_perfetto_threads *threads, struct pc_feed *feed, uint32_t id);
/** 0 if unknown. */
uint32_t pc_perfetto_uid(const struct pc_perfetto_threads *threads, int32_t pid);
