// Writes the tables whose rows are functions or other groups: the plain one, callers and callees, and the
// tree.
#pragma once

#include "formats/top/page.h"

void pc_top_write_hottest(struct pc_top_page *page);
void pc_top_write_calls(struct pc_top_page *page);
/** `functions` is as for pc_top_tree(). */
void pc_top_write_tree(struct pc_top_page *page, const struct pc_grouping *functions);

/** For JSON: the member "functions", with the rows that a pattern matched. */
void pc_top_write_matches(struct pc_top_page *page);
