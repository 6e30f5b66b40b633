#include "core/model/report_copy.h"

static const char *keep(struct pc_report *report, const char *text) {
    return pc_arena_text(&report->arena, text, strlen(text));
}

static void add_notes(struct pc_report *report, const struct pc_report *from) {
    for (size_t i = 0; i < from->notes.count; i++) {
        struct pc_note note = from->notes.at[i];
        note.text = keep(report, note.text);
        note.input = keep(report, note.input);
        PC_VEC_PUSH(&report->arena, &report->notes, note);
    }
    for (size_t i = 0; i < from->findings.count; i++) {
        const struct pc_finding *finding = &from->findings.at[i];
        pc_report_finding(report, finding->code, finding->input, finding->advice, "%s", finding->text);
    }
    for (size_t i = 0; i < from->unnamed.count; i++) {
        struct pc_unnamed_module module = from->unnamed.at[i];
        module.path = keep(report, module.path);
        module.build_id = keep(report, module.build_id);
        module.advice = keep(report, module.advice);
        PC_VEC_PUSH(&report->arena, &report->unnamed, module);
    }
}

bool pc_report_add(struct pc_report *report, const struct pc_report *from) {
    add_notes(report, from);
    for (enum pc_left_out kind = 0; kind < PC_LEFT_OUT_KINDS; kind++)
        for (size_t i = 0; i < from->left_out[kind].count; i++)
            pc_report_left_out(report, kind, from->left_out[kind].at[i].name, from->left_out[kind].at[i].why);
    report->format = report->format ? report->format : from->format;
    report->samples.read += from->samples.read;
    report->samples.dropped += from->samples.dropped;
    report->samples.lost += from->samples.lost;
    report->unnamed_unlisted += from->unnamed_unlisted;
    report->damage_count += from->damage_count;
    report->unverified |= from->unverified;
    report->selects_nothing |= from->selects_nothing;
    return pc_ok(&report->memory);
}

void pc_report_clear(struct pc_report *report) {
    pc_report_sort(report); // For the index that it drops.
    report->notes.count = report->findings.count = report->unnamed.count = 0;
    for (enum pc_left_out kind = 0; kind < PC_LEFT_OUT_KINDS; kind++)
        report->left_out[kind].count = 0;
    report->format = NULL;
    report->samples = (struct pc_sample_counts){0};
    report->unnamed_unlisted = report->damage_count = 0;
    report->unverified = report->selects_nothing = false;
}
