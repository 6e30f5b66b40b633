// The inside of the public converter handle.
#pragma once

#include "core/job/workspace.h"

struct pc_converter {
    struct pc_workspace workspace;
};
