// What a table has a row for: the option --by.
//
// Rows of code (function, line, file and module) come from a stack's frames, so a sample is in several of
// them, and runs in one. The others (thread, process, and a column of the recording) come from its thread, so
// a sample is in exactly one.
//
// Rows hold across recordings: functions, modules and files are matched as core/model/identity.h says, and
// where there are several recordings, threads and processes go by name alone.
#pragma once

#include "core/model/columns.h"
#include "core/model/identity.h"

enum pc_group_by {
    PC_GROUP_BY_FUNCTION,
    PC_GROUP_BY_LINE,
    PC_GROUP_BY_FILE,
    PC_GROUP_BY_MODULE,
    PC_GROUP_BY_THREAD,
    PC_GROUP_BY_PROCESS,
    PC_GROUP_BY_COLUMN,
};

/** `by` is the option, which may be NULL. */
enum pc_group_by pc_group_by_of(const char *by);

static inline bool pc_groups_are_code(enum pc_group_by by) {
    return by <= PC_GROUP_BY_MODULE;
}

/** A field that does not apply or is unknown is 0, or for an id PC_NO_ID. */
struct pc_group {
    /** String, for programs: a function's name, "/src/a.c:12", "/src/a.c", "libc.so", or a thread's name.
     * Code without lines has a row for each function by line, and one for each module by file. */
    uint32_t name;
    uint32_t label;    // String, for people: the name, with whatever tells it from a namesake.
    uint32_t function; // Row of the identities. For a line, the first that was seen there.
    uint32_t module;
    uint32_t file, line;
    int32_t pid, tid;
    uint32_t process_name;    // String; of a thread.
    uint32_t recordings;      // By column; see pc_count_recordings().
    bool has_other_functions; // The line is also part of another, as that of a template is.
};

/** Adds strings to the profile. */
struct pc_grouping {
    enum pc_group_by by;
    PC_VEC(struct pc_group) rows;    // Row 0 is "none". By function, they have the numbers of the identities.
    struct pc_identities identities; // Only for rows of code.
    struct pc_grouping_state *state;
};

/** After collecting. `by` is as the option has it; a column that no recording has fails the context. For a
 *  comparison, `base_totals` says how many of the profile's totals are the base's; else it is NULL. */
void pc_grouping_init(struct pc_grouping *grouping, struct pc_job *job, struct pc_arena *arena,
                      const char *by, const size_t *base_totals);

/** For rows of code: one for the frame's real function, then one for each inlined call. May add rows. */
struct pc_frame_functions pc_groups_of_frame(struct pc_grouping *grouping, uint32_t frame);
/** For the other kinds. May add a row; 0 only after a failure. */
uint32_t pc_group_of_thread(struct pc_grouping *grouping, uint32_t thread);

/** By column: sets each row's `recordings` to how many have the value, and samples of the event. */
void pc_count_recordings(struct pc_grouping *grouping, uint32_t event);

/** The source file of one of a frame's calls, whose row of the identities is `function`; a string, or 0. */
uint32_t pc_file_of_call(const struct pc_grouping *grouping, uint32_t function, struct pc_inlined call);

/** What a row is called in a heading, such as "Function", and in a sentence, such as "functions". */
const char *pc_grouping_heading(const struct pc_grouping *grouping);
const char *pc_grouping_noun(const struct pc_grouping *grouping, bool is_plural);
