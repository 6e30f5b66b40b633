// Perfetto traces: read for their stack samples and heap profiles, and written for ui.perfetto.dev.
#include "formats/perfetto/read/reader.h"
#include "formats/perfetto/writer.h"

const struct pc_format pc_format_perfetto = {
    .info = {.name = "perfetto",
             .summary = "a Perfetto trace: stack samples and heap profiles",
             .extensions = (const char *const[]){".pftrace", ".perfetto-trace", NULL},
             .readable = true,
             .writable = true},
    .probe = pc_perfetto_probe,
    .is_companion = pc_perfetto_is_companion,
    .read = pc_perfetto_read,
    .write = pc_perfetto_write,
    .needs.single_samples = true,
};
