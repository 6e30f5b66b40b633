// One regular expression, compiled by PCRE2 within the job's budget.
//
// A pattern means the same on every machine. Patterns and names are UTF-8 whatever the locale, and \w, \d and
// the POSIX classes are ASCII, as in pprof. A byte that is not UTF-8, as at the end of a thread's name that
// the kernel cut short, counts as one character.
//
// People also paste a name where a pattern is asked for, and `physics(int)` as a pattern means "physicsint".
// So an option's pattern also matches wherever its very text stands in a name.
//
// A matcher belongs to its arena, which must not move, and needs no freeing of its own.
#pragma once

#include "core/base/buffer.h"

struct pc_matcher;

/** For a pattern that the user gave to `option`. With `whole` it must match all of a name, else any part. A
 *  bad pattern fails the context, and gives NULL. */
struct pc_matcher *pc_matcher_from_option(struct pc_arena *arena, const char *option, const char *pattern,
                                          bool whole);

/** For a pattern that an input holds, which must match all of a name. A bad pattern gives NULL without
 *  failing the context. All matching together may take time in proportion to the names, and no more. */
struct pc_matcher *pc_matcher_from_input(struct pc_arena *arena, struct pc_bytes pattern);

/** A match that takes too much work fails the context, since either answer could be wrong. */
bool pc_matcher_matches(struct pc_matcher *matcher, struct pc_bytes name);

/** What to add to the news that an option's pattern matched nothing, such as " ('f(int)' was read both as a
 *  pattern and as plain text)". It is "" for a pattern without special characters. */
const char *pc_matcher_reading(const struct pc_matcher *matcher);
