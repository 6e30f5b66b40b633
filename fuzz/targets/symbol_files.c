// The other files that give names: an app's package, a jitdump, kallsyms and a perf map. Each reads the
// input.
#include "core/model/job.h"
#include "core/symbols/binary/jitdump.h"
#include "core/symbols/binary/listing.h"
#include "core/symbols/binary/zip.h"

#include <stdlib.h>

static void check_table(const struct pc_table *table) {
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct pc_table_row *row = &table->rows.at[i];
        if (pc_table_floor(table, row->address) != row)
            abort();
        struct pc_symbol_match match = pc_table_match(table, row->address + row->size);
        if (match.name && (match.offset >= match.size || strchr(match.name, '\n')))
            abort();
    }
}

static void read_zip(struct pc_arena *arena, struct pc_bytes input) {
    const struct pc_zip *zip = pc_zip_open(arena, pc_byte_range_of(input));
    for (size_t i = 0; zip && i < zip->entries.rows.count; i++) {
        struct pc_byte_range content;
        if (!pc_zip_content(arena->ctx, zip, &zip->entries.rows.at[i], &content))
            continue;
        if (content.offset > input.size || content.size > input.size - content.offset)
            abort();
        pc_zip_entry_at(arena->ctx, zip, content.offset, &content);
    }
}

static void read_jitdump(struct pc_arena *arena, struct pc_bytes input) {
    struct pc_jitdump dump = {0};
    if (pc_jitdump_parse(arena, input, &dump))
        pc_jitdump_ignore_times(arena->ctx, &dump);
}

static void read_listings(struct pc_arena *arena, struct pc_bytes input) {
    char *text = pc_arena_copy(arena, input.data, input.size);
    if (!text || input.size == 0)
        return;
    struct pc_kallsyms kallsyms = {0};
    pc_kallsyms_parse(arena, text, input.size, pc_bytes_str("_text"), &kallsyms);
    check_table(&kallsyms.kernel);
    check_table(&kallsyms.modules);
    for (size_t i = 0; i < kallsyms.modules.rows.count; i++)
        pc_kallsyms_is_of_module(&kallsyms.modules.rows.at[i], pc_bytes_str("/lib/snd-pcm.ko"));

    struct pc_table embedded = {0};
    pc_kallsyms_parse_embedded(arena, memcpy(text, input.data, input.size), input.size, &embedded);
    check_table(&embedded);

    struct pc_table map = {0};
    pc_perf_map_parse(arena, memcpy(text, input.data, input.size), input.size, &map);
    check_table(&map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_options options = pc_fuzz_options();
    struct pc_context ctx;
    const struct pc_limits limits = pc_limits_of(&options);
    pc_context_init(&ctx, &limits);
    struct pc_arena arena = {.ctx = &ctx};
    read_zip(&arena, pc_bytes_of(data, size));
    read_jitdump(&arena, pc_bytes_of(data, size));
    read_listings(&arena, pc_bytes_of(data, size));
    pc_arena_release(&arena);
    return 0;
}
