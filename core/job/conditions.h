// The conditions of --where, such as "app_version=42" and "device!=emulator".
//
// A recording has to pass those of every column. Several with `=` on one column are alternatives, as with the
// other filters. Values are compared as text, and a column that is unknown is empty.
#pragma once

#include "core/job/metadata_file.h"
#include "core/model/profile.h"

struct pc_condition {
    const char *column, *value;
    bool is_negated;
};

typedef PC_VEC(struct pc_condition) pc_condition_vec;

/** `texts` ends in NULL. Fails the context for a column that is neither a standard one, nor one of
 * `supplied`, which may be NULL, nor written as "meta.KEY". */
void pc_conditions_parse(pc_condition_vec *out, struct pc_arena *arena, const char *const *texts,
                         const struct pc_metadata_file *supplied);

enum pc_verdict { PC_VERDICT_NO, PC_VERDICT_YES, PC_VERDICT_OPEN };

/** NULL if it is unknown. Unless the recording `is_read` to its end, so is a column that reading can change.
 */
const char *pc_condition_value(struct pc_arena *arena, const struct pc_input_info *recording,
                               const char *column, bool is_read);
/** Unless the recording `is_read`, the verdict may be open. */
enum pc_verdict pc_conditions_judge(const pc_condition_vec *conditions, struct pc_arena *arena,
                                    const struct pc_input_info *recording, bool is_read);
