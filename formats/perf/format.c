#include "formats/perf/reader.h"
#include "formats/perf/writer.h"
#include "formats/perf/writer_copy.h"
#include "formats/perfdata/dump/describe.h"

static enum pc_match probe(struct pc_bytes head) {
    return pc_dialect_probe(head, PC_DIALECT_PERF);
}

static void walk(struct pc_job *job, struct pc_source *source, pc_item_visitor *visit, void *user) {
    pc_perfdata_walk(pc_perf_open_reader(job, source), NULL, visit, user);
}

const struct pc_format pc_format_perf = {
    .info = {.name = "perf",
             .summary = "Linux perf's perf.data: file, pipe or directory",
             .extensions = (const char *const[]){".data", NULL},
             .readable = true,
             .writable = true},
    .probe = probe,
    .open_reader = pc_perf_open_reader,
    .open_writer = pc_perf_open_writer,
    .walk = walk,
    .copy = pc_perf_copy,
    .names_in_folder = true,
};
