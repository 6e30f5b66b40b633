// Writes the features that describe the machine, the command and the binaries, as far as the dialects share
// them.
#pragma once

#include "formats/perfdata/write/translation.h"

/** A length, then the text with its NUL and the dialect's padding. */
void pc_write_string(const struct pc_perfdata_writer *writer, struct pc_buffer *out, struct pc_bytes text);
/** Writes nothing for NULL. */
void pc_write_string_feature(struct pc_perfdata_writer *writer, enum pc_feature feature, const char *text);
/** CMDLINE as a list. */
void pc_write_command_words(struct pc_perfdata_writer *writer);
/** HOSTNAME, ARCH, NRCPUS, CPUDESC and TOTAL_MEM. */
void pc_write_machine(struct pc_perfdata_writer *writer);
/** VERSION, which also carries the metadata that perf and hiperf have no feature for. */
void pc_write_version(struct pc_perfdata_writer *writer);
/** When the last sample was taken, in seconds since 1970; 0 if unknown. */
uint64_t pc_write_wall_end_s(const struct pc_perfdata_writer *writer);

/** From hex digits. It has size 0 for any other text. */
struct pc_build_id pc_build_id_of(struct pc_bytes hex);
/** Appends an entry of the feature BUILD_ID. */
void pc_write_build_id_entry(const struct pc_perfile *file, struct pc_buffer *out, struct pc_build_id id,
                             const char *path, bool in_kernel);
/** The entries for all the files that have a build id. */
struct pc_buffer pc_write_build_ids(struct pc_perfdata_writer *writer);
