// Tells the report what a reader has passed over: the records and sample fields that have no place in the
// model, and so reach no output.
#pragma once

#include "formats/perfdata/read/container.h"

/** What a reader counts as it goes. The container's attrs count their own samples. */
struct pc_omissions {
    uint64_t records[128]; // By type; at 0 those of unknown higher types.
    uint64_t samples_with_branches, samples_with_raw_data, samples_with_registers;
    uint64_t filtered_samples; // By `perf record --filter`.
    uint64_t trace_bytes;
};

void pc_omissions_report(const struct pc_omissions *omissions, const struct pc_container *container);
