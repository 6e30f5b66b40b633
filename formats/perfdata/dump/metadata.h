// Describes attrs, and the features that all dialects share, for `dump`.
#pragma once

#include "formats/perfdata/dump/describer.h"

void pc_describe_attr(struct pc_describer *describer, const struct pc_wire_attr *attr);
void pc_describe_feature(struct pc_describer *describer, const struct pc_feature_section *feature);
