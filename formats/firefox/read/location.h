// Takes apart the string that stands for a frame in Gecko's form, as the viewer does
// (extractFuncsAndResourcesFromFrameLocations in its process-profile.ts):
//
//     memcpy (in libc.so) + 12           native code that has a name
//     render (https://a.org/a.js:7:2)    a function of a script
//     https://a.org/a.js:7               the top level of a script
//
// Names and URLs may hold brackets and colons themselves, so the string is read from its end.
#pragma once

#include "core/base/bytes.h"

enum pc_location_kind { PC_LOCATION_LABEL, PC_LOCATION_NATIVE, PC_LOCATION_SCRIPT, PC_LOCATION_TOP_LEVEL };

struct pc_gecko_location {
    enum pc_location_kind kind;
    struct pc_bytes name;  // Empty for the top level.
    struct pc_bytes place; // The library or URL.
    uint32_t line, column; // Where a script's function starts; or 0.
};

struct pc_gecko_location pc_gecko_parse_location(struct pc_bytes text);
