// A diff as a table: text, Markdown, CSV or JSON.
//
// For people each event has a table. Above it stands what makes its figures doubtful, and below it the cause
// of the growth, which a table of self weights hides when it is spread over many callees. Markdown opens with
// the gate's verdict, since a pull request's comment has no exit status. CSV is one table, with a column for
// the event.
#pragma once

#include "core/aggregate/compared.h"
#include "core/io/sink.h"

/** `comparisons` are from pc_diff_judge(). */
void pc_diff_write_table(struct pc_job *job, const pc_comparison_vec *comparisons, struct pc_sink *sink);
