#include "core/job/conditions.h"

#include "core/base/text.h"
#include "core/model/columns.h"

static const char *trimmed(struct pc_arena *arena, struct pc_bytes text) {
    text = pc_text_trim(text);
    return pc_arena_text(arena, text.data, text.size);
}

static void check_column(struct pc_arena *arena, const char *column,
                         const struct pc_metadata_file *supplied) {
    if (pc_is_standard_column(column) || pc_bytes_starts(pc_bytes_str(column), PC_META_PREFIX) ||
        (supplied && pc_metadata_file_has_column(supplied, column)))
        return;
    struct pc_buffer names = {.arena = arena};
    pc_list_standard_columns(&names);
    pc_fail(arena->ctx, PC_E_USAGE,
            "--where: there is no column '%.100s'; there are %s, those of --metadata, and " PC_META_PREFIX
            "KEY",
            column, pc_buffer_cstr(&names));
}

void pc_conditions_parse(pc_condition_vec *out, struct pc_arena *arena, const char *const *texts,
                         const struct pc_metadata_file *supplied) {
    for (; texts && *texts; texts++) {
        struct pc_bytes value = pc_bytes_str(*texts), column = pc_text_split(&value, '=');
        if (!strchr(*texts, '=') || strcspn(*texts, "<>~") < column.size)
            pc_fail(arena->ctx, PC_E_USAGE, "--where takes COLUMN=VALUE or COLUMN!=VALUE, not '%s'", *texts);
        const bool is_negated = pc_bytes_ends(column, "!");
        const struct pc_condition condition = {
            .column = trimmed(arena, pc_bytes_first(column, column.size - is_negated)),
            .value = trimmed(arena, pc_bytes_after(value, pc_bytes_starts(value, "="))),
            .is_negated = is_negated};
        check_column(arena, condition.column, supplied);
        PC_VEC_PUSH(arena, out, condition);
    }
}

static bool passes(const pc_condition_vec *conditions, const char *column, const char *value) {
    bool has_choices = false, is_chosen = false;
    for (size_t i = 0; i < conditions->count; i++) {
        const struct pc_condition *condition = &conditions->at[i];
        if (strcmp(condition->column, column) != 0)
            continue;
        const bool is_equal = pc_bytes_is(pc_text_trim(pc_bytes_str(value)), condition->value);
        if (condition->is_negated && is_equal)
            return false;
        has_choices |= !condition->is_negated;
        is_chosen |= is_equal;
    }
    return is_chosen || !has_choices;
}

/** Whether reading can change a column that has a value. */
static bool follows_from_samples(const char *column) {
    static const char *const names[] = {"status",   "samples_read", "samples_lost",
                                        "salvaged", "start_ns",     "duration_ns"};
    for (size_t i = 0; i < PC_COUNT(names); i++)
        if (strcmp(column, names[i]) == 0)
            return true;
    return false;
}

const char *pc_condition_value(struct pc_arena *arena, const struct pc_input_info *recording,
                               const char *column, bool is_read) {
    return is_read || !follows_from_samples(column) ? pc_recording_column(arena, recording, column) : NULL;
}

enum pc_verdict pc_conditions_judge(const pc_condition_vec *conditions, struct pc_arena *arena,
                                    const struct pc_input_info *recording, bool is_read) {
    enum pc_verdict verdict = PC_VERDICT_YES;
    for (size_t i = 0; i < conditions->count; i++) {
        const char *column = conditions->at[i].column,
                   *value = pc_condition_value(arena, recording, column, is_read);
        if (!is_read && !value)
            verdict = PC_VERDICT_OPEN;
        else if (!passes(conditions, column, value))
            return PC_VERDICT_NO;
    }
    return verdict;
}
