// The lines of a batch's journal. Whatever parses must be safe to put into a row, and must come back the same
// after it has been written again.
#include "fuzz/harness/fuzz.h"

// The command's code is in no library.
#include "tools/perfconv/batch/journal_line.c" // NOLINT(bugprone-suspicious-include)

#include <stdlib.h>

static void check_round_trip(const struct pc_cli_journal_line *line, struct pc_buffer *text) {
    struct pc_cli_journal_line again;
    text->size = 0;
    pc_cli_journal_line_write(line, text);
    if (!pc_cli_journal_line_parse(pc_bytes_first(pc_buffer_view(text), text->size - 1), &again) ||
        !again.has_stamp || again.stamp.low != line->stamp.low || again.stamp.high != line->stamp.high ||
        again.outcome != line->outcome || again.output_size != line->output_size ||
        again.output_modified_ns != line->output_modified_ns || !pc_bytes_equal(again.report, line->report))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_arena arena = {.ctx = &ctx};
    struct pc_buffer text = {.arena = &arena};
    for (struct pc_bytes rest = pc_bytes_of(data, size); rest.size;) {
        struct pc_cli_journal_line line;
        if (!pc_cli_journal_line_parse(pc_text_split(&rest, '\n'), &line))
            continue;
        bool is_object = pc_bytes_starts(line.report, "{\"") && pc_bytes_ends(line.report, "}");
        if (line.has_stamp && (!is_object || line.outcome == PC_OUTCOME_FAILED))
            abort();
        if (is_object) // A mutation seldom keeps the checksum, but writing the line makes a new one.
            check_round_trip(&line, &text);
    }
    pc_arena_release(&arena);
    return 0;
}
