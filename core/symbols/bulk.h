// Names the addresses of many mappings at once, a module on each thread.
//
// Loading a binary, reading its debug information and demangling its names concerns no other binary. So each
// module that has much to do is a task, which names its frames into a small profile of its own. Meanwhile one
// task names all the others in the job's profile: it alone may look for more files, as the kernel and JIT
// code need. Afterwards the small profiles are merged into the job's, in an order that the threads have no
// part in.
#pragma once

#include "core/symbols/namer.h"

/** Frames of one mapping. They are named quickest in the order of their addresses. */
struct pc_frame_run {
    uint32_t mapping;
    int32_t pid; // As for pc_symbolizer_name().
    struct pc_frame *frames;
    size_t count;
};

/** As pc_namer_name() for each frame. */
void pc_name_in_bulk(struct pc_namer *namer, const struct pc_frame_run *runs, size_t count);
