// The target of one reader; it is built once for each, with PC_FUZZ_FORMAT naming the descriptor.
#include "core/model/format.h"
#include "fuzz/harness/fuzz.h"

#include <stdlib.h>

extern const struct pc_format PC_FUZZ_FORMAT;

// A replay takes every route. The fuzzer takes one for each input, which makes it some thirty times faster.
// The size chooses it: mutations that keep the size then keep the route, and their coverage is comparable.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const size_t count = pc_fuzz_route_count();
    const bool takes_all = PC_FUZZ_REPLAY || getenv("PERFCONV_FUZZ_ALL_ROUTES");
    const size_t first = takes_all ? 0 : (size + size / 8) % count;
    const size_t end = takes_all ? count : first + 1;
    for (size_t route = first; route < end; route++)
        pc_fuzz_take_route(route, PC_FUZZ_FORMAT.info.name, pc_bytes_of(data, size));
    return 0;
}
