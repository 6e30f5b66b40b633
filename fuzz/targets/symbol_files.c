// The other files that give names: packages and archives, a jitdump, kallsyms and a perf map. Each reads the
// input.
#include "core/model/job.h"
#include "core/symbols/binary/jitdump.h"
#include "core/symbols/binary/kallsyms.h"
#include "core/symbols/binary/perf_map.h"
#include "core/symbols/locate/symdir_contents.h"

#include <stdlib.h>

static void check_table(const struct pc_table *table) {
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct pc_table_row *row = &table->rows.at[i];
        if (pc_table_floor(table, row->address) != row)
            abort();
        struct pc_symbol_match match = pc_table_match(table, row->address + row->size);
        if (match.name && match.offset >= match.size)
            abort();
    }
}

static void read_zip(struct pc_arena *arena, const struct pc_input *input) {
    const struct pc_zip *zip = pc_zip_open(arena, pc_byte_range_of(input->memory));
    for (size_t i = 0; zip && i < pc_zip_count(zip); i++) {
        struct pc_byte_range content;
        if (!pc_zip_stored_bytes(arena->ctx, zip, pc_zip_entry(zip, i), &content))
            continue;
        if (content.offset > input->memory.size || content.size > input->memory.size - content.offset)
            abort();
        pc_zip_entry_at(arena->ctx, zip, content.offset, &content);
    }
}

/** The input goes through the scratch file, as an archive within an archive does. */
static void read_archive(struct pc_arena *arena, const struct pc_input *input) {
    const char *folder = getenv("TMPDIR");
    arena->ctx->temporary_folder = folder && *folder ? folder : "/tmp";
    struct pc_scratch_file scratch;
    pc_scratch_file_init(&scratch);
    struct pc_source *source = pc_source_open(arena->ctx, input);
    struct pc_byte_range file;
    struct pc_symdir_contents contents = {0};
    if (source && pc_scratch_file_add(&scratch, source, "archive", &file))
        pc_symdir_contents_read(arena, &scratch, file, true, &contents);
    for (size_t i = 0; i < contents.items.count; i++) {
        struct pc_symdir_item *item = &contents.items.at[i];
        if (pc_symdir_item_inflate(arena, &scratch, item, &contents.problem) &&
            item->range.offset + item->range.size > scratch.size)
            abort();
    }
    pc_source_close(source);
    pc_scratch_file_deinit(&scratch);
}

static void read_jitdump(struct pc_arena *arena, const struct pc_input *input) {
    struct pc_source *source = pc_source_open(arena->ctx, input);
    struct pc_jitdump dump = {0};
    if (source && pc_jitdump_read(arena, source, true, &dump))
        pc_jitdump_ignore_times(arena->ctx, &dump);
    for (size_t i = 0; i < dump.loads.count; i++)
        pc_code_load_line(&dump.loads.at[i], dump.loads.at[i].size / 2);
    pc_source_close(source);
}

static void read_kallsyms(struct pc_arena *arena, const struct pc_input *input) {
    struct pc_table embedded = {0};
    pc_kallsyms_read_embedded(arena, input->memory, &embedded);
    check_table(&embedded);

    struct pc_line_reader lines;
    struct pc_kallsyms kallsyms = {0};
    if (pc_line_reader_open(&lines, arena->ctx, input))
        pc_kallsyms_read(arena, &lines,
                         input->memory.size % 2 ? PC_KALLSYMS_OF_KERNEL : PC_KALLSYMS_OF_TRANSLATION,
                         pc_bytes_str("_text"), &kallsyms);
    pc_line_reader_close(&lines);
    check_table(&kallsyms.kernel);
    check_table(&kallsyms.modules);
    for (size_t i = 0; i < kallsyms.modules.rows.count; i++)
        pc_kallsyms_is_of_module(&kallsyms.modules.rows.at[i], pc_bytes_str("/lib/snd-pcm.ko"));
}

static void read_perf_map(struct pc_arena *arena, const struct pc_input *input) {
    struct pc_line_reader lines;
    struct pc_perf_map map = {0};
    if (pc_line_reader_open(&lines, arena->ctx, input))
        pc_perf_map_read(arena, &lines, &map);
    pc_line_reader_close(&lines);
    for (size_t i = 0; i < map.pieces.rows.count; i++) {
        const struct pc_table_row *piece = &map.pieces.rows.at[i];
        const struct pc_symbol_match match = pc_perf_map_match(&map, piece->address + piece->size - 1);
        if ((i && piece->address < piece[-1].address + piece[-1].size) ||
            (match.name && match.offset >= match.size))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const readers[])(struct pc_arena *, const struct pc_input *) = {
        read_zip, read_archive, read_jitdump, read_kallsyms, read_perf_map};
    const struct pc_options options = pc_fuzz_options();
    const struct pc_limits limits = pc_limits_of(&options);
    const struct pc_input input = {
        .kind = PC_INPUT_MEMORY, .name = "input", .memory = pc_bytes_of(data, size)};
    for (size_t i = 0; i < PC_COUNT(readers); i++) {
        struct pc_context ctx;
        pc_context_init(&ctx, &limits);
        struct pc_arena arena = {.ctx = &ctx};
        readers[i](&arena, &input);
        pc_arena_release(&arena);
    }
    return 0;
}
