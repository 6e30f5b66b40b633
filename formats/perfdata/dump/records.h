// Describes records for `dump`. Bytes that no known field accounts for are shown in hex.
#pragma once

#include "formats/perfdata/dump/describer.h"

/** A sample has to be the latest record that the reader's `records` gave. */
void pc_describe_record(struct pc_describer *describer, const struct pc_record *record);
