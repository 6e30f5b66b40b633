#include "formats/perf_script/comments.h"

#include "core/base/text.h"

static const struct {
    const char *key;
    enum pc_metadata_key metadata_key;
    const char *recorder; // The only one that prints this key, or NULL.
} known[] = {
    {.key = "hostname", .metadata_key = PC_META_HOSTNAME},
    {.key = "os release", .metadata_key = PC_META_KERNEL},
    {.key = "arch", .metadata_key = PC_META_ARCH},
    {.key = "cpudesc", .metadata_key = PC_META_CPU},
    {.key = "cmdline", .metadata_key = PC_META_COMMAND},
    {.key = "perf version", .metadata_key = PC_META_RECORDER_VERSION, .recorder = "perf"},
    {.key = "simpleperf_version", .metadata_key = PC_META_RECORDER_VERSION, .recorder = "simpleperf"},
    {.key = "product_props", .metadata_key = PC_META_DEVICE},
    {.key = "android_version", .metadata_key = PC_META_OS_VERSION},
    {.key = "app_package_name", .metadata_key = PC_META_APP},
    {.key = "app_versioncode", .metadata_key = PC_META_APP_VERSION},
};

/** Takes " = SECONDS.FRACTION" off the front of `rest`, and what is before it. */
static bool take_time_ns(struct pc_bytes *rest, uint64_t *out) {
    pc_text_split(rest, '=');
    *rest = pc_text_trim(*rest);
    struct pc_bytes digits = pc_text_split(rest, ' ');
    uint64_t seconds = 0, fraction = 0;
    if (!pc_text_number(pc_text_split(&digits, '.'), 10, &seconds) || seconds > UINT32_MAX ||
        digits.size > 9 || !pc_text_number(digits, 10, &fraction))
        return false;
    for (size_t places = digits.size; places < 9; places++)
        fraction *= 10;
    *out = seconds * 1000000000 + fraction;
    return true;
}

uint64_t pc_script_wall_offset_ns(struct pc_bytes line) {
    // "# reference time: DATE TIME = 1798687912.559428 (TOD) = 1780.264631558 (monotonic)"
    uint64_t wall_ns = 0, clock_ns = 0;
    return pc_bytes_starts(line, "# reference time:") && take_time_ns(&line, &wall_ns) &&
                   take_time_ns(&line, &clock_ns)
               ? wall_ns - clock_ns
               : 0;
}

void pc_script_read_comment(struct pc_arena *arena, struct pc_metadata *metadata, struct pc_bytes line) {
    struct pc_bytes value = pc_bytes_after(line, 1);
    struct pc_bytes key = pc_text_trim(pc_text_split(&value, ':'));
    value = pc_text_trim(value);
    for (size_t i = 0; i < PC_COUNT(known); i++) {
        if (pc_bytes_is(key, known[i].key)) {
            pc_metadata_set(arena, metadata, known[i].metadata_key, value);
            pc_metadata_set(arena, metadata, PC_META_RECORDER, pc_bytes_str(known[i].recorder));
        }
    }
    uint64_t number;
    bool is_number = pc_text_number(value, 10, &number) && number <= UINT32_MAX;
    if (is_number && pc_bytes_is(key, "nrcpus online"))
        metadata->cpu_count = (uint32_t)number;
    else if (is_number && pc_bytes_is(key, "timestamp"))
        metadata->wall_end_ns = number * 1000000000;
    else if (pc_bytes_is(key, "captured on")) // In an unknown time zone, so it stays text.
        pc_metadata_add_other(arena, metadata, pc_bytes_str("captured_on"), value);
}
