// The columns that describe a recording, such as its device and its app's version.
//
// They are those of jsonl's table `recordings`, and --where, --by and the report know them by the same names.
// Whatever else a recording or --metadata says is a pair in the column `meta`, and goes by "KEY" or
// "meta.KEY".
//
// An input is one recording, except for a merged pprof, which is the recordings that it was made of.
#pragma once

#include "core/io/json.h"
#include "core/model/profile.h"

#define PC_META_PREFIX "meta."

/** Whether every recording has this column, be it null. */
bool pc_is_standard_column(const char *name);
/** Appends their names, with commas between them. */
void pc_list_standard_columns(struct pc_buffer *out);
/** Whether it is a standard column, or one of the profile's recordings has it. */
bool pc_profile_has_column(const struct pc_profile *profile, const char *name);

/** The value as it would be typed: "42", "Pixel 9" or "true". NULL if it is unknown. It may be in `arena`. */
const char *pc_recording_column(struct pc_arena *arena, const struct pc_input_info *recording,
                                const char *name);
/** Adds the standard columns and `meta` to the open object. */
void pc_recording_columns_json(struct pc_json *json, const struct pc_input_info *recording);
/** The same, without those that a report has in its own form. */
void pc_recording_columns_for_report(struct pc_json *json, const struct pc_input_info *recording);

/** The recordings of a profile whose inputs have been read. All zero is an empty list. */
struct pc_recording_rows {
    PC_VEC(struct pc_input_info) list;
    struct pc_map number_by_id; // From the string of its id to its index plus 1.
};

void pc_recording_rows_init(struct pc_recording_rows *rows, struct pc_arena *arena,
                            const struct pc_profile *profile);
/** The recording that a thread is from; NULL if the profile no longer tells, as under `no_thread_labels`. */
const struct pc_input_info *pc_recording_of_thread(const struct pc_recording_rows *rows,
                                                   const struct pc_profile *profile, uint32_t thread);
