// The recorders' many names for one event.
#pragma once

#include "core/base/buffer.h"

/** Appends the name that like events share: "cpu-cycles:u" for "cpu_atom/cycles/uP". An event that is
 *  none of the kernel's generic ones keeps its name. A common name is its own common name. */
void pc_common_event_name(struct pc_bytes name, struct pc_buffer *out);
