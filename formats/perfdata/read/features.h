// Reads the features that mean the same in all three dialects, such as build ids and the host's name.
//
// A feature is a section after the records that describes the whole recording. Each dialect goes through the
// file's features, reads its own, and hands the others to this module.
#pragma once

#include "formats/perfdata/read/reader.h"

/** Reads a feature that means the same in all dialects; passes over any other. */
void pc_perfdata_read_feature(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature);
void pc_perfdata_feature_is_broken(struct pc_perfdata_reader *reader,
                                   const struct pc_feature_section *feature);
