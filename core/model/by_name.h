// Rows for inputs that know a module or an event by its name alone.
#pragma once

#include "core/model/profile.h"

/** A made-up mapping of the module with this path, which is a string; 0 for no path. It is the kernel's
 *  if the path says so, or if `in_kernel`. */
uint32_t pc_made_up_mapping(struct pc_profile *profile, uint32_t path, bool in_kernel);
/** "unknown" if the name is empty. Without periods the sum is a count, even for a clock. */
uint32_t pc_counted_event(struct pc_profile *profile, struct pc_bytes name, bool has_periods);
