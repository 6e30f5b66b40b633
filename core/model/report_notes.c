// All that a report has to say, as one list of structs for the library's caller. docs/notes.md has the codes.
#include "core/model/report.h"

static void list(struct pc_report *report, struct pc_note_info note) {
    note.advice = note.advice ? note.advice : "";
    note.input = note.input ? note.input : "";
    PC_VEC_PUSH(&report->arena, &report->listed, note);
}

static void list_notes(struct pc_report *report) {
    static const char *const kinds[PC_NOTE_KINDS] = {
        [PC_NOTE_DAMAGE] = "damage",     [PC_NOTE_DROPPED] = "dropped", [PC_NOTE_FILTERED] = "filtered",
        [PC_NOTE_DEGRADED] = "degraded", [PC_NOTE_OMITTED] = "omitted", [PC_NOTE_UNWIND] = "unwinding",
        [PC_NOTE_WARNING] = "warning",   [PC_NOTE_HINT] = "hint"};
    for (size_t i = 0; i < report->notes.count; i++) {
        const struct pc_note *note = &report->notes.at[i];
        list(report, (struct pc_note_info){.kind = kinds[note->kind],
                                           .code = note->code,
                                           .text = note->text,
                                           .input = note->input,
                                           .offset = note->offset,
                                           .count = note->count});
    }
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct pc_finding *finding = &report->findings.at[i];
        list(report, (struct pc_note_info){.kind = "finding",
                                           .code = pc_finding_code_name(finding->code),
                                           .text = finding->text,
                                           .advice = finding->advice,
                                           .input = finding->input,
                                           .offset = PC_NO_OFFSET});
    }
}

static void list_inputs(struct pc_report *report) {
    static const char *const codes[PC_LEFT_OUT_KINDS] = {
        [PC_LEFT_OUT_FAILED] = "unreadable-input", [PC_LEFT_OUT_COPY] = "copy-of-input"};
    for (enum pc_left_out kind = 0; kind < PC_LEFT_OUT_KINDS; kind++) {
        for (size_t i = 0; i < report->left_out[kind].count; i++) {
            const struct pc_left_out_input *input = &report->left_out[kind].at[i];
            list(report, (struct pc_note_info){.kind = "left-out",
                                               .code = codes[kind],
                                               .text = input->why,
                                               .input = input->name,
                                               .offset = PC_NO_OFFSET});
        }
    }
}

static void list_modules(struct pc_report *report) {
    static const char *const codes[] = {[PC_UNNAMED_NOT_FOUND] = "binary-missing",
                                        [PC_UNNAMED_BUILD_ID_DIFFERS] = "build-id-differs",
                                        [PC_UNNAMED_STRIPPED] = "stripped",
                                        [PC_UNNAMED_UNREADABLE] = "binary-unreadable"};
    for (size_t i = 0; i < report->unnamed.count; i++) {
        const struct pc_unnamed_module *module = &report->unnamed.at[i];
        list(report,
             (struct pc_note_info){.kind = "unnamed",
                                   .code = codes[module->reason],
                                   .text = pc_arena_printf(&report->arena, "addresses in %s", module->path),
                                   .advice = module->advice,
                                   .offset = PC_NO_OFFSET,
                                   .count = module->addresses});
    }
}

void pc_report_list_notes(struct pc_report *report) {
    list_notes(report);
    list_inputs(report);
    list_modules(report);
}

const struct pc_note_info *pc_report_note_at(const struct pc_report *report, size_t index) {
    return index < report->listed.count ? &report->listed.at[index] : NULL;
}
