#include "formats/bpftrace/bpftrace.h"

const struct pc_format pc_format_bpftrace = {
    .info = {.name = "bpftrace",
             .summary = "the maps of stacks that bpftrace prints",
             .extensions = (const char *const[]){NULL},
             .readable = true},
    .probe = pc_bpftrace_probe,
    .read = pc_bpftrace_read,
};
