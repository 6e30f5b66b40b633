// The patterns that the user gave to one option, such as --focus.
//
// A million samples have few distinct names, so each of the profile's strings is matched only once, and the
// answer is kept under the string's id.
#pragma once

#include "core/model/stream.h"
#include "core/transform/lists.h"

/** All zero is a list without patterns. */
struct pc_patterns {
    struct pc_arena *arena;
    const struct pc_profile *profile;
    PC_VEC(struct pc_matcher *) matchers;
    pc_u32_vec by_string; // 1 + what pc_patterns_find() gives; 0 if not tried yet.
};

/** `texts` may be NULL. With `whole`, a pattern must match all of a string, else any part. A bad pattern
 *  fails the context, in the name of `option`. */
void pc_patterns_init(struct pc_patterns *patterns, struct pc_job *job, struct pc_arena *arena,
                      const char *option, const char *const *texts, bool whole);

/** 1 + the index of the first pattern that matches the string, or 0. */
uint32_t pc_patterns_find(struct pc_patterns *patterns, uint32_t string);
/** What to add to the news that nothing matched: as pc_matcher_reading(), for the first pattern that has any.
 */
const char *pc_patterns_reading(const struct pc_patterns *patterns);
/** Whether the function has a name, and a pattern matches it. */
bool pc_patterns_match_function(struct pc_patterns *patterns, uint32_t function);
