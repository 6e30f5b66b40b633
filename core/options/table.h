// The one table of options.
//
// `struct pc_options` is the only store. A row ties one of its fields to the names, the form of value and the
// help that the command has for it, and says what the option bears on. Setting by name, the checks before a
// job, --help, the manual page and the shells' completions all follow from the rows. So a new option is one
// field and one row.
#pragma once

#include "core/base/buffer.h"

/** The form of an option's value, and so the type of its field. */
enum pc_option_kind {
    PC_OPTION_FLAG,     // bool
    PC_OPTION_NEGATION, // bool, which the option clears.
    PC_OPTION_MODE,     // An enum, which the option sets to `least`.
    PC_OPTION_CHOICE,   // An enum, whose values from `least` on are the words of `info.value`.
    PC_OPTION_STRING,
    PC_OPTION_COUNT,   // uint32_t, from `least` on.
    PC_OPTION_THREADS, // unsigned; the value 0 stands for the number of cores.
    PC_OPTION_SIZE32,
    PC_OPTION_SIZE64,
    PC_OPTION_SHARE,     // double, in percent. The value 0 is stored as -1, since 0 means the default.
    PC_OPTION_THRESHOLD, // `fail_above` and `has_fail_above`.
    PC_OPTION_TIME,      // `time_start_ns` and `time_end_ns`.
    /* Lists, to which each use adds. */
    PC_OPTION_STRINGS,
    PC_OPTION_COMMA_STRINGS,
    PC_OPTION_COMMA_NAMES, // Each name becomes a pattern that matches it alone.
    PC_OPTION_IDS,         // struct pc_ranges
};

/** The part of a job that an option acts in. `dump` only reads; `info` also names and filters. */
enum pc_option_stage {
    PC_STAGE_READ,      // Taking the input apart, and the limits on that.
    PC_STAGE_NAME,      // Unwinding, and finding names.
    PC_STAGE_TRANSFORM, // Changing or leaving out samples and frames.
    PC_STAGE_WRITE,
};

struct pc_option {
    struct pc_option_info info;
    enum pc_option_kind kind;
    enum pc_option_stage stage;
    size_t field; // Its offset in pc_options.
    uint32_t least;
    bool names_paths;     // Its strings are files or folders that a job opens.
    bool ends_plain_copy; // With it, a recording is translated even into its own dialect.
};

/** Ends in a row whose `info.names` is NULL. */
extern const struct pc_option pc_option_table[];

/** The row that has this name, with or without its dashes and with `_` for `-`; or NULL. */
const struct pc_option *pc_option_named(const char *name);

static inline const void *pc_option_field(const struct pc_option *option, const struct pc_options *options) {
    return (const char *)options + option->field;
}

/** Whether the option's field has been changed from zero in the way that this row changes it. */
bool pc_option_is_set(const struct pc_option *option, const struct pc_options *options);

/** Whether the options leave a recording's samples and names as they are, so that its records can be copied.
 */
bool pc_options_allow_plain_copy(const struct pc_options *options);

/** Appends bytes that are equal for two sets of options just if readers and transforms get the same of both.
 */
void pc_options_describe_reading(const struct pc_options *options, struct pc_buffer *out);
