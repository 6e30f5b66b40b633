#include "formats/perfetto/read/clocks.h"

#include "formats/perfetto/read/wire.h"

enum { SNAPSHOT_CLOCKS = 1, CLOCK_ID = 1, CLOCK_TIME = 2 };

bool pc_perfetto_add_snapshot(struct pc_perfetto_clocks *clocks, struct pc_arena *arena,
                              struct pc_bytes message) {
    uint64_t times[PC_PERFETTO_CLOCKS] = {0};
    struct pc_perfetto_list list = pc_perfetto_list_of(message, SNAPSHOT_CLOCKS);
    for (struct pc_bytes bytes; pc_perfetto_next_bytes(&list, &bytes);) {
        struct pc_perfetto_message clock;
        if (!pc_perfetto_parse(&clock, bytes))
            return false;
        if (pc_perfetto_number(&clock, CLOCK_ID) < PC_PERFETTO_CLOCKS)
            times[pc_perfetto_number(&clock, CLOCK_ID)] = pc_perfetto_number(&clock, CLOCK_TIME);
    }
    const uint64_t boot_ns = list.fields.failed ? 0 : times[PC_PERFETTO_CLOCK_BOOT];
    for (size_t id = PC_PERFETTO_CLOCK_REAL; id < PC_PERFETTO_CLOCK_BOOT && boot_ns; id++) {
        const size_t count = clocks->readings[id].count;
        if (times[id] > (count ? clocks->readings[id].at[count - 1].key : 0))
            PC_VEC_PUSH(arena, &clocks->readings[id], (struct pc_keyed){.key = times[id], .value = boot_ns});
    }
    return !list.fields.failed;
}

/** The time on another clock, which read `to` when this one read `from`; at least 1. */
static uint64_t shifted(uint64_t time_ns, uint64_t from, uint64_t to) {
    return time_ns >= from ? pc_saturating_add(to, time_ns - from) : to - PC_MIN(to - 1, from - time_ns);
}

uint64_t pc_perfetto_boot_ns(const struct pc_perfetto_clocks *clocks, enum pc_perfetto_clock clock,
                             uint64_t time_ns) {
    const struct pc_keyed *readings = clocks->readings[clock].at;
    size_t low = 0, high = clocks->readings[clock].count;
    if (high == 0 || time_ns == 0)
        return time_ns;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (readings[middle].key <= time_ns)
            low = middle;
        else
            high = middle;
    }
    return shifted(time_ns, readings[low].key, readings[low].value);
}

uint64_t pc_perfetto_wall_ns(const struct pc_perfetto_clocks *clocks, uint64_t boot_ns) {
    const struct pc_keyed *first = clocks->readings[PC_PERFETTO_CLOCK_REAL].at;
    return clocks->readings[PC_PERFETTO_CLOCK_REAL].count ? shifted(boot_ns, first->value, first->key) : 0;
}

const char *pc_perfetto_clock_name(const struct pc_perfetto_clocks *clocks, enum pc_perfetto_clock clock) {
    static const char *const names[PC_PERFETTO_CLOCKS] = {[PC_PERFETTO_CLOCK_REAL] = "realtime",
                                                          [PC_PERFETTO_CLOCK_MONOTONIC] = "monotonic",
                                                          [PC_PERFETTO_CLOCK_MONOTONIC_RAW] = "monotonic_raw",
                                                          [PC_PERFETTO_CLOCK_BOOT] = "boottime"};
    return names[clocks->readings[clock].count ? PC_PERFETTO_CLOCK_BOOT : clock];
}
