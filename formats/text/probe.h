// The first lines of an input, for the probes that guess whether it is a profile in text.
//
// Text formats have no magic, and a line here and there in any log, program or manual looks like a sample. So
// a probe counts: it accepts a text only if most of the lines that it is shown fit its format.
#pragma once

#include "formats/text/lines.h"

struct pc_probe_lines {
    struct pc_bytes rest;
    uint8_t newline;
    bool is_whole; // The input ends where `rest` does.
    size_t count;  // Of the lines that were handed out.
    bool is_binary;
};

void pc_probe_lines_init(struct pc_probe_lines *lines, struct pc_bytes head);
/** Leaves out empty lines, comments, holes, and a line that goes on beyond what a probe sees. False after a
 *  thousand lines, or once the input has turned out to be binary. */
bool pc_probe_lines_next(struct pc_probe_lines *lines, struct pc_bytes *out);

/** Whether `fitting` is at least half of the lines that were handed out. */
static inline bool pc_probe_lines_mostly(const struct pc_probe_lines *lines, size_t fitting) {
    return !lines->is_binary && fitting > 0 && 2 * fitting >= lines->count;
}
