#include "journal_line.h"

#include "core/base/text.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HALF_STAMP_DIGITS = 16 };

static uint64_t checksum(const struct pc_cli_journal_line *line) {
    return XXH3_64bits_withSeed(line->report.data, line->report.size, line->stamp.low + line->outcome);
}

void pc_cli_journal_line_write(const struct pc_cli_journal_line *line, struct pc_buffer *out) {
    pc_buffer_printf(out, "%016" PRIx64 "%016" PRIx64 " %016" PRIx64 " %" PRIu64 " %" PRIu64 "\t%d",
                     line->stamp.high, line->stamp.low, checksum(line), line->output_size,
                     line->output_modified_ns, (int)line->outcome);
    pc_buffer_bytes(out, line->report);
    pc_buffer_char(out, '\n');
}

/** Takes a space and a number off the end of `text`. */
static bool take_last_number(struct pc_bytes *text, unsigned base, uint64_t *out) {
    size_t start = text->size;
    while (start && text->data[start - 1] != ' ')
        start--;
    if (!start || !pc_text_number(pc_bytes_after(*text, start), base, out))
        return false;
    text->size = start - 1;
    return true;
}

static bool parse_stamped(struct pc_bytes key, struct pc_bytes value, struct pc_cli_journal_line *out) {
    uint64_t sum = 0;
    out->outcome = pc_bytes_starts(value, "0") ? PC_OUTCOME_OK : PC_OUTCOME_DAMAGED;
    out->report = pc_bytes_after(value, 1);
    return take_last_number(&key, 16, &sum) && key.size == (size_t)2 * HALF_STAMP_DIGITS &&
           pc_text_number(pc_bytes_first(key, HALF_STAMP_DIGITS), 16, &out->stamp.high) &&
           pc_text_number(pc_bytes_after(key, HALF_STAMP_DIGITS), 16, &out->stamp.low) &&
           pc_bytes_starts(out->report, "{\"") && pc_bytes_ends(out->report, "}") && sum == checksum(out);
}

bool pc_cli_journal_line_parse(struct pc_bytes text, struct pc_cli_journal_line *out) {
    *out = (struct pc_cli_journal_line){.has_stamp = false};
    struct pc_bytes key = pc_text_split(&text, '\t');
    if (!text.size || !take_last_number(&key, 10, &out->output_modified_ns) ||
        !take_last_number(&key, 10, &out->output_size))
        return false;
    out->has_stamp = parse_stamped(key, text, out);
    return out->has_stamp || pc_bytes_starts(key, "\"");
}
