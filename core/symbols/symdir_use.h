// Notices a --symdir that has nothing for an input, which is most often one of another build.
#pragma once

#include "core/symbols/modules.h"

/** When the input has been read: counts it in the report for each --symdir that has a file of its. */
void pc_count_symdir_uses(struct pc_modules *modules);
