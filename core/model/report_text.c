// Renders the report: a short summary for people, and JSON with everything for programs.
#include "core/base/text.h"
#include "core/model/report.h"

#include <inttypes.h>

enum { NOTES_SHOWN_OF_A_KIND = 5, MODULES_SHOWN = 3 };

static const struct {
    const char *key, *label;
} kinds[PC_NOTE_KINDS] = {
    [PC_NOTE_DAMAGE] = {"damage", "damaged"},
    [PC_NOTE_DROPPED] = {"dropped", "dropped"},
    [PC_NOTE_FILTERED] = {"filtered", "filtered out"},
    [PC_NOTE_DEGRADED] = {"degraded", "lost in translation"},
    [PC_NOTE_OMITTED] = {"omitted", "left out"},
    [PC_NOTE_UNWIND] = {"unwinding", "unwinding"},
    [PC_NOTE_WARNING] = {"warnings", "warning"},
    [PC_NOTE_HINT] = {"hints", "hint"},
};

static void add_text(struct pc_buffer *out, const char *text) {
    pc_text_printable(out, pc_bytes_str(text));
}

static void describe_note(const struct pc_note *note, struct pc_buffer *out) {
    pc_buffer_printf(out, "  %s: ", kinds[note->kind].label);
    if (*note->input) {
        add_text(out, note->input);
        pc_buffer_str(out, ": ");
    }
    if (note->offset != PC_NO_OFFSET)
        pc_buffer_printf(out, "offset %" PRIu64 ": ", note->offset);
    if (note->kind != PC_NOTE_DAMAGE && note->count > 1)
        pc_buffer_printf(out, "%" PRIu64 " ", note->count);
    add_text(out, note->text);
    if (note->kind != PC_NOTE_DAMAGE && note->count == 1) // The text is in the plural.
        pc_buffer_str(out, " (only 1)");
    if (note->kind == PC_NOTE_DAMAGE && note->count > 1)
        pc_buffer_printf(out, " (%" PRIu64 " times)", note->count);
    pc_buffer_char(out, '\n');
}

static void describe_finding(const struct pc_finding *finding, struct pc_buffer *out) {
    pc_buffer_printf(out, "  %s: ", pc_finding_code_name(finding->code));
    if (*finding->input) {
        add_text(out, finding->input);
        pc_buffer_str(out, ": ");
    }
    add_text(out, finding->text);
    pc_buffer_str(out, "; ");
    add_text(out, finding->advice);
    pc_buffer_char(out, '\n');
}

static void describe_findings(const struct pc_report *report, struct pc_buffer *out) {
    size_t seen[PC_FINDING_CODES] = {0};
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct pc_finding *finding = &report->findings.at[i];
        if (++seen[finding->code] <= NOTES_SHOWN_OF_A_KIND)
            describe_finding(finding, out);
        else if (seen[finding->code] == NOTES_SHOWN_OF_A_KIND + 1)
            pc_buffer_printf(out, "  %s: more; --report FILE lists all\n",
                             pc_finding_code_name(finding->code));
    }
}

void pc_report_describe_notes(const struct pc_report *report, struct pc_buffer *out) {
    describe_findings(report, out);
    size_t seen[PC_NOTE_KINDS] = {0};
    for (size_t i = 0; i < report->notes.count; i++) {
        const struct pc_note *note = &report->notes.at[i];
        if (++seen[note->kind] <= NOTES_SHOWN_OF_A_KIND)
            describe_note(note, out);
        else if (seen[note->kind] == NOTES_SHOWN_OF_A_KIND + 1)
            pc_buffer_printf(out, "  %s: more; --report FILE lists all\n", kinds[note->kind].label);
    }
}

static void describe_unnamed(const struct pc_report *report, struct pc_buffer *out) {
    if (report->unnamed.count == 0)
        return;
    pc_buffer_str(out, "  addresses without names in:");
    for (size_t i = 0; i < PC_MIN(report->unnamed.count, MODULES_SHOWN); i++) {
        pc_buffer_str(out, i ? ", " : " ");
        pc_text_printable(out, pc_text_basename(pc_bytes_str(report->unnamed.at[i].path)));
        pc_buffer_str(out, " (");
        if (report->unnamed.at[i].percent >= 0.05) {
            pc_buffer_fixed(out, report->unnamed.at[i].percent, 1);
            pc_buffer_str(out, "% of the weight, ");
        }
        pc_buffer_printf(out, "%s)", pc_unnamed_reason_name(report->unnamed.at[i].reason));
    }
    if (report->unnamed.count > MODULES_SHOWN)
        pc_buffer_printf(out, " and %" PRIu64 " more",
                         report->unnamed.count - MODULES_SHOWN + report->unnamed_unlisted);
    pc_buffer_str(out, "; `perfconv info` says what to do\n");
}

