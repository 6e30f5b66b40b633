// Carries metadata through a dialect that has no feature for it, such as a phone's model or an app's version.
//
// perf and hiperf keep any text in the feature VERSION, and show it with the header. A translation was not
// made by their recorders, so it puts this there, with tabs between the parts:
//
//     perfconv    device=Google:Pixel 8:shiba    app=org.example.shop    app_version=41
#pragma once

#include "core/base/buffer.h"
#include "core/model/metadata.h"

/** Appends one pair to the text, which it begins if that is empty. Tabs and line ends become spaces. */
void pc_carry_metadata(struct pc_buffer *version, const char *key, const char *value);
/** If `version` is such a text, adds its pairs to the metadata and returns true. */
bool pc_read_carried_metadata(struct pc_arena *arena, struct pc_metadata *metadata, struct pc_bytes version);
