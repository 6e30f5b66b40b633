// The call tree as the rows of a table: the numbers of `top --tree`.
//
// Stacks that begin alike share their nodes, so a recursive function has a node for each depth. By thread,
// process or column, each of those is a root above its functions.
#pragma once

#include "core/aggregate/top.h"

/** Each row is followed by those below it, one deeper. The query prunes by total weight, whatever it sorts
 *  by. `functions` is a grouping of code, for what lies below the roots; it may be the table's own. */
void pc_top_tree(struct pc_top *top, struct pc_grouping *functions);
