#include "core/job/selection.h"

#include "core/model/columns.h"
#include "core/model/command_line.h"

#include <inttypes.h>

enum { MOST_VALUES_SHOWN = 6 };

struct pc_selection {
    struct pc_arena arena;
    const struct pc_options *options;
    const struct pc_metadata_file *file; // The workspace's; or NULL.
    pc_condition_vec conditions;

    /* For the report. */
    uint64_t chosen, passed_over;     // Recordings.
    struct pc_strings values;         // Some of what those passed over have in the conditions' columns.
    uint64_t with_line, without_line; // Inputs.
    const char *first_without_line;
    PC_VEC(const char *) input_of_entry;
    bool has_reported;

    /* Of the open input. */
    uint32_t entry;
    struct pc_strings parts_passed_over; // Their ids.
    bool passes_over_rest;               // The samples of no part.
    struct pc_stage stage, *next;
    const struct pc_job *job;
    uint64_t samples_passed_over;
};

/** A batch has a job for each of the file's lines, so it is read once for all the jobs of a converter. */
static const struct pc_metadata_file *load_file(struct pc_workspace *workspace) {
    const char *path = workspace->options.metadata;
    if (workspace->metadata && !(path && pc_metadata_file_is_current(workspace->metadata, path))) {
        pc_metadata_file_destroy(workspace->metadata);
        workspace->metadata = NULL;
    }
    if (path && !workspace->metadata)
        workspace->metadata =
            pc_metadata_file_create(&workspace->ctx, &(struct pc_input){.kind = PC_INPUT_PATH, .name = path});
    return workspace->metadata;
}

struct pc_selection *pc_selection_create(struct pc_workspace *workspace) {
    const struct pc_options *options = &workspace->options;
    const struct pc_metadata_file *file = load_file(workspace);
    if (!pc_ok(&workspace->ctx) || (!file && !(options->where && *options->where)))
        return NULL;
    struct pc_selection *selection = pc_arena_create(&workspace->ctx, sizeof *selection);
    if (selection) {
        selection->options = options;
        selection->file = file;
        pc_conditions_parse(&selection->conditions, &selection->arena, options->where, file);
    }
    return selection;
}

void pc_selection_destroy(struct pc_selection *selection) {
    pc_arena_destroy(selection);
}

bool pc_selection_needs_ids(const struct pc_selection *selection) {
    for (size_t i = 0; selection && i < selection->conditions.count; i++)
        if (strcmp(selection->conditions.at[i].column, "id") == 0)
            return true;
    return false;
}

/* ---- Supplied columns ---- */

/** "perf.data" is the end of many paths, and would give them all one device. */
static void refuse_second_input(struct pc_selection *selection, struct pc_metadata_match match,
                                const char *name) {
    if (!PC_VEC_COVER(&selection->arena, &selection->input_of_entry, match.entry))
        return;
    const char **earlier = &selection->input_of_entry.at[match.entry];
    if (!*earlier)
        *earlier = pc_arena_text(&selection->arena, name, strlen(name));
    else if (strcmp(*earlier, name) != 0)
        pc_fail(selection->arena.ctx, PC_E_USAGE,
                "%s: line %" PRIu64 " fits both %s and %s; give more of the path as its \"input\"",
                selection->options->metadata, match.line, *earlier, name);
}

void pc_selection_begin_input(struct pc_selection *selection, const char *name, const char *archive_name) {
    if (!selection)
        return;
    selection->parts_passed_over = (struct pc_strings){0};
    selection->passes_over_rest = false;
    if (!selection->file)
        return;
    struct pc_metadata_match match = pc_metadata_file_find(selection->file, name);
    const char *matched_name = match.entry || !archive_name ? name : archive_name;
    if (matched_name != name)
        match = pc_metadata_file_find(selection->file, matched_name);
    if (match.entry && match.is_by_ending)
        refuse_second_input(selection, match, matched_name);
    selection->entry = match.entry;
    selection->with_line += match.entry != 0;
    if (!match.entry && !selection->without_line++)
        selection->first_without_line = pc_arena_text(&selection->arena, name, strlen(name));
}

bool pc_selection_supplies(const struct pc_selection *selection) {
    return selection && selection->entry;
}

