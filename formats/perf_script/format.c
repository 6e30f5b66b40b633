#include "formats/perf_script/perf_script.h"

const struct pc_format pc_format_perf_script = {
    .info = {.name = "perf-script",
             .summary = "the text of `perf script` and simpleperf's report_sample.py",
             .extensions = (const char *const[]){".perf-script", ".perf", ".txt", NULL},
             .readable = true,
             .writable = true,
             .for_terminal = true},
    .probe = pc_perf_script_probe,
    .read = pc_perf_script_read,
    .write = pc_perf_script_write,
    .needs = {.single_samples = true, .exact_addresses = true},
};
