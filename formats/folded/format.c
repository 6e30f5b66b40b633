#include "formats/folded/folded.h"

const struct pc_format pc_format_folded = {
    .info = {.name = "folded",
             .summary = "folded stacks, for flamegraph.pl and its kin",
             .extensions = (const char *const[]){".folded", ".collapsed", ".txt", NULL},
             .readable = true,
             .writable = true,
             .for_terminal = true},
    .probe = pc_folded_probe,
    .read = pc_folded_read,
    .write = pc_folded_write,
    .needs.one_event = true,
};
