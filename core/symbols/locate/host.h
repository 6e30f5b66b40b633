// What the machine that we run on says about itself.
#pragma once

#include "core/model/metadata.h"

/** Whether a recording with these metadata was made here, under the kernel release that is running. */
bool pc_host_made(const struct pc_metadata *metadata);
/** In hex; "" if it is unknown. */
const char *pc_host_kernel_build_id(struct pc_arena *arena);
/** The image in this process; empty if there is none. */
struct pc_bytes pc_host_vdso(void);
