// One mangled name, of C++ or Rust, which is then shortened for a table. What matters most is that it ends
// soon.
#include "core/symbols/demangle/demangle.h"
#include "core/model/job.h"
#include "core/view/short_name.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_options options = pc_fuzz_options();
    struct pc_context ctx;
    const struct pc_limits limits = pc_limits_of(&options);
    pc_context_init(&ctx, &limits);
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_buffer out = {.arena = &arena};
    bool (*const demanglers[])(struct pc_buffer *, struct pc_bytes) = {pc_demangle, pc_demangle_for_reading};
    for (size_t i = 0; i < PC_COUNT(demanglers); i++) {
        out.size = 0;
        bool done = demanglers[i](&out, pc_bytes_of(data, size));
        if (done != (out.size > 0) || out.size > PC_DEMANGLE_MAX_BYTES)
            abort();
    }
    struct pc_short_name names[] = {{.name = pc_bytes_of(data, size), .width = size % 40},
                                    {.name = pc_buffer_view(&out), .width = size % 40}};
    pc_shorten_names(&arena, PC_NAME_FUNCTION, names, PC_COUNT(names));
    if (pc_bytes_equal(names[0].shown, names[1].shown) && !pc_bytes_equal(names[0].name, names[1].name))
        abort();
    pc_arena_release(&arena);
    return 0;
}
