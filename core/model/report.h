// What happened in one job: how many samples were read, written and dropped, and notes on all that was
// damaged, lost or left out. Nothing may be lost in silence, so the counts have to balance: read = written +
// dropped.
//
// The report has a small budget of its own. So it outlives the job, and can tell of a job that ran out of
// memory. Notes may be added from any thread.
#pragma once

#include "core/base/hash.h"
#include "core/io/json.h"
#include "core/os/thread.h"

enum pc_note_kind {
    PC_NOTE_DAMAGE,   // In the input. Makes the outcome "damaged", and fails `strict`.
    PC_NOTE_DROPPED,  // Samples that could not be written. Fails `strict`.
    PC_NOTE_FILTERED, // Samples that the user asked to leave out.
    PC_NOTE_DEGRADED, // Frames or names that the target cannot hold. Fails `strict`.
    PC_NOTE_OMITTED,  // Other things that the target cannot hold, or that we do not know.
    PC_NOTE_UNWIND,   // Samples whose unwinding stopped early, by cause, with the remedy.
    PC_NOTE_WARNING,
    PC_NOTE_HINT, // What to do next, such as the command that opens the output.
    PC_NOTE_KINDS
};

struct pc_note {
    enum pc_note_kind kind;
    const char *code; // Static; see pc_report_note().
    const char *text;
    const char *input; // For damage.
    uint64_t offset;   // Of the first occurrence, or PC_NO_OFFSET.
    uint64_t count;
};

/** The numbers and their names are stable: a new one goes at the end. */
enum pc_finding_code {
    PC_FINDING_NO_CALL_CHAINS = 0,
    PC_FINDING_BROKEN_STACKS = 1,
    PC_FINDING_CUT_STACKS = 2,
    PC_FINDING_LOST_SAMPLES = 3,
    PC_FINDING_FEW_SAMPLES = 4,
    PC_FINDING_UNUSED_OPTION = 5,
    PC_FINDING_CODES
};

/** Something that makes the result misleading, though nothing is damaged (docs/health.md). */
struct pc_finding {
    enum pc_finding_code code;
    const char *input;  // The one that it is about; "" if it is about the job.
    const char *text;   // What is wrong. It may quote the input, so it has to be escaped.
    const char *advice; // What mends it.
};

/** What only the reader and the unwinder can see of the input that is being read. They add to it, and it is
 *  cleared when the next input is opened. */
struct pc_observations {
    uint64_t throttles;   // How often the kernel paused sampling.
    uint64_t short_dumps; // Samples whose unwinding ran off the end of their stack dump.
    uint64_t dump_bytes;  // The size of dumps that was asked for.
    /* The samples that have each of these. */
    uint64_t call_chains, stack_dumps, registers, payloads;
};

enum pc_unnamed_reason {
    PC_UNNAMED_NOT_FOUND,
    PC_UNNAMED_BUILD_ID_DIFFERS,
    PC_UNNAMED_STRIPPED,
    PC_UNNAMED_UNREADABLE
};

/** A module in which sampled addresses got no name. */
struct pc_unnamed_module {
    const char *path;
    const char *build_id; // "" if unknown.
    enum pc_unnamed_reason reason;
    const char *advice;
    uint64_t addresses; // Distinct ones without a name.
    double percent;     // Of the main event's weight: the samples that were taken at those addresses.
};

enum pc_left_out {
    PC_LEFT_OUT_FAILED, // It cannot be read. Makes the outcome "damaged".
    PC_LEFT_OUT_COPY,   // An earlier input is the same recording.
    PC_LEFT_OUT_KINDS
};

/** An input that takes no part in a merge. */
struct pc_left_out_input {
    const char *name;
    const char *why; // The error, or the name of the original.
};

typedef PC_VEC(struct pc_left_out_input) pc_left_out_inputs;

struct pc_report {
    struct pc_context memory;
    struct pc_arena arena;
    struct pc_os_mutex lock;

    const char *format, *target; // Static names; NULL if unknown.
    const char *output_name;
    const char *input_name;          // Borrowed, while an input is being read; else NULL.
    struct pc_sample_counts samples; // `dropped` follows from the notes.
    PC_VEC(struct pc_note) notes;
    PC_VEC(struct pc_finding) findings; // All are there once the last input has been read.
    struct pc_observations observed;
    PC_VEC(struct pc_unnamed_module) unnamed;
    struct pc_index unnamed_index; // Of the rows, from 1. Sorting them drops it.
    uint64_t unnamed_unlisted;     // Modules beyond those.
    pc_left_out_inputs left_out[PC_LEFT_OUT_KINDS];
    uint64_t damage_count;
    bool unverified;        // Samples were kept that damage to a compressed stream may have changed.
    pc_u32_vec symdir_uses; // For each --symdir, 1 once it has had something for an input.
    const char *columns;    // Members of a JSON object that describe the job's one recording; or NULL.
    bool selects_nothing;   // `where` took none of the inputs.
    double worst_regression;
    enum pc_gate gate;
    char gate_message[1024]; // Printable.
    bool strict;             // The option.

    /* Set by pc_report_finish(). */
    enum pc_outcome outcome;
    const char *error, *summary, *json;
    PC_VEC(struct pc_note_info) listed; // For pc_report_note_at().
};

/** NULL if memory is short. */
struct pc_report *pc_report_create(void);

/** Adds `count` to the note of this kind and text. The text says what was counted, in the plural and
 *  without the number: "records of unknown type 99". For warnings and hints it is a sentence, and the
 *  count 0. It is slow, so a hot loop counts for itself and tells once.
 *
 *  `code` is a literal by which programs know the note, whatever becomes of its text. docs/notes.md lists the
 *  codes, and none is ever changed. */
PC_PRINTF(5, 6)
void pc_report_note(struct pc_report *report, enum pc_note_kind kind, const char *code, uint64_t count,
                    const char *format, ...);
/** Notes damage in the input that is being read. Equal texts are counted under the first offset. */
PC_PRINTF(4, 5)
void pc_report_damage(struct pc_report *report, const struct pc_context *ctx, uint64_t offset,
                      const char *format, ...);
/** These three copy the strings. */
PC_PRINTF(5, 6)
void pc_report_finding(struct pc_report *report, enum pc_finding_code code, const char *input,
                       const char *advice, const char *format, ...);
void pc_report_left_out(struct pc_report *report, enum pc_left_out kind, const char *name, const char *why);
void pc_report_unnamed(struct pc_report *report, const struct pc_unnamed_module *module);
/** The row of a module that was reported, or NULL. Not while other threads use the report. */
struct pc_unnamed_module *pc_report_find_unnamed(struct pc_report *report, const char *path,
                                                 const char *build_id);

/** Fails the context if the report holds something that `strict` forbids. */
void pc_report_enforce_strict(struct pc_report *report, struct pc_context *ctx);
/** Puts notes, findings and modules in an order that does not depend on which thread was first. */
void pc_report_sort(struct pc_report *report);
/** The lines of the summary that tell of the findings and the notes. */
void pc_report_describe_notes(const struct pc_report *report, struct pc_buffer *out);
/** The members of the JSON object that list the findings, the notes and the modules without names. */
void pc_report_notes_json(const struct pc_report *report, struct pc_json *json);
/** Fills `listed`. */
void pc_report_list_notes(struct pc_report *report);
/** Takes the outcome from the context, and renders the texts. */
void pc_report_finish(struct pc_report *report, const struct pc_context *ctx);

/** Such as "no-call-chains". */
const char *pc_finding_code_name(enum pc_finding_code code);
const char *pc_unnamed_reason_name(enum pc_unnamed_reason reason);
