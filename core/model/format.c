#include "core/model/format.h"

bool pc_always_timeline(const struct pc_options *options) {
    (void)options;
    return true;
}
