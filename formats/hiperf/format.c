// The registry's entry for hiperf's perf.data, which joins its reader, its writer, `dump` and the plain copy.
#include "formats/hiperf/reader.h"
#include "formats/hiperf/verbatim.h"
#include "formats/hiperf/writer.h"
#include "formats/perfdata/header.h"

static enum pc_match probe(struct pc_bytes head) {
    return pc_dialect_probe(head, PC_DIALECT_HIPERF);
}

const struct pc_format pc_format_hiperf = {
    .info = {.name = "hiperf",
             .summary = "OpenHarmony hiperf's perf.data",
             .extensions = (const char *const[]){".data", NULL},
             .readable = true,
             .writable = true},
    .probe = probe,
    .open_reader = pc_hiperf_open_reader,
    .open_writer = pc_hiperf_open_writer,
    .walk = pc_hiperf_walk,
    .copy = pc_hiperf_copy,
};
