#include "formats/text/lines.h"

#include "core/base/text.h"
#include "formats/text/utf16.h"

#include <inttypes.h>

enum { CHUNK_BYTES = 64 << 10, PROBE_LINES = 1000, PROBE_UTF16_BYTES = 32 << 10 };

/** Takes any byte order mark off `text`. */
static enum pc_encoding take_mark(struct pc_bytes *text) {
    static const char *const marks[] = {[PC_ENCODING_BYTES] = "\xef\xbb\xbf",
                                        [PC_ENCODING_UTF16_LE] = "\xff\xfe",
                                        [PC_ENCODING_UTF16_BE] = "\xfe\xff"};
    for (size_t i = 0; i < PC_COUNT(marks); i++) {
        if (pc_bytes_starts(*text, marks[i])) {
            *text = pc_bytes_after(*text, strlen(marks[i]));
            return (enum pc_encoding)i;
        }
    }
    return PC_ENCODING_BYTES;
}

static bool holds(struct pc_bytes text, uint8_t byte) {
    return text.size > 0 && memchr(text.data, byte, text.size);
}

static uint8_t newline_of(struct pc_bytes head) {
    head.size = PC_MIN(head.size, (size_t)CHUNK_BYTES);
    return !holds(head, '\n') && holds(head, '\r') ? '\r' : '\n';
}

static struct pc_bytes without_end(const uint8_t *line, size_t size) {
    while (size > 0 && (pc_is_blank(line[size - 1]) || line[size - 1] == '\r'))
        size--;
    return pc_bytes_of(line, size);
}

void pc_lines_open(struct pc_lines *lines, struct pc_job *job, struct pc_source *source,
                   struct pc_arena *arena) {
    *lines = (struct pc_lines){.job = job, .source = source, .text = {.arena = arena}};
    struct pc_bytes head = pc_source_peek(source, CHUNK_BYTES);
    struct pc_bytes text = head;
    lines->encoding = take_mark(&text);
    lines->newline = newline_of(text);
    pc_source_advance(source, head.size - text.size);
}

/** Drops the text that was used, and appends more. False if there is no more. */
static bool refill(struct pc_lines *lines) {
    struct pc_buffer *text = &lines->text;
    if (lines->used > 0) {
        text->size -= lines->used;
        memmove(text->data, text->data + lines->used, text->size);
        lines->used = 0;
    }
    struct pc_bytes input = pc_source_peek(lines->source, PC_UTF16_LONGEST);
    input.size = PC_MIN(input.size, (size_t)CHUNK_BYTES);
    size_t taken = input.size;
    if (lines->encoding == PC_ENCODING_BYTES) {
        pc_buffer_bytes(text, input);
    } else {
        size_t room = 2 * input.size + PC_UTF16_LONGEST;
        uint8_t *to = pc_buffer_reserve(text, room);
        if (to)
            text->size += pc_utf16_decode(input, lines->encoding == PC_ENCODING_UTF16_BE, to, room, &taken);
    }
    pc_source_advance(lines->source, taken);
    return pc_poll(lines->job->ctx) && taken > 0;
}

static bool take_line(struct pc_lines *lines, size_t size, size_t end_size, struct pc_bytes *out) {
    *out = without_end(lines->text.data + lines->used, size);
    lines->used += size + end_size;
    lines->number++;
    return true;
}

bool pc_lines_next(struct pc_lines *lines, struct pc_bytes *out) {
    size_t searched = 0;
    do {
        size_t left = lines->text.size - lines->used;
        if (left > searched) {
            const uint8_t *start = lines->text.data + lines->used;
            const uint8_t *end = memchr(start + searched, lines->newline, left - searched);
            if (end)
                return take_line(lines, (size_t)(end - start), 1, out) && pc_ok(lines->job->ctx);
        }
        searched = left;
    } while (refill(lines));
    return searched > 0 && !lines->source->wrapper_damage && pc_ok(lines->job->ctx) &&
           take_line(lines, searched, 0, out);
}

void pc_lines_skip(struct pc_lines *lines) {
    if (lines->skipped++ == 0)
        lines->first_skipped = lines->number;
}

void pc_lines_finish(struct pc_lines *lines, bool any_sample, const char *expected) {
    struct pc_job *job = lines->job;
    if (!any_sample && !lines->source->wrapper_damage)
        pc_fail_at(job->ctx, PC_E_FORMAT, PC_NO_OFFSET, "the text holds no sample: %s", expected);
    else if (lines->skipped > 0)
        pc_report_note(job->report, PC_NOTE_WARNING, 0,
                       "%s: skipped %" PRIu64 " line%s that no sample accounts for, from line %" PRIu64 " on",
                       lines->source->name, lines->skipped, lines->skipped == 1 ? "" : "s",
                       lines->first_skipped);
}

static struct pc_bytes split_line(struct pc_bytes *text, uint8_t newline) {
    struct pc_bytes line = pc_text_split(text, (char)newline);
    return without_end(line.data, line.size);
}

enum pc_match pc_lines_probe(struct pc_bytes head, pc_line_judge *judge) {
    uint8_t decoded[PROBE_UTF16_BYTES];
    enum pc_encoding encoding = take_mark(&head);
    if (encoding != PC_ENCODING_BYTES) {
        size_t taken;
        size_t size =
            pc_utf16_decode(head, encoding == PC_ENCODING_UTF16_BE, decoded, sizeof decoded, &taken);
        head = pc_bytes_of(decoded, size);
    }
    uint8_t newline = newline_of(head);
    enum pc_match best = PC_MATCH_NO;
    struct pc_bytes next = split_line(&head, newline);
    for (size_t judged = 0; judged < PROBE_LINES && best < PC_MATCH_LIKELY && next.size + head.size > 0;) {
        struct pc_bytes line = next;
        next = split_line(&head, newline);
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
