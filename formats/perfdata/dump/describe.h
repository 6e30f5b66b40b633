// Goes through a file's attrs, features and records, and hands each to a visitor with its bytes and its
// description as a JSON object. `perfconv dump` prints those.
#pragma once

#include "formats/perfdata/dump/describer.h"

/** Describes a feature that only one dialect has. False for any other. */
typedef bool pc_feature_describer(struct pc_describer *describer, const struct pc_feature_section *feature);

/** The `walk` of a format, on its reader, which may be NULL and which this closes. */
void pc_perfdata_walk(struct pc_recording_reader *reader, pc_feature_describer *own_features,
                      pc_item_visitor *visit, void *user);
