// Telling the user why a module has no names, and how to get them.
#pragma once

#include "core/symbols/modules.h"

void pc_advise(struct pc_modules *modules, const struct pc_known_module *module);
