#include "formats/cpuprofile/reader.h"
#include "formats/json_profile/probe.h"

static enum pc_match probe(struct pc_bytes head) {
    // A .heapprofile has "head" with a "callFrame" too, but no "hitCount".
    static const struct pc_json_sign signs[] = {
        {.outer = "nodes", .inner = "callFrame", .match = PC_MATCH_CERTAIN},
        {.outer = "timeDeltas", .match = PC_MATCH_CERTAIN},
        {.outer = "head", .inner = "hitCount", .match = PC_MATCH_CERTAIN},
        {.outer = "profile", .inner = "hitCount", .match = PC_MATCH_CERTAIN},
        {.outer = "profile", .inner = "timeDeltas", .match = PC_MATCH_CERTAIN},
        {.outer = "samples", .match = PC_MATCH_POSSIBLE},
    };
    return pc_json_probe(head, signs, PC_COUNT(signs));
}

const struct pc_format pc_format_cpuprofile = {
    .info = {.name = "cpuprofile",
             .summary = "the .cpuprofile of V8 (Chrome, Node) and ArkTS (DevEco Studio)",
             .extensions = (const char *const[]){".cpuprofile", NULL},
             .readable = true},
    .probe = probe,
    .read = pc_cpuprofile_read,
};
