// The forms that an option's value takes: counts, sizes, seconds, ranges of ids and words from a list.
//
// A program that embeds the library may have set a locale in which strtod() wants a decimal comma, so the
// digits are read by hand. Each function takes all of its text or returns false.
#pragma once

#include "core/base/bytes.h"

#include <perfconv/perfconv.h>

/** Digits with an optional point: no sign, and no exponent. */
bool pc_parse_decimal(struct pc_bytes text, double *out);
/** At least 1 and below `limit`. K, M, G and T are powers of 1024, and may be followed by B or iB. */
bool pc_parse_size(struct pc_bytes text, uint64_t limit, uint64_t *out);
/** "START,END" in seconds, or with units such as ms. Either may be left out, and is then 0. An "@" before
 * either makes both timestamps. */
bool pc_parse_time_range(struct pc_bytes text, uint64_t *start_ns_out, uint64_t *end_ns_out,
                         bool *is_absolute_out);
/** "12" or "40-45". */
bool pc_parse_id_range(struct pc_bytes text, struct pc_range *out);
/** Finds `text` among `words`, which have `|` between them. */
bool pc_parse_choice(struct pc_bytes text, const char *words, unsigned *index_out);
