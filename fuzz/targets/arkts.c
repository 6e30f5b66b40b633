// The files of an ArkTS build: each input is read as a sourceMaps.map and as a nameCache.json, and is then
// asked for the strings that it holds.
#include "core/model/job.h"
#include "core/transform/name_cache.h"
#include "fuzz/harness/fuzz.h"

#include <stdlib.h>

enum { MAX_ASKED = 64 };

static void read_as_source_maps(struct pc_arena *arena, const struct pc_input *input) {
    struct pc_source_maps maps;
    pc_source_maps_init(&maps, arena);
    pc_source_maps_add(&maps, input);
    for (uint32_t key = 1; key < maps.keys.rows.count && pc_ok(arena->ctx); key++) {
        for (uint32_t i = 0; i < MAX_ASKED; i++) {
            struct pc_script_place place = {
                .file = pc_strings_get(&maps.keys, key), .line = i / 8, .column = i % 8 * 3};
            if (pc_source_maps_translate(&maps, &place) && place.column && !place.line)
                abort();
        }
    }
}

static void read_as_name_cache(struct pc_arena *arena, const struct pc_input *input) {
    struct pc_name_cache cache;
    pc_name_cache_read(&cache, arena, input);
    struct pc_buffer name = {.arena = arena};
    const uint32_t count = (uint32_t)PC_MIN(cache.strings.rows.count, MAX_ASKED);
    for (uint32_t id = 1; id < count; id++) {
        const struct pc_bytes path = pc_strings_get(&cache.strings, id);
        const uint32_t file = pc_name_cache_find_file(&cache, path, path);
        for (uint32_t other = 1; file && other < count; other++) {
            name.size = 0;
            if (pc_name_cache_restore(&cache, file, pc_strings_get(&cache.strings, other), id % 8, &name) &&
                pc_ok(arena->ctx) && name.size == 0)
                abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const struct pc_options options = pc_fuzz_options();
    const struct pc_limits limits = pc_limits_of(&options);
    const struct pc_input input = {
        .kind = PC_INPUT_MEMORY, .name = "file", .memory = pc_bytes_of(data, size)};
    void (*const readers[])(struct pc_arena *, const struct pc_input *) = {read_as_source_maps,
                                                                           read_as_name_cache};
    for (size_t i = 0; i < PC_COUNT(readers); i++) {
        struct pc_context ctx;
        pc_context_init(&ctx, &limits);
        struct pc_arena arena = {.ctx = &ctx};
        readers[i](&arena, &input);
        pc_arena_release(&arena);
    }
    return 0;
}
