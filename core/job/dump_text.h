// Lays out one attr, feature or record for `dump` without --json. The text is made from the item's JSON, so
// the two forms cannot disagree.
#pragma once

#include "core/base/buffer.h"

/** One line for the item and its plain fields, and one more for each member of a list; no final LF. */
void pc_dump_text(const struct pc_item_info *item, struct pc_buffer *out);
