#include "formats/json_profile/probe.h"
#include "formats/speedscope/speedscope.h"

static enum pc_match probe(struct pc_bytes head) {
    static const struct pc_json_sign signs[] = {
        {.outer = "$schema", .inner = PC_SPEEDSCOPE_SCHEMA, .match = PC_MATCH_CERTAIN},
        {.outer = "shared", .inner = "frames", .match = PC_MATCH_CERTAIN},
        {.outer = "profiles", .inner = "startValue", .match = PC_MATCH_CERTAIN},
        {.outer = "profiles", .inner = "endValue", .match = PC_MATCH_CERTAIN},
        {.outer = "profiles", .match = PC_MATCH_POSSIBLE},
    };
    return pc_json_probe(head, signs, PC_COUNT(signs));
}

const struct pc_format pc_format_speedscope = {
    .info = {.name = "speedscope",
             .summary = "speedscope's JSON, for www.speedscope.app",
             .extensions = (const char *const[]){".speedscope.json", ".json", NULL},
             .readable = true,
             .writable = true},
    .probe = probe,
    .read = pc_speedscope_read,
    .write = pc_speedscope_write,
    .needs.single_samples = true,
};
