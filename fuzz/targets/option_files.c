// The text files that options name: each input is read as a ProGuard mapping and as a filter file.
#include "core/base/text.h"
#include "core/model/job.h"
#include "core/transform/proguard.h"
#include "core/transform/time_ranges.h"
#include "fuzz/harness/fuzz.h"

#include <stdlib.h>

/** Asks for each line's last word as a method of the last word that ended in a colon. */
static void read_as_mapping(struct pc_arena *arena, const struct pc_input *input) {
    struct pc_proguard *proguard = pc_proguard_create(arena->ctx, input->memory.size % 4 == 0);
    if (proguard)
        pc_proguard_add(proguard, input);
    struct pc_buffer name = {.arena = arena}, restored = {.arena = arena};
    struct pc_bytes class = pc_bytes_str("");
    for (struct pc_bytes rest = input->memory; rest.size && pc_ok(arena->ctx);) {
        struct pc_bytes line = pc_text_split(&rest, '\n'), word = line;
        while (line.size)
            word = pc_text_split(&line, ' ');
        if (pc_bytes_ends(word, ":"))
            class = pc_bytes_of(word.data, PC_MIN(word.size - 1, 256));
        name.size = restored.size = 0;
        pc_buffer_bytes(&name, class);
        pc_buffer_char(&name, '.');
        pc_buffer_bytes(&name, word);
        uint32_t number = (uint32_t)rest.size % 8;
        if (pc_proguard_restore(proguard, pc_buffer_view(&name), &number, &restored) && pc_ok(arena->ctx) &&
            !pc_text_contains(pc_buffer_view(&restored), "."))
            abort();
    }
    pc_proguard_destroy(proguard);
}

static void read_as_filter(struct pc_arena *arena, const struct pc_input *input) {
    struct pc_time_ranges ranges;
    pc_time_ranges_read(&ranges, arena, input);
    for (uint64_t time_ns = 1; time_ns; time_ns <<= 4)
        if (!pc_time_ranges_hold(&ranges, 1, 2, time_ns) && !ranges.ranges.count)
            abort();
    const struct pc_time_span span =
        pc_time_ranges_narrow(&ranges, (struct pc_time_span){.begin_ns = 1, .last_ns = UINT64_MAX});
    for (uint64_t time_ns = 1; time_ns; time_ns <<= 4)
        if (pc_time_ranges_hold(&ranges, 1, 2, time_ns) &&
            (time_ns < span.begin_ns || time_ns > span.last_ns))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct pc_options options = pc_fuzz_options();
    const struct pc_input input = {
        .kind = PC_INPUT_MEMORY, .name = "file", .memory = pc_bytes_of(data, size)};
    void (*const readers[])(struct pc_arena *, const struct pc_input *) = {read_as_mapping, read_as_filter};
    for (size_t i = 0; i < PC_COUNT(readers); i++) {
        struct pc_context ctx;
        const struct pc_limits limits = pc_limits_of(&options);
        pc_context_init(&ctx, &limits);
        struct pc_arena arena = {.ctx = &ctx};
        readers[i](&arena, &input);
        pc_arena_release(&arena);
    }
    return 0;
}
