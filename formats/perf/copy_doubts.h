// Tells a copy which samples to leave out because of damage that it has not come to yet.
//
// That can befall a sample with a deferred chain, and one in a compressed round. So at the first such sample,
// a reader goes through the whole input apart from the copy. An input that cannot be read twice has no
// doubts.
#pragma once

#include "formats/perfdata/copy/records.h"

bool pc_perf_copy_is_in_doubt(struct pc_copy *copy, const struct pc_record *record);
