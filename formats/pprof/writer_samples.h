// The samples of a pprof file. They are nearly all of it, so they are encoded by hand and not by protobuf-c.
//
// Samples that have the same callers are written one after the other. Their callers are then encoded once,
// and gzip finds them close by. The labels of each thread are encoded once too. All that samples refer to is
// numbered beforehand, so that stretches of them can be encoded on all threads.
#pragma once

#include "formats/pprof/writer_tables.h"

struct pc_pprof_columns {
    uint32_t *of_event; // The column of an event's sum; that of its count, if it has one, is the one before.
    size_t count;
};

void pc_pprof_write_samples(struct pc_pprof_output *tables, const struct pc_pprof_columns *columns);
