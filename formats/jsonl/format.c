#include "formats/jsonl/jsonl.h"

static bool wants_timeline(const struct pc_options *options) {
    return options->each_sample;
}

const struct pc_format pc_format_jsonl = {
    .info = {.name = "jsonl",
             .summary = "tables for a warehouse, one JSON row a line",
             .extensions = (const char *const[]){".jsonl", NULL},
             .writable = true},
    .write = pc_jsonl_write,
    .wants_timeline = wants_timeline,
    .wants_digest = true,
};