void pc_selection_supply(const struct pc_selection *selection, struct pc_arena *arena,
                         struct pc_metadata *metadata) {
    if (pc_selection_supplies(selection))
        pc_metadata_file_supply(selection->file, selection->entry, arena, metadata);
}

/* ---- Choosing ---- */

static void note_values(struct pc_selection *selection, struct pc_arena *scratch,
                        const struct pc_input_info *recording, bool is_read) {
    for (size_t i = 0; i < selection->conditions.count && selection->values.rows.count <= MOST_VALUES_SHOWN;
         i++) {
        const char *column = selection->conditions.at[i].column;
        const char *value = pc_condition_value(scratch, recording, column, is_read);
        if (!value && !is_read)
            continue;
        pc_strings_intern(&selection->arena, &selection->values,
                          pc_bytes_str(value ? pc_arena_printf(scratch, "%s=%.80s", column, value)
                                             : pc_arena_printf(scratch, "no %s", column)));
    }
}

static enum pc_verdict judge_one(struct pc_selection *selection, struct pc_input_info recording,
                                 bool is_read) {
    struct pc_arena scratch = {.ctx = selection->arena.ctx};
    const char **command = &recording.metadata.text[PC_META_COMMAND];
    const struct pc_bytes shown = pc_command_without_arguments(pc_bytes_str(*command));
    *command = shown.size ? pc_arena_text(&scratch, shown.data, shown.size) : NULL; // As jsonl has it.
    const enum pc_verdict verdict =
        pc_conditions_judge(&selection->conditions, &scratch, &recording, is_read);
    selection->chosen += verdict == PC_VERDICT_YES;
    selection->passed_over += verdict == PC_VERDICT_NO;
    if (verdict == PC_VERDICT_NO && !selection->options->redact)
        note_values(selection, &scratch, &recording, is_read);
    pc_arena_release(&scratch);
    return verdict;
}

enum pc_verdict pc_selection_judge(struct pc_selection *selection, const struct pc_input_info *known,
                                   bool is_read) {
    if (!selection || !known->parts.count)
        return selection ? judge_one(selection, *known, is_read) : PC_VERDICT_YES;
    const uint64_t chosen_before = selection->chosen;
    struct pc_input_info rest = *known;
    for (size_t i = 0; i < known->parts.count; i++) {
        const struct pc_input_info *part = &known->parts.at[i];
        if (judge_one(selection, *part, true) == PC_VERDICT_NO)
            pc_strings_intern(&selection->arena, &selection->parts_passed_over, pc_bytes_str(part->digest));
        rest.samples_read -= PC_MIN(rest.samples_read, part->samples_read);
    }
    selection->passes_over_rest = rest.samples_read && judge_one(selection, rest, true) == PC_VERDICT_NO;
    return selection->chosen > chosen_before ? PC_VERDICT_YES : PC_VERDICT_NO;
}

/* ---- Some of the recordings of a merged pprof ---- */

static bool passes_over_parts(const struct pc_selection *selection) {
    return selection->passes_over_rest || selection->parts_passed_over.rows.count;
}

static bool is_passed_over(const struct pc_selection *selection, struct pc_bytes id) {
    return pc_strings_find(&selection->arena, &selection->parts_passed_over, id) != 0;
}

static void filter_sample(struct pc_stage *stage, const struct pc_sample *sample,
                          const struct pc_sample_payload *payload) {
    struct pc_selection *selection = PC_OUTER(stage, struct pc_selection, stage);
    const struct pc_profile *profile = selection->job->profile;
    const struct pc_bytes id = pc_profile_text(profile, profile->threads.at[sample->thread].recording);
    const bool is_of_no_part = pc_bytes_equal(id, pc_bytes_str(pc_job_input(selection->job)->digest));
    if (is_of_no_part ? selection->passes_over_rest : is_passed_over(selection, id))
        selection->samples_passed_over += pc_sample_tally(profile, sample);
    else
        selection->next->sample(selection->next, sample, payload);
}

static void pass_change(struct pc_stage *stage, const struct pc_change *change) {
    struct pc_stage *next = PC_OUTER(stage, struct pc_selection, stage)->next;
    next->change(next, change);
}

static void pass_end(struct pc_stage *stage) {
    struct pc_stage *next = PC_OUTER(stage, struct pc_selection, stage)->next;
    next->end_input(next);
}

