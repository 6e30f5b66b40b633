// The lines of a profile in text, and what can go wrong with them.
//
// Text has no checksums, but three faults do show, and every reader of text treats them alike:
//
//  - A line that fits no rule, such as a warning captured with `2>&1`, is skipped. That gives a warning, and
//    fails --strict.
//  - NULs are a hole, which a crash or a failed download leaves. It may have swallowed any number of line
//    ends, so the reader gives up the sample around it. That is damage.
//  - A last line without its end is ordinary, unless the reader sees that it stops in the middle. Then the
//    text was cut, which is damage too.
#pragma once

#include "core/io/lines.h"
#include "core/model/format.h"

struct pc_lines {
    struct pc_job *job;
    struct pc_line_reader reader;
    uint64_t skipped, first_skipped;
    bool damaged;
};

void pc_lines_init(struct pc_lines *lines, struct pc_job *job, struct pc_source *source);

/** Whether the last line holds NULs, and so means nothing. If it does, that is noted as damage. */
bool pc_lines_is_hole(struct pc_lines *lines, struct pc_bytes line);

/** Notes that the line with this number fits no rule. */
void pc_lines_skip_earlier(struct pc_lines *lines, uint64_t number);

static inline void pc_lines_skip(struct pc_lines *lines) {
    pc_lines_skip_earlier(lines, lines->reader.number);
}

/** Notes damage at the last line. */
void pc_lines_damage(struct pc_lines *lines, const char *what);
/** Tells of the lines that were skipped. If sound text had no sample, fails and says what was `expected`. */
void pc_lines_finish(struct pc_lines *lines, bool any_sample, const char *expected);

static inline bool pc_is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

static inline bool pc_is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

/** "#" alone, or "#" and a space. "#2 queue" is no comment, but a thread's name. */
static inline bool pc_line_is_comment(struct pc_bytes line) {
    return line.size > 0 && line.data[0] == '#' && (line.size == 1 || line.data[1] == ' ');
}

/** Takes the first run of bytes between blanks off `text`. It is empty if there is none. */
struct pc_bytes pc_take_word(struct pc_bytes *text);
/** The index of the last `needle`, or SIZE_MAX. */
size_t pc_find_last(struct pc_bytes text, const char *needle);
/** Whether all of `text` is "0x" and a hexadecimal number. */
bool pc_parse_address(struct pc_bytes text, uint64_t *out);
