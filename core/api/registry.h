// The table of formats, which formats/registry.c defines. Only core/api knows of it, and hands it to the
// jobs.
#pragma once

#include "core/model/format.h"

/** Ends in NULL. */
extern const struct pc_format *const pc_formats[];
