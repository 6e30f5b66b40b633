// The registry's entry for simpleperf's perf.data, which joins its reader, its writer, `dump` and the plain
// copy.
#include "formats/perfdata/header.h"
#include "formats/simpleperf/reader.h"
#include "formats/simpleperf/verbatim.h"
#include "formats/simpleperf/writer.h"

static enum pc_match probe(struct pc_bytes head) {
    return pc_dialect_probe(head, PC_DIALECT_SIMPLEPERF);
}

const struct pc_format pc_format_simpleperf = {
    .info = {.name = "simpleperf",
             .summary = "Android simpleperf's perf.data",
             .extensions = (const char *const[]){".data", NULL},
             .readable = true,
             .writable = true},
    .probe = probe,
    .open_reader = pc_simpleperf_open_reader,
    .open_writer = pc_simpleperf_open_writer,
    .walk = pc_simpleperf_walk,
    .copy = pc_simpleperf_copy,
};
