// Makes mappings and events for inputs that give only their names, as text and the protobuf exports do.
#pragma once

#include "core/model/profile.h"

/** A mapping of all addresses to the module whose path is this string of the profile; 0 for no path. It is
 * the kernel's if the path says so, or if `in_kernel`. */
uint32_t pc_made_up_mapping(struct pc_profile *profile, uint32_t path, bool in_kernel);
/** An event with a count of samples, named "unknown" if `name` is empty. Without periods the sum is a count,
 * even for a clock. */
uint32_t pc_counted_event(struct pc_profile *profile, struct pc_bytes name, bool has_periods);
