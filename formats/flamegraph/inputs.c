#include "formats/flamegraph/inputs.h"

#include "core/aggregate/runs.h"

#include <inttypes.h>

/** Of a fleet's recordings, the later ones are only named. */
enum { MOST_INPUTS_WITH_FACTS = 100 };

static void write_input(const struct pc_job *job, size_t index, struct pc_json *json) {
    const struct pc_input_info *input = &job->profile->inputs.at[index];
    pc_json_open(json, NULL, '{');
    pc_json_string(json, "name", input->name);
    pc_json_string(json, "format", input->format);
    if (job->runs)
        pc_json_string(
            json, "side",
            pc_side_name(index < job->runs->of[PC_CHANGED].at[0].first_input ? PC_BASE : PC_CHANGED));
    pc_json_uint(json, "samples", input->samples_read);
    pc_json_uint(json, "lostSamples", input->samples_lost);
    pc_json_uint(json, "durationNs", pc_input_duration_ns(input));
    pc_json_bool(json, "timesWaitsByEnd", input->metadata.measures_waits);
    pc_json_open(json, "facts", '{');
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT && index < MOST_INPUTS_WITH_FACTS; key++)
        if (input->metadata.text[key])
            pc_json_string(json, pc_metadata_name(key), input->metadata.text[key]);
    pc_json_close(json, '}');
    pc_json_close(json, '}');
}

struct finding {
    const char *severity;
    const char *input; // NULL or "" if it is about the job.
    const char *text;
    const char *advice; // May be NULL.
};

static void write_finding(struct pc_json *json, struct finding finding) {
    pc_json_open(json, NULL, '{');
    pc_json_string(json, "severity", finding.severity);
    pc_json_string(json, "input", finding.input ? finding.input : "");
    pc_json_string(json, "text", finding.text);
    pc_json_string(json, "advice", finding.advice ? finding.advice : "");
    pc_json_close(json, '}');
}

static void write_note(const struct pc_note *note, struct pc_buffer *text, struct pc_json *json) {
    // A hint is for the user of the command, and has no severity.
    static const struct {
        const char *severity, *label;
    } kinds[PC_NOTE_KINDS] = {
        [PC_NOTE_DAMAGE] = {.severity = "error", .label = "damaged: "},
        [PC_NOTE_DROPPED] = {.severity = "warning", .label = "dropped: "},
        [PC_NOTE_FILTERED] = {.severity = "note", .label = "filtered out: "},
        [PC_NOTE_DEGRADED] = {.severity = "warning", .label = "lost: "},
        [PC_NOTE_OMITTED] = {.severity = "note", .label = "left out: "},
        [PC_NOTE_UNWIND] = {.severity = "note", .label = "unwinding: "},
        [PC_NOTE_WARNING] = {.severity = "warning", .label = ""},
    };
    if (!kinds[note->kind].severity)
        return;
    text->size = 0;
    pc_buffer_str(text, kinds[note->kind].label);
    if (note->offset != PC_NO_OFFSET)
        pc_buffer_printf(text, "offset %" PRIu64 ": ", note->offset);
    if (note->kind != PC_NOTE_DAMAGE && note->count)
        pc_buffer_printf(text, "%" PRIu64 " ", note->count);
    pc_buffer_str(text, note->text);
    if (note->kind == PC_NOTE_DAMAGE && note->count > 1)
        pc_buffer_printf(text, " (%" PRIu64 " times)", note->count);
    write_finding(json, (struct finding){.severity = kinds[note->kind].severity,
                                         .input = note->input,
                                         .text = pc_buffer_cstr(text)});
}

static void write_findings(const struct pc_job *job, struct pc_arena *scratch, struct pc_json *json) {
    const struct pc_report *report = job->report;
    struct pc_buffer text = {.arena = scratch};
    if (report->unverified)
        write_finding(json,
                      (struct finding){
                          .severity = "error",
                          .text = "a compressed stream is damaged, and any of these samples may be wrong"});
    for (size_t i = 0; i < job->profile->inputs.count; i++)
        if (job->profile->inputs.at[i].salvaged)
            write_finding(json,
                          (struct finding){
                              .severity = "error",
                              .input = job->profile->inputs.at[i].name,
                              .text = "it was salvaged from a damaged recording, so samples may be missing"});
    for (enum pc_left_out kind = 0; kind < PC_LEFT_OUT_KINDS; kind++) {
        for (size_t i = 0; i < report->left_out[kind].count; i++) {
            const struct pc_left_out_input *input = &report->left_out[kind].at[i];
            const bool is_copy = kind == PC_LEFT_OUT_COPY;
            text.size = 0;
            if (is_copy)
                pc_buffer_printf(&text, "counted once: %s is a copy of %s", input->name, input->why);
            else
                pc_buffer_printf(&text, "not merged: %s", input->why);
            write_finding(json, (struct finding){.severity = is_copy ? "note" : "error",
                                                 .text = pc_buffer_cstr(&text)});
        }
    }
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct pc_finding *it = &report->findings.at[i];
        write_finding(json,
                      (struct finding){
                          .severity = "warning", .input = it->input, .text = it->text, .advice = it->advice});
    }
    for (size_t i = 0; i < report->notes.count; i++)
        write_note(&report->notes.at[i], &text, json);
}

void pc_page_write_inputs(struct pc_job *job, struct pc_arena *scratch, struct pc_json *json,
                          struct pc_sink *sink) {
    pc_report_sort(job->report);
    pc_json_open(json, "inputs", '[');
    for (size_t i = 0; i < job->profile->inputs.count && pc_sink_step(sink); i++)
        write_input(job, i, json);
    pc_json_close(json, ']');
    pc_json_open(json, "findings", '[');
    write_findings(job, scratch, json);
    pc_json_close(json, ']');
    pc_json_open(json, "unnamedModules", '[');
    for (size_t i = 0; i < job->report->unnamed.count; i++) {
        const struct pc_unnamed_module *module = &job->report->unnamed.at[i];
        pc_json_open(json, NULL, '{');
        pc_json_string(json, "path", module->path);
        pc_json_string(json, "buildId", module->build_id);
        pc_json_string(json, "reason", pc_unnamed_reason_name(module->reason));
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}
