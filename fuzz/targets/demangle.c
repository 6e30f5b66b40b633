// One mangled name, of C++ or Rust. What matters most is that it ends soon.
#include "core/symbols/demangle/demangle.h"
#include "core/model/job.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_options options = pc_fuzz_options();
    struct pc_context ctx;
    const struct pc_limits limits = pc_limits_of(&options);
    pc_context_init(&ctx, &limits);
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_buffer out = {.arena = &arena};
    bool done = pc_demangle(&out, pc_bytes_of(data, size));
    if (done != (out.size > 0) || out.size > PC_DEMANGLE_MAX_BYTES)
        abort();
    pc_arena_release(&arena);
    return 0;
}
