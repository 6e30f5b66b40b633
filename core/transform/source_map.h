// The sourceMaps.map of an ArkTS build, which leads from a place in the compiled code to the source.
//
// It is one JSON object that has a source map (version 3) for each compiled file:
//
//     {"entry|entry|1.0.0|src/main/ets/a/b.ts": {"sources": ["entry/src/main/ets/pages/Index.ets"],
//                                                "mappings": "AAAA,SAAS;AACT"}}
//
// The key is what a frame gives as its file (genKey in generate_sourcemap.ts of OpenHarmony's
// developtools_ace_ets2bundle). A profile touches few of the files, so `mappings` is kept as text, and
// decoded when it is first needed.
#pragma once

#include "core/base/strings.h"
#include "core/io/source.h"

struct pc_source_maps {
    struct pc_arena *arena;
    struct pc_strings keys;
    PC_VEC(struct pc_source_map) maps; // By id in `keys`.
    PC_VEC(struct pc_bytes) sources;
    PC_VEC(struct pc_map_segment) segments;
};

/** Lines and columns count from 1, and are 0 if unknown. */
struct pc_script_place {
    struct pc_bytes file;
    uint32_t line, column;
};

void pc_source_maps_init(struct pc_source_maps *maps, struct pc_arena *arena);
/** A later file wins. One that is no sourceMaps.map fails the context. */
void pc_source_maps_add(struct pc_source_maps *maps, const struct pc_input *input);

/** Replaces the place with the original one, whose line is 0 if the map does not tell. False if there is no
 * map of that file. */
bool pc_source_maps_translate(struct pc_source_maps *maps, struct pc_script_place *place);
