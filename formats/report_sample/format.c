#include "formats/report_proto/framing.h"
#include "formats/report_sample/report_sample.h"

static enum pc_match probe(struct pc_bytes head) {
    return pc_report_proto_probe(head, PC_REPORT_SAMPLE_MAGIC);
}

const struct pc_format pc_format_report_sample = {
    .info = {.name = "report-sample",
             .summary = "the trace of `simpleperf report-sample --protobuf`, for Android Studio",
             .extensions = (const char *const[]){".trace", NULL},
             .readable = true,
             .writable = true},
    .probe = probe,
    .read = pc_report_sample_read,
    .write = pc_report_sample_write,
    .needs = {.single_samples = true, .recorded_waits = true}, // Android Studio weighs waits by itself.
};
