// The file of --metadata. Each string in it is then tried as an input's name, and whatever is supplied for
// that has to be a column of the file.
#include "core/job/metadata_file.h"
#include "core/base/text.h"
#include "core/model/job.h"
#include "fuzz/harness/fuzz.h"

#include <stdlib.h>

static void try_name(const struct pc_metadata_file *file, struct pc_context *ctx, struct pc_bytes name) {
    struct pc_arena arena = {.ctx = ctx};
    struct pc_metadata metadata = {0};
    const struct pc_metadata_match match =
        pc_metadata_file_find(file, pc_arena_text(&arena, name.data, name.size));
    pc_metadata_file_supply(file, match.entry, &arena, &metadata);
    if (!match.entry != !match.line)
        abort();
    for (size_t i = 0; i < metadata.other.count && pc_ok(ctx); i++)
        if (!pc_metadata_file_has_column(file, metadata.other.at[i].key))
            abort();
    pc_arena_release(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { MOST_NAMES = 200 };
    const struct pc_options options = pc_fuzz_options();
    struct pc_limits limits = pc_limits_of(&options);
    limits.no_files = true;
    struct pc_context ctx;
    pc_context_init(&ctx, &limits);
    const struct pc_input input = {
        .kind = PC_INPUT_MEMORY, .name = "file", .memory = pc_bytes_of(data, size)};
    struct pc_metadata_file *file = pc_metadata_file_create(&ctx, &input);
    struct pc_bytes rest = input.memory;
    for (unsigned i = 0; file && rest.size && i < MOST_NAMES; i++)
        try_name(file, &ctx, pc_text_split(&rest, '"'));
    pc_metadata_file_destroy(file);
    return 0;
}
