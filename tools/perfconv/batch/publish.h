// The last step of an input in a batch: its output takes its name, the journal gets its line, and its row is
// made.
//
// A second run leaves what a run into an empty folder would. So if an input is refused now, the output that
// an earlier run made of it is removed. After a failure that may pass, such as a missing input, a timeout or
// a full disk, the earlier output stays, and the row names it as stale.
#pragma once

#include "item.h"

/** For one thread at a time. Returns the row with its line end, which lives in the item. */
struct pc_bytes pc_cli_publish(struct pc_cli_item *item, struct pc_cli_journal *journal);
