// The names of record types and features, which also say what each dialect knows.
#pragma once

#include "formats/perfdata/header.h"

/** Both give "" for an unknown one. */
const char *pc_record_name(enum pc_dialect dialect, uint32_t type);
const char *pc_feature_name(enum pc_dialect dialect, uint64_t bit);
