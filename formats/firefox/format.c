#include "formats/firefox/firefox.h"
#include "formats/json_profile/probe.h"

static enum pc_match probe(struct pc_bytes head) {
    static const struct pc_json_sign signs[] = {
        {.outer = "meta", .inner = "preprocessedProfileVersion", .match = PC_MATCH_CERTAIN},
        {.outer = "meta", .inner = "stackwalk", .match = PC_MATCH_CERTAIN},
        {.outer = "libs", .inner = "breakpadId", .match = PC_MATCH_CERTAIN},
        {.outer = "threads", .inner = "stackTable", .match = PC_MATCH_CERTAIN},
        {.outer = "threads", .inner = "frameTable", .match = PC_MATCH_CERTAIN},
        {.outer = "processes", .inner = "stackTable", .match = PC_MATCH_CERTAIN},
        {.outer = "processes", .inner = "stackwalk", .match = PC_MATCH_CERTAIN},
        {.outer = "shared", .inner = "stringArray", .match = PC_MATCH_CERTAIN},
        {.outer = "shared", .inner = "stackTable", .match = PC_MATCH_CERTAIN},
        {.outer = "shared", .inner = "frameTable", .match = PC_MATCH_CERTAIN},
        {.outer = "threads", .inner = "samples", .match = PC_MATCH_POSSIBLE},
        {.outer = "threads", .inner = "markers", .match = PC_MATCH_POSSIBLE},
        {.outer = "counters", .inner = "samples", .match = PC_MATCH_POSSIBLE},
    };
    return pc_json_probe(head, signs, PC_COUNT(signs));
}

const struct pc_format pc_format_firefox = {
    .info = {.name = "firefox",
             .summary = "the Firefox Profiler's JSON, for profiler.firefox.com; also samply's",
             .extensions = (const char *const[]){".firefox.json", ".json", NULL},
             .readable = true,
             .writable = true},
    .probe = probe,
    .read = pc_firefox_read,
    .write = pc_firefox_write,
    .needs.single_samples = true,
    .needs.tracepoint_fields = true,
};
