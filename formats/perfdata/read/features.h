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

/* ---- Features that are lists ----
 *
 * The real tools refuse a broken feature, so a plain copy gets just the entries that were read from it. */

/** Appends bytes of the feature to what a copy would keep of it, and returns where they begin there. */
size_t pc_perfdata_keep(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature,
                        struct pc_bytes bytes);
/** Corrects a little-endian count of 32 bits that was kept at that place. */
void pc_perfdata_recount(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature,
                         size_t place, uint32_t count);