static void describe_left_out(const struct pc_report *report, enum pc_left_out kind, struct pc_buffer *out) {
    const pc_left_out_inputs *inputs = &report->left_out[kind];
    const char *label = kind == PC_LEFT_OUT_COPY ? "counted once" : "not merged";
    for (size_t i = 0; i < PC_MIN(inputs->count, NOTES_SHOWN_OF_A_KIND); i++) {
        pc_buffer_printf(out, "  %s: ", label);
        if (kind == PC_LEFT_OUT_COPY) {
            add_text(out, inputs->at[i].name);
            pc_buffer_str(out, " is a copy of ");
        }
        add_text(out, inputs->at[i].why);
        pc_buffer_char(out, '\n');
    }
    if (inputs->count > NOTES_SHOWN_OF_A_KIND)
        pc_buffer_printf(out, "  %s: %zu more; --report FILE lists all\n", label,
                         inputs->count - NOTES_SHOWN_OF_A_KIND);
}

static bool has_finding(const struct pc_report *report, enum pc_finding_code code) {
    for (size_t i = 0; i < report->findings.count; i++)
        if (report->findings.at[i].code == code)
            return true;
    return false;
}

static void describe(const struct pc_report *report, struct pc_buffer *out) {
    const struct pc_sample_counts *samples = &report->samples;
    if (report->outcome == PC_OUTCOME_FAILED || !report->target) {
        pc_report_describe_notes(report, out);
        return;
    }
    pc_buffer_printf(out, "%s to %s: wrote %" PRIu64, report->format, report->target, samples->written);
    if (samples->written != samples->read)
        pc_buffer_printf(out, " of %" PRIu64, samples->read);
    pc_buffer_str(out, samples->read == 1 ? " sample to " : " samples to ");
    add_text(out, report->output_name);
    pc_buffer_char(out, '\n');
    if (report->unverified)
        pc_buffer_str(
            out, "  unverified: a compressed stream is damaged, and any of these samples may be wrong\n");
    if (samples->lost && !has_finding(report, PC_FINDING_LOST_SAMPLES))
        pc_buffer_printf(
            out, "  the recorder lost %" PRIu64 " more; record with a lower frequency or a larger buffer\n",
            samples->lost);
    for (enum pc_left_out kind = 0; kind < PC_LEFT_OUT_KINDS; kind++)
        describe_left_out(report, kind, out);
    describe_unnamed(report, out);
    pc_report_describe_notes(report, out);
}

static void note_json(const struct pc_note *note, struct pc_json *json) {
    if (note->kind == PC_NOTE_WARNING || note->kind == PC_NOTE_HINT) {
        pc_json_string(json, NULL, note->text);
        return;
    }
    pc_json_open(json, NULL, '{');
    if (*note->input)
        pc_json_string(json, "input", note->input);
    if (note->offset != PC_NO_OFFSET)
        pc_json_uint(json, "offset", note->offset);
    pc_json_uint(json, "count", note->count);
    pc_json_string(json, "what", note->text);
    pc_json_close(json, '}');
}

static void findings_json(const struct pc_report *report, struct pc_json *json) {
    pc_json_open(json, "findings", '[');
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct pc_finding *finding = &report->findings.at[i];
        pc_json_open(json, NULL, '{');
        pc_json_string(json, "code", pc_finding_code_name(finding->code));
        if (*finding->input)
            pc_json_string(json, "input", finding->input);
        pc_json_string(json, "text", finding->text);
        pc_json_string(json, "advice", finding->advice);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

/** An option that did nothing is a slip in the command, which scripts look for among the warnings. */
static void unused_options_json(const struct pc_report *report, struct pc_json *json) {
    struct pc_buffer text = {.arena = json->out->arena};
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct pc_finding *finding = &report->findings.at[i];
        if (finding->code != PC_FINDING_UNUSED_OPTION)
            continue;
        text.size = 0;
        pc_buffer_printf(&text, "%s; %s", finding->text, finding->advice);
        pc_json_bytes(json, NULL, pc_buffer_view(&text));
    }
    pc_arena_free(text.arena, text.data);
}

