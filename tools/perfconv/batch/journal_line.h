// One line of a batch's journal, which tells of one output:
//
//     STAMP CHECKSUM SIZE TIME <tab> OUTCOME REPORT
//
// STAMP (stamp.h) and CHECKSUM are in hex. SIZE and TIME are the output's, in bytes and in nanoseconds, and
// show that a file is one that we wrote. OUTCOME is a digit, and REPORT a JSON object. The checksum covers
// both, since a kill or a full disk can leave any part of a line, and the report goes into a row as it is.
//
// A line of perfconv 1.0.0 has other text in place of the first two fields. That release did not look at all
// that an output depends on, so its lines show which files we wrote, but let no input be skipped.
#pragma once

#include "core/base/buffer.h"
#include "stamp.h"

struct pc_cli_journal_line {
    uint64_t output_size, output_modified_ns;
    bool has_stamp; // Else the rest is not set.
    struct pc_cli_stamp stamp;
    enum pc_outcome outcome; // Never PC_OUTCOME_FAILED.
    struct pc_bytes report;
};

/** Appends the line with its end. */
void pc_cli_journal_line_write(const struct pc_cli_journal_line *line, struct pc_buffer *out);
/** `text` is without its line end, and is borrowed. False if it is no line of a journal. */
bool pc_cli_journal_line_parse(struct pc_bytes text, struct pc_cli_journal_line *out);
