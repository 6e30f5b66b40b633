// Turns each thread's entries and exits into stacks with their times.
//
// The time between two records of a thread is one sample of the stack that it had then, for each clock that
// has advanced. A sampled trace is no different: there the runtime logs what has changed since the last tick.
//
//     10 enter a    12 enter b    17 exit b    18 exit a     gives   [a] 2,  [b a] 5,  [a] 1
//
// An exit that finds the stack empty is of a method that was entered before the trace began. The first pass
// only collects those, and the second begins with them on the stack, as Android Studio does.
#pragma once

#include "core/base/sort.h"
#include "formats/art_trace/tables.h"

enum { PC_ART_ENTER, PC_ART_EXIT, PC_ART_EXIT_BY_EXCEPTION, PC_ART_ACTION_MASK };

/** In place of the method of an exit that names none. */
#define PC_ART_INNERMOST UINT64_MAX

struct pc_art_record {
    uint64_t method;
    uint64_t cpu_ns, wall_ns; // A trace of one clock has its time in both.
    uint32_t tid, action;
};

struct pc_art_clocks {
    bool has_cpu, has_wall;
    uint64_t start_ns;  // The time at which the wall clock is 0.
    uint64_t wrap_ns;   // After which a clock starts from 0 again; 0 if it never does.
    uint64_t latest_ns; // Any later time is damage.
};

struct pc_art_replay {
    struct pc_feed *feed;
    struct pc_art_tables *tables;
    struct pc_arena *arena;
    PC_VEC(struct pc_art_thread_state) threads;
    struct pc_map thread_by_tid; // The row plus 1.
    uint64_t first_wall_ns;

    /* For the second pass. */
    bool makes_samples;
    struct pc_art_clocks clocks;
    uint32_t cpu_event, wall_event;
    struct pc_strings known_stacks; // Arrays of method ids.
    pc_u32_vec stacks;              // Beside those: the profile's.
    pc_u32_vec frames;
    PC_VEC(struct pc_sample) held; // For a consumer that needs them in the order of time.
    uint64_t damage_offset, bad_records, bad_times;
};

void pc_art_replay_init(struct pc_art_replay *replay, struct pc_feed *feed, struct pc_art_tables *tables,
                        struct pc_arena *arena);
/** `offset` is where these records begin, for the report. */
void pc_art_replay(struct pc_art_replay *replay, const struct pc_art_record *records, size_t count,
                   uint64_t offset);
/** Between the passes, which get the same records. */
void pc_art_replay_begin_samples(struct pc_art_replay *replay, struct pc_art_clocks clocks);
void pc_art_replay_finish(struct pc_art_replay *replay);
