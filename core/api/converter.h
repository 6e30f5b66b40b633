// The inside of the public converter handle.
#pragma once

#include "core/job/workspace.h"
#include "core/options/setter.h"

struct pc_converter {
    struct pc_workspace workspace;
    struct pc_option_setter setter; // Of the workspace's options.
};
