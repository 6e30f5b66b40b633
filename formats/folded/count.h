// The count at the end of a folded line. Scripts print it as their language prints numbers: 31, 0.4, 6. or
// 2.5e+06. It is parsed in decimal, so that ten times 0.4 is exactly 4.
#pragma once

#include "core/base/bytes.h"

enum { PC_COUNT_DECIMALS = 9, PC_COUNT_ONE = 1000000000 };

struct pc_folded_count {
    uint64_t whole;    // UINT64_MAX if it is that large or larger.
    uint32_t fraction; // In parts of PC_COUNT_ONE.
};

/** Whether the line ends in blanks and a count. If so, `line` is cut to the stack before them. */
bool pc_folded_take_count(struct pc_bytes *line, struct pc_folded_count *out);

/** Where flamegraph.pl would find a count at the end of a name, as in "thread 4711": the index of the blanks
 *  before it. 0 if there is none. */
size_t pc_folded_find_number(struct pc_bytes name);
