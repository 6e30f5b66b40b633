// What the readers of profiles in text share: they count the lines that they skip, and are detected alike.
#pragma once

#include "core/io/lines.h"
#include "core/model/format.h"

struct pc_lines {
    struct pc_job *job;
    struct pc_line_reader reader;
    uint64_t skipped, first_skipped;
};

void pc_lines_init(struct pc_lines *lines, struct pc_job *job, struct pc_source *source);
/** Notes that the last line fits no rule. */
void pc_lines_skip(struct pc_lines *lines);
/** Warns of the lines that were skipped; or, without any sample, fails and says what was `expected`. */
void pc_lines_finish(struct pc_lines *lines, bool any_sample, const char *expected);

/** What a line, and the one after it, say of the format. */
typedef enum pc_match pc_line_judge(struct pc_bytes line, struct pc_bytes next);
/** The best verdict on the first lines that are neither empty nor comments. */
enum pc_match pc_lines_probe(struct pc_bytes head, pc_line_judge *judge);

static inline bool pc_is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

/** "#2 queue" is none, but a thread's name. */
static inline bool pc_line_is_comment(struct pc_bytes line) {
    return line.size > 0 && line.data[0] == '#' && (line.size == 1 || line.data[1] == ' ');
}

/** Appends a name as valid UTF-8, with a space for each control character, and then `replacement` for
 *  each of the `unfit` bytes. */
void pc_line_add_name(struct pc_buffer *out, struct pc_bytes name, const char *unfit, char replacement);
