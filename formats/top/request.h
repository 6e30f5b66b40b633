// What the options ask of `top`: which table, and which of its rows.
#pragma once

#include "core/aggregate/top.h"
#include "core/view/sheet.h"

enum pc_top_kind { PC_TOP_HOTTEST, PC_TOP_CALLS, PC_TOP_TREE, PC_TOP_SOURCE };

enum pc_top_kind pc_top_kind_of(const struct pc_options *options);
struct pc_top_query pc_top_query_of(const struct pc_options *options, enum pc_sheet_style style);

/** Fails the context for options that contradict each other, and for a bad pattern. */
void pc_top_check_options(struct pc_job *job);
