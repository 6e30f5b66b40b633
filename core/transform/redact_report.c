#include "core/transform/redact_report.h"

#include "core/transform/private_text.h"

static const char *redact_sentence(struct pc_report *report, const char *text) {
    struct pc_buffer redacted = {.arena = &report->arena};
    pc_redact_message(pc_bytes_str(text), &redacted);
    return pc_buffer_cstr(&redacted);
}

static void redact_left_out(struct pc_report *report) {
    for (enum pc_left_out kind = 0; kind < PC_LEFT_OUT_KINDS; kind++) {
        for (size_t i = 0; i < report->left_out[kind].count; i++) {
            struct pc_left_out_input *input = &report->left_out[kind].at[i];
            const char *name = pc_copy_file_name(&report->arena, input->name);
            if (kind != PC_LEFT_OUT_FAILED)
                input->why = pc_copy_file_name(&report->arena, input->why);
            else if (pc_bytes_starts(pc_bytes_str(input->why), input->name)) // Its folders may have blanks.
                input->why = pc_arena_printf(&report->arena, "%s%s", name, input->why + strlen(input->name));
            input->why = redact_sentence(report, input->why);
            input->name = name;
        }
    }
}

void pc_redact_report(struct pc_report *report) {
    for (size_t i = 0; i < report->findings.count; i++) {
        struct pc_finding *finding = &report->findings.at[i];
        finding->input = pc_copy_file_name(&report->arena, finding->input);
        finding->text = redact_sentence(report, finding->text);
        finding->advice = redact_sentence(report, finding->advice);
    }
    for (size_t i = 0; i < report->notes.count; i++) {
        report->notes.at[i].input = pc_copy_file_name(&report->arena, report->notes.at[i].input);
        report->notes.at[i].text = redact_sentence(report, report->notes.at[i].text);
    }
    for (size_t i = 0; i < report->unnamed.count; i++) {
        report->unnamed.at[i].path = redact_sentence(report, report->unnamed.at[i].path);
        report->unnamed.at[i].advice = redact_sentence(report, report->unnamed.at[i].advice);
    }
    redact_left_out(report);
    pc_report_sort(report);
}
