// The user's regular expressions, tried once on each of the profile's strings.
#pragma once

#include "core/model/stream.h"

#include <regex.h>

/** All zero is a list without patterns. */
struct pc_patterns {
    struct pc_arena *arena;
    const struct pc_profile *profile;
    regex_t *compiled;
    uint32_t count;
    bool whole;           // A pattern must match all of a string; else any part.
    pc_u32_vec by_string; // 1 + what pc_patterns_find() gives; 0 if not tried yet.
};

/** Whether a list in the options has anything in it. */
static inline bool pc_listed(const char *const *list) {
    return list && list[0];
}

static inline size_t pc_list_length(const char *const *list) {
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

/** `texts` may be NULL. A bad pattern fails the context, in the name of `option`. */
void pc_patterns_init(struct pc_patterns *patterns, struct pc_job *job, struct pc_arena *arena,
                      const char *option, const char *const *texts, bool whole);
/** The C library keeps compiled patterns outside the arena. */
void pc_patterns_deinit(struct pc_patterns *patterns);

/** 1 + the index of the first pattern that matches the string, or 0. */
uint32_t pc_patterns_find(struct pc_patterns *patterns, uint32_t string);
/** Whether the function has a name, and a pattern matches it. */
bool pc_patterns_match_function(struct pc_patterns *patterns, uint32_t function);