void pc_selection_begin_feed(struct pc_selection *selection, struct pc_feed *feed) {
    if (!selection)
        return;
    pc_selection_supply(selection, &feed->job->profile->arena, &pc_job_input(feed->job)->metadata);
    if (!passes_over_parts(selection))
        return;
    selection->stage =
        (struct pc_stage){.sample = filter_sample, .change = pass_change, .end_input = pass_end};
    selection->next = feed->next;
    selection->job = feed->job;
    selection->samples_passed_over = 0;
    feed->next = &selection->stage;
}

void pc_selection_end_feed(struct pc_selection *selection, struct pc_feed *feed) {
    if (!selection)
        return;
    struct pc_arena *arena = &feed->job->profile->arena;
    struct pc_input_info *input = pc_job_input(feed->job);
    pc_selection_supply(selection, arena, &input->metadata);
    size_t kept = 0;
    for (size_t i = 0; i < input->parts.count; i++) {
        pc_selection_supply(selection, arena, &input->parts.at[i].metadata);
        if (!is_passed_over(selection, pc_bytes_str(input->parts.at[i].digest)))
            input->parts.at[kept++] = input->parts.at[i];
    }
    input->parts.count = kept;
    if (!passes_over_parts(selection))
        return;
    feed->next = selection->next;
    input->samples_read -= selection->samples_passed_over;
    pc_report_note(feed->job->report, PC_NOTE_FILTERED, "not-selected", selection->samples_passed_over,
                   "samples of recordings that --where does not select");
}

/* ---- The report ---- */

bool pc_selection_is_empty(const struct pc_selection *selection) {
    return selection && selection->passed_over && !selection->chosen;
}

static void report_empty(struct pc_selection *selection, struct pc_report *report) {
    struct pc_buffer text = {.arena = &selection->arena};
    for (const char *const *condition = selection->options->where; *condition; condition++)
        pc_buffer_printf(&text, "--where %s ", *condition);
    pc_buffer_str(&text, "selects no recording");
    for (uint32_t id = 1; id < selection->values.rows.count; id++) {
        pc_buffer_str(&text, id == 1 ? ": the inputs have " : ", ");
        pc_buffer_bytes(&text, pc_strings_get(&selection->values, id));
    }
    pc_buffer_str(&text, selection->values.rows.count > MOST_VALUES_SHOWN ? ", ..." : "");
    pc_report_finding(report, PC_FINDING_UNUSED_OPTION, "",
                      "`perfconv info` shows what a recording says, and --metadata supplies what it does not",
                      "%s", pc_buffer_cstr(&text));
}

void pc_selection_report_metadata(struct pc_selection *selection, struct pc_report *report) {
    if (!selection || !(selection->with_line || selection->without_line))
        return;
    const char *path = selection->options->metadata, *ignored = pc_metadata_file_ignored(selection->file);
    if (ignored)
        pc_report_note(
            report, PC_NOTE_WARNING, "metadata-ignored", 0,
            "%s: \"%s\" is ignored, as is any list or object, and any column that follows from the "
            "recording itself",
            path, ignored);
    if (selection->without_line && !selection->with_line)
        pc_report_finding(report, PC_FINDING_UNUSED_OPTION, "",
                          "give each line the path of its recording as \"input\"",
                          "--metadata %s has no line for %s%s", path, selection->first_without_line,
                          selection->without_line > 1 ? " or any other input" : "");
    else if (selection->without_line)
        pc_report_note(report, PC_NOTE_WARNING, "metadata-missing", 0,
                       "%s has no line for %" PRIu64 " of the inputs%s %s", path, selection->without_line,
                       selection->without_line > 1 ? ", such as" : ":", selection->first_without_line);
    selection->with_line = selection->without_line = 0;
}

void pc_selection_report(struct pc_selection *selection, struct pc_report *report) {
    if (!selection || selection->has_reported)
        return;
    selection->has_reported = true;
    pc_selection_report_metadata(selection, report);
    report->selects_nothing = pc_selection_is_empty(selection);
    if (report->selects_nothing)
        report_empty(selection, report);
    else if (selection->passed_over)
        pc_report_note(report, PC_NOTE_OMITTED, "not-selected", selection->passed_over,
                       "of the recordings, by --where");
}
