#include "core/io/lines.h"

#include "core/base/text.h"
#include "core/io/container.h"

enum { HEAD_BYTES = 64 << 10 };

static bool holds(struct pc_bytes text, uint8_t byte) {
    return text.size > 0 && memchr(text.data, byte, text.size);
}

uint8_t pc_newline_of(struct pc_bytes text) {
    text = pc_bytes_first(text, HEAD_BYTES);
    return !holds(text, '\n') && holds(text, '\r') ? '\r' : '\n';
}

static inline struct pc_bytes tidy(struct pc_bytes line) {
    static const char mark[] = "\xef\xbb\xbf"; // Files that were joined have one where each began.
    while (line.size && (line.data[line.size - 1] == ' ' || line.data[line.size - 1] == '\t' ||
                         line.data[line.size - 1] == '\r'))
        line.size--;
    return pc_bytes_starts(line, mark) ? pc_bytes_after(line, sizeof mark - 1) : line;
}

struct pc_bytes pc_split_line(struct pc_bytes *text, uint8_t newline) {
    return tidy(pc_text_split(text, (char)newline));
}

void pc_line_reader_init(struct pc_line_reader *reader, struct pc_source *source) {
    *reader = (struct pc_line_reader){.source = source,
                                      .newline = pc_newline_of(pc_source_peek(source, HEAD_BYTES))};
}

bool pc_line_reader_open(struct pc_line_reader *reader, struct pc_context *ctx,
                         const struct pc_input *input) {
    *reader = (struct pc_line_reader){0};
    struct pc_source *source = pc_source_open_unwrapped(ctx, input, PC_UNVERIFIED_REFUSE);
    if (source)
        pc_line_reader_init(reader, source);
    return pc_ok(ctx);
}

void pc_line_reader_close(struct pc_line_reader *reader) {
    struct pc_source *source = reader->source;
    if (source)
        pc_source_verify_rest(source);
    if (source && source->wrapper_damage)
        pc_source_fail(source, PC_E_CORRUPT, source->offset, "%s", source->wrapper_damage);
    pc_source_close(source);
    reader->source = NULL;
}

bool pc_line_reader_next(struct pc_line_reader *reader, struct pc_bytes *out) {
    struct pc_source *source = reader->source;
    const uint8_t *end = NULL;
    size_t searched = 0;
    for (; !end && pc_source_peek(source, searched + 1).size > searched; searched = source->window.size)
        end = memchr(source->window.data + searched, reader->newline, source->window.size - searched);
    if (!pc_ok(source->ctx) || (!end && (searched == 0 || source->wrapper_damage)))
        return false;
    size_t size = end ? (size_t)(end - source->window.data) : searched;
    *out = tidy(pc_bytes_of(source->window.data, size));
    reader->number++;
    reader->offset = source->offset;
    reader->has_end = end != NULL;
    pc_source_advance(source, size + reader->has_end);
    return true;
}

size_t pc_line_reader_look_ahead(const struct pc_line_reader *reader, struct pc_line_ahead *out,
                                 size_t most) {
    struct pc_bytes rest = reader->source->window;
    size_t count = 0;
    for (const uint8_t *end;
         count < most && rest.size && (end = memchr(rest.data, reader->newline, rest.size)); count++) {
        const size_t size = (size_t)(end - rest.data);
        out[count] =
            (struct pc_line_ahead){.text = tidy(pc_bytes_of(rest.data, size)), .stored_bytes = size + 1};
        rest = pc_bytes_after(rest, size + 1);
    }
    return count;
}
