// The samples of a pprof file. They are nearly all of it, so they go straight to varints.
#pragma once

#include "formats/pprof/writer_tables.h"

struct pc_pprof_columns {
    uint32_t *of_event; // The column of an event's sum; that of its count, if it has one, is the one before.
    size_t count;
};

void pc_pprof_write_samples(struct pc_pprof_tables *tables, const struct pc_pprof_columns *columns);
