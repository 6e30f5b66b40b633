// Writes the features that describe the machine, the command and the binaries, as far as the dialects share
// them.
#pragma once

#include "formats/perfdata/write/translation.h"

#define PC_META_BIT(key) (1U << (key))

/** A length, then the text with its NUL and the dialect's padding. */
void pc_write_string(const struct pc_perfdata_writer *writer, struct pc_buffer *out, struct pc_bytes text);
/** Writes nothing for NULL. */
void pc_write_string_feature(struct pc_perfdata_writer *writer, enum pc_feature feature, const char *text);
/** CMDLINE as a list. */
void pc_write_command_words(struct pc_perfdata_writer *writer);
/** HOSTNAME, ARCH, NRCPUS, CPUDESC and TOTAL_MEM. */
void pc_write_machine(struct pc_perfdata_writer *writer);
/** Reports the metadata that are neither among those nor in the set `also_held`, and any user's own. */
void pc_write_note_other_metadata(const struct pc_perfdata_writer *writer, unsigned also_held);
/** When the last sample was taken, in seconds since 1970; 0 if unknown. */
uint64_t pc_write_wall_end_s(const struct pc_perfdata_writer *writer);

struct pc_build_id {
    uint8_t bytes[PC_BUILD_ID_BYTES];
    uint8_t size; // 0 if there is none.
};

struct pc_build_id pc_written_build_id(const struct pc_perfdata_writer *writer,
                                       const struct pc_placed_file *file);
/** BUILD_ID. With `with_sizes`, a short id says so; else it is filled up with zeros. */
void pc_write_build_ids(struct pc_perfdata_writer *writer, bool with_sizes);
