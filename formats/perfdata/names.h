// The names of record types and features, for messages and `dump`.
//
// A number without a name is one that the dialect does not have, so this is also how a reader tells known
// from unknown.
#pragma once

#include "formats/perfdata/header.h"

/** Both give "" for an unknown one. */
const char *pc_record_name(enum pc_dialect dialect, uint32_t type);
const char *pc_feature_name(enum pc_dialect dialect, uint64_t bit);
