// A reading as tables that refer to each other by row number: samples, stacks, frames, threads and events.
// docs/library.md lists their columns.
#pragma once

#include "core/job/reading.h"
#include "core/model/data_table.h"

struct pc_reading_table;

/** NULL if there is no such table. */
const struct pc_reading_table *pc_reading_table_named(const char *name);
/** `table` is empty. A failure goes into its context. */
void pc_reading_fill_table(const struct pc_reading *reading, const struct pc_reading_table *kind,
                           struct pc_data_table *table);
