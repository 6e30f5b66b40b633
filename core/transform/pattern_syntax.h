// The few things that people type in a pattern, and that PCRE2 spells otherwise.
//
// Users come with the syntax of pprof (Go's), of simpleperf (ECMAScript's) or of `grep -E` (POSIX and GNU).
// PCRE2 reads nearly all of each as it is. This rewrites the rest:
//
//     \<word\>    the edges of a word, or the brackets themselves as in vector\<int\>; likewise \` and \'
//     a{,3}       a{0,3}
//     a++ a**     a repeat of a repeat, which PCRE2 takes as possessive or refuses
//     f)          a parenthesis that closes nothing
//     \u00e9      a code point
//     [\w-.]      a hyphen after a class
//     [/\]        a backslash that ends the brackets, if nothing else does
//     [[.-.]]     one character, as also [[=a=]]
#pragma once

#include "core/base/buffer.h"

void pc_pattern_for_pcre2(const char *pattern, struct pc_buffer *out);
