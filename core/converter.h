// The inside of the public converter handle.
#pragma once

#include "core/symbols/symbolizer.h"

struct pc_converter {
    struct pc_context ctx;        // Its failure is cleared as each job begins.
    struct pc_binaries *binaries; // NULL until a job needs them.
    bool options_too_new;         // The caller set a field that this release does not know.
};
