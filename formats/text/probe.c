#include "formats/text/probe.h"

enum { MOST_LINES = 1000 };

void pc_probe_lines_init(struct pc_probe_lines *lines, struct pc_bytes head) {
    *lines = (struct pc_probe_lines){
        .rest = head, .newline = pc_newline_of(head), .is_whole = head.size < PC_PROBE_BYTES};
}

/** A hole in text is one run of NULs. Binary data has them all over. */
static size_t runs_of_nuls(struct pc_bytes line) {
    size_t runs = 0;
    for (size_t i = pc_bytes_until_nul(line).size; i < line.size; i++)
        runs += line.data[i] == 0 && (i == 0 || line.data[i - 1] != 0);
    return runs;
}

bool pc_probe_lines_next(struct pc_probe_lines *lines, struct pc_bytes *out) {
    while (lines->rest.size > 0 && lines->count < MOST_LINES && !lines->is_binary) {
        *out = pc_split_line(&lines->rest, lines->newline);
        size_t holes = runs_of_nuls(*out);
        lines->is_binary = holes > 1;
        if (out->size > 0 && holes == 0 && !pc_line_is_comment(*out) &&
            (lines->rest.size > 0 || lines->is_whole)) {
            lines->count++;
            return true;
        }
    }
    return false;
}
