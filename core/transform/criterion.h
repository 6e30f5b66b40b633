// One option that selects samples, such as --pid or --focus.
//
// A criterion looks at one subject of a sample, and admits those that match or, if it excludes, the others.
// Until something matches, it also counts what the samples do have, for the warning that nothing did.
#pragma once

#include "core/transform/filter_statistics.h"
#include "core/transform/patterns.h"
#include "core/transform/stack_marks.h"
#include "core/transform/time_ranges.h"

/** What an option looks at, from what every change in the stream has to what only a sample has. So a change
 * is judged by the criteria up to some subject. */
enum pc_subject {
    PC_SUBJECT_PID,
    PC_SUBJECT_PROCESS_NAME,
    PC_SUBJECT_TID,
    PC_SUBJECT_THREAD_NAME,
    PC_SUBJECT_CPU,
    PC_SUBJECT_TIME_RANGES,
    PC_SUBJECT_LEAF_MODULE,
    PC_SUBJECT_FUNCTION,
    PC_SUBJECT_EMPTY_STACK,
};

/** What the user asked for. */
struct pc_selection {
    const char *option;
    enum pc_subject subject;
    bool excludes;
    struct pc_ranges ids;
    const char *const *texts; // Patterns or modules.
    bool is_given;            // For an option with neither ids nor texts.
};

struct pc_criterion {
    struct pc_selection asked;
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_patterns patterns;
    struct pc_stack_marks marks;
    struct pc_time_ranges time_ranges;
    bool any_sample, any_match;
    struct pc_filter_statistics statistics; // Until there is a match.
};

enum { PC_MAX_CRITERIA = 14 };

/** Stores those that the options give, in the order of their subjects, and returns their number. */
size_t pc_selections_of(const struct pc_options *options, struct pc_selection out[static PC_MAX_CRITERIA]);

/** A fault in the option fails the context. The criterion must not move afterwards. */
void pc_criterion_init(struct pc_criterion *criterion, struct pc_selection asked, struct pc_job *job,
                       struct pc_arena *arena);

/** For a change, described by those fields of a sample that it has. */
bool pc_criterion_admits(struct pc_criterion *criterion, const struct pc_sample *sample);
/** The same for a real sample, of which it keeps what pc_criterion_warn() needs. */
bool pc_criterion_judge(struct pc_criterion *criterion, const struct pc_sample *sample);
/** For a filter by time, narrows the window of the input that has just been read. */
void pc_criterion_set_window(const struct pc_criterion *criterion);
/** If the option matched no sample, says so and lists what there is. */
void pc_criterion_warn(struct pc_criterion *criterion);
