#include "formats/pprof_text/pprof_text.h"

const struct pc_format pc_format_pprof_text = {
    .info = {.name = "pprof-text",
             .summary = "pprof's older goroutine, thread, heap and contention profiles",
             .extensions = (const char *const[]){NULL},
             .readable = true},
    .probe = pc_pprof_text_probe,
    .read = pc_pprof_text_read,
};
