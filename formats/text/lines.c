#include "formats/text/lines.h"

#include "core/base/text.h"

#include <inttypes.h>

enum { PROBE_LINES = 1000 };

static bool holds(struct pc_bytes text, uint8_t byte) {
    return text.size > 0 && memchr(text.data, byte, text.size);
}

void pc_lines_init(struct pc_lines *lines, struct pc_job *job, struct pc_source *source) {
    *lines = (struct pc_lines){.job = job};
    pc_line_reader_init(&lines->reader, source);
}

void pc_lines_skip(struct pc_lines *lines) {
    if (lines->skipped++ == 0)
        lines->first_skipped = lines->reader.number;
}

void pc_lines_finish(struct pc_lines *lines, bool any_sample, const char *expected) {
    struct pc_job *job = lines->job;
    if (!any_sample && !lines->reader.source->wrapper_damage)
        pc_fail_at(job->ctx, PC_E_FORMAT, PC_NO_OFFSET, "the text holds no sample: %s", expected);
    else if (lines->skipped > 0)
        pc_report_note(job->report, PC_NOTE_WARNING, 0,
                       "%s: skipped %" PRIu64 " line%s that no sample accounts for, from line %" PRIu64 " on",
                       lines->reader.source->name, lines->skipped, lines->skipped == 1 ? "" : "s",
                       lines->first_skipped);
}

enum pc_match pc_lines_probe(struct pc_bytes head, pc_line_judge *judge) {
    uint8_t newline = pc_newline_of(head);
    enum pc_match best = PC_MATCH_NO;
    struct pc_bytes next = pc_split_line(&head, newline);
    for (size_t judged = 0; judged < PROBE_LINES && best < PC_MATCH_LIKELY && next.size + head.size > 0;) {
        struct pc_bytes line = next;
        next = pc_split_line(&head, newline);
        if (holds(line, 0))
            return PC_MATCH_NO; // Binary data.
        if (line.size > 0 && !pc_line_is_comment(line)) {
            enum pc_match verdict = judge(line, next);
            best = PC_MAX(best, verdict);
            judged++;
        }
    }
    return best;
}

void pc_line_add_name(struct pc_buffer *out, struct pc_bytes name, const char *unfit, char replacement) {
    size_t start = out->size;
    pc_text_utf8(out, name);
    for (size_t i = start; i < out->size; i++) {
        if (out->data[i] == 0xc2 && i + 1 < out->size &&
            out->data[i + 1] < 0xa0) // U+0080 to U+009F are controls too.
            out->data[i] = out->data[i + 1] = ' ';
        uint8_t byte = out->data[i] < ' ' || out->data[i] == 0x7f ? ' ' : out->data[i];
        for (const char *other = unfit; *other; other++)
            byte = byte == (uint8_t)*other ? (uint8_t)replacement : byte;
        out->data[i] = byte;
    }
}
