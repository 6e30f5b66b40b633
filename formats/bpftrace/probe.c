// Tells bpftrace's output from other text: most of its lines belong to the entries of maps.
#include "formats/bpftrace/bpftrace.h"

#include "formats/bpftrace/syntax.h"
#include "formats/text/probe.h"

enum pc_match pc_bpftrace_probe(struct pc_bytes head) {
    size_t fitting = 0;
    size_t frames = 0; // Of the entry that is open.
    bool open = false, any_entry = false;
    struct pc_probe_lines lines;
    pc_probe_lines_init(&lines, head);
    for (struct pc_bytes line; pc_probe_lines_next(&lines, &line);) {
        struct pc_bpftrace_keys keys;
        if (pc_bpftrace_parse_keys(line, &keys) && (open || keys.begins_entry)) {
            any_entry |= keys.ends_entry;
            fitting += 1 + (keys.begins_entry ? 0 : frames);
            frames = 0;
            open = !keys.ends_entry;
        } else if (open) {
            frames++;
        } else { // The rows of a histogram begin with "[" or "(", and end in a bar.
            fitting += pc_bpftrace_is_banner(line) || (any_entry && pc_bytes_ends(line, "|"));
        }
    }
    if (!any_entry || !pc_probe_lines_mostly(&lines, fitting))
        return PC_MATCH_NO;
    // The first stack may come later. If there is none, the reader says so.
    return PC_MATCH_LIKELY;
}
