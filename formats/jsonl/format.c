#include "formats/jsonl/jsonl.h"

const struct pc_format pc_format_jsonl = {
    .info = {.name = "jsonl",
             .summary = "tables for a warehouse, one JSON row a line",
             .extensions = (const char *const[]){".jsonl", NULL},
             .writable = true},
    .write = pc_jsonl_write,
    .needs.single_samples_on_request = true,
    .needs.digests = true,
};
