#include "tests/sweep/specimen.h"

#include "core/io/file.h"

static struct pc_bytes first_seed(const struct pc_format *format) {
    struct pc_arena *arena = pc_test_arena();
    char *target = pc_arena_copy(arena, format->info.name, strlen(format->info.name));
    REQUIRE(target);
    for (char *dash = strchr(target, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    const char *folder = pc_test_source_path(pc_arena_printf(arena, "fuzz/seeds/%s", target));
    pc_name_vec names = {0};
    REQUIRE(pc_file_list(arena, folder, &names) && names.count > 0);
    return pc_test_read(pc_arena_printf(arena, "%s/%s", folder, names.at[0]));
}

struct pc_bytes pc_test_specimen(const struct pc_format *format) {
    if (!format->info.writable)
        return first_seed(format);
    const struct pc_options options = {
        .to = format->info.name, .time_start_ns = 4000000, .time_end_ns = 8000000};
    const struct pc_bytes recording = pc_test_read(pc_test_source_path("corpus/simpleperf/tracepoint.data"));
    const struct pc_test_result result = pc_test_convert(options, recording);
    REQUIRE(result.status == PC_OK && result.samples.written > 1);
    return result.output;
}
