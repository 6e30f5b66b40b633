// Moved to core/view/display.h, and the categories to core/model/names.h.
#pragma once

#include "core/view/display.h"
