// The four kinds of profile: how each begins, and what the numbers of its samples mean.
#pragma once

#include "core/base/bytes.h"

enum pc_text_profile_kind {
    PC_TEXT_COUNTS,     // "goroutine profile: total 7"                 "7 @"
    PC_TEXT_HEAP,       // "heap profile: 1: 64 [3: 192] @ heap/1048576"  "1: 64 [3: 192] @": in use, and ever
    PC_TEXT_CONTENTION, // "--- mutex:"                                 "6000 3 @": cycles, and contentions
    PC_TEXT_THREADS,    // "--- threadz 1 ---"                          a block of addresses for each thread
};

enum { PC_TEXT_MOST_TYPES = 4 };

struct pc_text_type {
    struct pc_bytes name;
    const char *unit;
};

struct pc_text_profile {
    enum pc_text_profile_kind kind;
    struct pc_text_type types[PC_TEXT_MOST_TYPES], period_type;
    size_t type_count;
    uint64_t period;
    uint64_t total;             // Of a profile of counts.
    bool is_sampled;            // The heap's figures are those of a random sample, one in `period` bytes.
    uint64_t cycles_per_second; // Of a contention profile; 0 if unknown.
    uint64_t duration_ns;
    bool is_from_go; // Of a heap or contention profile.
    bool is_java;    // Java's contention profiles begin alike, and go on differently.
};

struct pc_text_values {
    int64_t at[PC_TEXT_MOST_TYPES];
    int64_t block_bytes; // The mean size of a heap sample's blocks.
    bool too_large;
};

/** Parses a first line. The name of a profile of counts points into it. */
bool pc_text_profile_init(struct pc_text_profile *profile, struct pc_bytes line);
/** Parses a line such as "cycles/second = 2000000000", which a contention profile has before its samples. */
bool pc_text_profile_parse_setting(struct pc_text_profile *profile, struct pc_bytes line);
/** Parses what stands before a sample's "@", and scales it up from what was sampled to what there was. */
bool pc_text_profile_parse_values(const struct pc_text_profile *profile, struct pc_bytes text,
                                  struct pc_text_values *out);
/** Whether the line is the "--- Thread 7f0a (name: main/812) stack: ---" that opens a thread's block. */
bool pc_text_profile_is_thread(struct pc_bytes line);
