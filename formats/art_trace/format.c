// The registry's entry for the method traces of Android's runtimes, ART and Dalvik.
#include "formats/art_trace/reader.h"

const struct pc_format pc_format_art_trace = {
    .info = {.name = "art-trace",
             .summary = "Android's Java method traces, from Debug.startMethodTracing or Android Studio",
             .extensions = (const char *const[]){NULL},
             .readable = true},
    .probe = pc_art_probe,
    .read = pc_art_read,
};
