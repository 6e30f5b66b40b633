// Tells the user which modules have addresses without a name, why, and how to get the names.
#pragma once

#include "core/symbols/modules.h"

void pc_advise(struct pc_modules *modules, const struct pc_known_module *module);
