#include "formats/text/lines.h"

#include "core/base/text.h"

#include <inttypes.h>

void pc_lines_init(struct pc_lines *lines, struct pc_job *job, struct pc_source *source) {
    *lines = (struct pc_lines){.job = job};
    pc_line_reader_init(&lines->reader, source);
}

bool pc_lines_is_hole(struct pc_lines *lines, struct pc_bytes line) {
    if (pc_bytes_until_nul(line).size == line.size)
        return false;
    pc_lines_damage(lines, "the text has NULs in place of some lines; left out the samples there");
    return true;
}

void pc_lines_skip_earlier(struct pc_lines *lines, uint64_t number) {
    if (lines->skipped++ == 0 || number < lines->first_skipped)
        lines->first_skipped = number;
}

void pc_lines_damage(struct pc_lines *lines, const char *what) {
    lines->damaged = true;
    pc_report_damage(lines->job->report, lines->job->ctx, lines->reader.offset, "%s", what);
}

void pc_lines_finish(struct pc_lines *lines, bool any_sample, const char *expected) {
    struct pc_job *job = lines->job;
    const struct pc_source *source = lines->reader.source;
    if (!any_sample && !lines->damaged && !source->wrapper_damage)
        pc_fail_at(job->ctx, PC_E_FORMAT, PC_NO_OFFSET, "the text holds no sample: %s", expected);
    if (lines->skipped == 0 || !pc_ok(job->ctx))
        return;
    char what[128];
    pc_message_printf(what, sizeof what,
                      "skipped %" PRIu64 " line%s that no sample accounts for, from line %" PRIu64 " on",
                      lines->skipped, lines->skipped == 1 ? "" : "s", lines->first_skipped);
    if (job->report->strict)
        pc_fail_at(job->ctx, PC_E_STRICT, PC_NO_OFFSET, "%s (refused by --strict)", what);
    else
        pc_report_note(job->report, PC_NOTE_WARNING, "skipped-lines", 0, "%s: %s", source->name, what);
}

struct pc_bytes pc_take_word(struct pc_bytes *text) {
    size_t start = 0;
    while (start < text->size && pc_is_blank(text->data[start]))
        start++;
    size_t end = start;
    while (end < text->size && !pc_is_blank(text->data[end]))
        end++;
    struct pc_bytes word = pc_bytes_after(pc_bytes_first(*text, end), start);
    *text = pc_bytes_after(*text, end);
    return word;
}

size_t pc_find_last(struct pc_bytes text, const char *needle) {
    for (size_t at = text.size; at-- > 0;)
        if (text.data[at] == (uint8_t)needle[0] && pc_bytes_starts(pc_bytes_after(text, at), needle))
            return at;
    return SIZE_MAX;
}

bool pc_parse_address(struct pc_bytes text, uint64_t *out) {
    return pc_bytes_starts(text, "0x") && pc_text_number(pc_bytes_after(text, 2), 16, out);
}