void pc_report_notes_json(const struct pc_report *report, struct pc_json *json) {
    findings_json(report, json);
    for (enum pc_note_kind kind = 0; kind < PC_NOTE_KINDS; kind++) {
        pc_json_open(json, kinds[kind].key, '[');
        for (size_t i = 0; i < report->notes.count; i++)
            if (report->notes.at[i].kind == kind)
                note_json(&report->notes.at[i], json);
        if (kind == PC_NOTE_WARNING)
            unused_options_json(report, json);
        pc_json_close(json, ']');
    }
    pc_json_open(json, "modules_without_names", '[');
    for (size_t i = 0; i < report->unnamed.count; i++) {
        const struct pc_unnamed_module *module = &report->unnamed.at[i];
        pc_json_open(json, NULL, '{');
        pc_json_string(json, "path", module->path);
        pc_json_string(json, "build_id", *module->build_id ? module->build_id : NULL);
        pc_json_string(json, "reason", pc_unnamed_reason_name(module->reason));
        pc_json_uint(json, "addresses", module->addresses);
        pc_json_fixed(json, "percent", module->percent, 2);
        pc_json_string(json, "advice", module->advice);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
    if (report->unnamed_unlisted)
        pc_json_uint(json, "modules_without_names_not_listed", report->unnamed_unlisted);
    if (report->unverified)
        pc_json_bool(json, "unverified", true);
}

static void left_out_json(const pc_left_out_inputs *inputs, const char *key, const char *why_key,
                          struct pc_json *json) {
    pc_json_open(json, key, '[');
    for (size_t i = 0; i < inputs->count; i++) {
        pc_json_open(json, NULL, '{');
        pc_json_string(json, "input", inputs->at[i].name);
        pc_json_string(json, why_key, inputs->at[i].why);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

static void gate_json(const struct pc_report *report, struct pc_json *json) {
    pc_json_open(json, "gate", '{');
    pc_json_bool(json, "passed", report->gate == PC_GATE_PASSED);
    pc_json_string(json, "message", report->gate_message);
    pc_json_fixed(json, "worst_regression", report->worst_regression, 2);
    pc_json_close(json, '}');
}

static void report_json(const struct pc_report *report, struct pc_json *json) {
    static const char *const outcomes[] = {"ok", "damaged", "failed"};
    pc_json_open(json, NULL, '{');
    pc_json_string(json, "status", outcomes[report->outcome]);
    pc_json_string(json, "error", report->outcome == PC_OUTCOME_FAILED ? report->error : NULL);
    pc_json_string(json, "format", report->format);
    pc_json_string(json, "target", report->target);
    pc_json_open(json, "samples", '{');
    pc_json_uint(json, "read", report->samples.read);
    pc_json_uint(json, "written", report->samples.written);
    pc_json_uint(json, "dropped", report->samples.dropped);
    pc_json_uint(json, "lost", report->samples.lost);
    pc_json_close(json, '}');
    if (report->selects_nothing)
        pc_json_bool(json, "selected", false);
    if (report->columns) {
        pc_json_key(json, NULL);
        pc_buffer_str(json->out, report->columns);
    }
    pc_report_notes_json(report, json);
    left_out_json(&report->left_out[PC_LEFT_OUT_FAILED], "failed_inputs", "error", json);
    left_out_json(&report->left_out[PC_LEFT_OUT_COPY], "copies", "copy_of", json);
    if (report->gate != PC_GATE_NONE)
        gate_json(report, json);
    pc_json_close(json, '}');
}

void pc_report_finish(struct pc_report *report, const struct pc_context *ctx) {
    const bool damaged = report->damage_count || report->left_out[PC_LEFT_OUT_FAILED].count;
    report->outcome = !pc_ok(ctx) ? PC_OUTCOME_FAILED : damaged ? PC_OUTCOME_DAMAGED : PC_OUTCOME_OK;
    pc_report_sort(report);
    pc_report_list_notes(report);
    struct pc_buffer error = {.arena = &report->arena}, summary = error, json = error;
    if (report->outcome == PC_OUTCOME_FAILED) {
        report->samples.written = 0;
        add_text(&error, ctx->error);
    }
    report->error = pc_buffer_cstr(&error);
    describe(report, &summary);
    report->summary = pc_buffer_cstr(&summary);
    report_json(report, &(struct pc_json){.out = &json});
    report->json = pc_ok(&report->memory) ? pc_buffer_cstr(&json)
                                          : "{\"status\":\"failed\",\"error\":\"out of memory\"}";
}
