// Parses single lines of bpftrace's output. Results point into the line.
#pragma once

#include "core/base/bytes.h"

/** A line that is part of an entry, but no frame: "@name[keys", ", keys", "keys]: value", or all in one. */
struct pc_bpftrace_keys {
    bool begins_entry;
    struct pc_bytes map;  // Without the "@". Only where an entry begins.
    struct pc_bytes keys; // Those that are no stacks, with commas between them.
    bool ends_entry;
    struct pc_bytes value; // Empty for a histogram, whose rows follow.
};

struct pc_bpftrace_frame {
    struct pc_bytes name;   // Without its offset. It is the address, in hexadecimal, if there is no symbol.
    struct pc_bytes module; // Empty, as `address` is 0, unless it was asked for with `ustack(perf)`.
    uint64_t address;
};

bool pc_bpftrace_parse_keys(struct pc_bytes line, struct pc_bpftrace_keys *out);
struct pc_bpftrace_frame pc_bpftrace_parse_frame(struct pc_bytes line);
/** A number, or the total of stats(). */
bool pc_bpftrace_parse_value(struct pc_bytes value, int64_t *out, bool *too_large);
/** Whether this is one of the lines that bpftrace and the terminal print around any output. */
bool pc_bpftrace_is_banner(struct pc_bytes line);
