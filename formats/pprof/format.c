#include "formats/pprof/difference.h"
#include "formats/pprof/reader.h"

const struct pc_format pc_format_pprof = {
    .info = {.name = "pprof",
             .summary = "pprof's protobuf, for pprof and continuous profilers",
             .extensions = (const char *const[]){".pb.gz", ".pprof", ".prof", ".profile", NULL},
             .readable = true,
             .writable = true},
    .probe = pc_pprof_probe,
    .read = pc_pprof_read,
    .write = pc_pprof_write,
    .write_difference = pc_pprof_write_matched_difference,
    .needs.pprof_fields = true,
};
