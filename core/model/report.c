#include "core/model/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_NOTES_OF_A_KIND = 48,
    MOST_FINDINGS_OF_A_CODE = 1000,
    MOST_UNNAMED_MODULES = 1000,
    MOST_NOTE_BYTES = 2048
};

struct pc_report *pc_report_create(void) {
    struct pc_report *report = calloc(1, sizeof *report);
    if (!report)
        return NULL;
    pc_os_mutex_init(&report->lock);
    pc_context_init(&report->memory, NULL);
    report->arena.ctx = &report->memory;
    report->error = report->summary = report->json = "";
    return report;
}

void pc_report_destroy(struct pc_report *report) {
    if (report) {
        pc_arena_release(&report->arena);
        pc_os_mutex_deinit(&report->lock);
        free(report);
    }
}

static const char *keep(struct pc_report *report, const char *text) {
    return text ? pc_arena_printf(&report->arena, "%.*s", MOST_NOTE_BYTES, text) : "";
}

/** The note that is like `wanted`, if there is one; `*others` counts those of its kind before it. */
static struct pc_note *find(struct pc_report *report, const struct pc_note *wanted, size_t *others) {
    *others = 0;
    for (size_t i = 0; i < report->notes.count; i++) {
        struct pc_note *note = &report->notes.at[i];
        if (note->kind != wanted->kind)
            continue;
        if (strcmp(note->text, wanted->text) == 0 && strcmp(note->input, wanted->input) == 0)
            return note;
        ++*others;
    }
    return NULL;
}

static void add(struct pc_report *report, struct pc_note wanted) {
    pc_os_lock(&report->lock);
    if (wanted.kind == PC_NOTE_DROPPED || wanted.kind == PC_NOTE_FILTERED)
        report->samples.dropped += wanted.count;
    report->damage_count += wanted.kind == PC_NOTE_DAMAGE;

    size_t others = 0;
    struct pc_note *note = find(report, &wanted, &others);
    if (!note && others >= MOST_NOTES_OF_A_KIND) {
        wanted.text = "more of other kinds";
        wanted.code = "more";
        wanted.input = "";
        note = find(report, &wanted, &others);
    }
    if (note) {
        note->count = pc_saturating_add(note->count, wanted.count);
    } else {
        wanted.text = keep(report, wanted.text);
        wanted.input = keep(report, wanted.input);
        PC_VEC_PUSH(&report->arena, &report->notes, wanted);
    }
    pc_os_unlock(&report->lock);
}

void pc_report_note(struct pc_report *report, enum pc_note_kind kind, const char *code, uint64_t count,
                    const char *format, ...) {
    if (count == 0 && kind != PC_NOTE_WARNING && kind != PC_NOTE_HINT)
        return;
    char text[MOST_NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    pc_message_vprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add(report,
        (struct pc_note){
            .kind = kind, .code = code, .text = text, .input = "", .offset = PC_NO_OFFSET, .count = count});
}

void pc_report_damage(struct pc_report *report, const struct pc_context *ctx, uint64_t offset,
                      const char *format, ...) {
    if (!pc_ok(ctx)) // What a failed read or allocation leaves behind only looks like damage.
        return;
    char text[MOST_NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    pc_message_vprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add(report, (struct pc_note){.kind = PC_NOTE_DAMAGE,
                                 .code = "damaged-input",
                                 .text = text,
                                 .input = report->input_name ? report->input_name : "",
                                 .offset = offset,
                                 .count = 1});
}

/** Whether the finding is there already, or so many of its code that another would tell nothing. */
static bool has_enough(const struct pc_report *report, const struct pc_finding *wanted) {
    size_t others = 0;
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct pc_finding *known = &report->findings.at[i];
        if (known->code != wanted->code)
            continue;
        if (strcmp(known->text, wanted->text) == 0 && strcmp(known->input, wanted->input) == 0)
            return true;
        others++;
    }
    return others >= MOST_FINDINGS_OF_A_CODE;
}

void pc_report_finding(struct pc_report *report, enum pc_finding_code code, const char *input,
                       const char *advice, const char *format, ...) {
    char text[MOST_NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    pc_message_vprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pc_os_lock(&report->lock);
    if (!has_enough(report, &(struct pc_finding){.code = code, .input = input, .text = text}))
        PC_VEC_PUSH(&report->arena, &report->findings,
                    (struct pc_finding){.code = code,
                                        .input = keep(report, input),
                                        .text = keep(report, text),
                                        .advice = keep(report, advice)});
    pc_os_unlock(&report->lock);
}

void pc_report_left_out(struct pc_report *report, enum pc_left_out kind, const char *name, const char *why) {
    pc_os_lock(&report->lock);
    struct pc_left_out_input input = {.name = keep(report, name), .why = keep(report, why)};
    PC_VEC_PUSH(&report->arena, &report->left_out[kind], input);
    pc_os_unlock(&report->lock);
}

static uint64_t hash_of(const struct pc_report *report, const char *path, const char *build_id) {
    uint64_t hash = pc_hash_bytes(report->memory.seed, path, strnlen(path, MOST_NOTE_BYTES));
    return pc_hash_bytes(hash, build_id, strnlen(build_id, MOST_NOTE_BYTES));
}

struct pc_unnamed_module *pc_report_find_unnamed(struct pc_report *report, const char *path,
                                                 const char *build_id) {
    for (uint32_t row = report->unnamed_index.count; row < report->unnamed.count; row++) {
        const struct pc_unnamed_module *added = &report->unnamed.at[row];
        pc_index_add(&report->arena, &report->unnamed_index, hash_of(report, added->path, added->build_id),
                     row + 1);
    }
    struct pc_probe probe = pc_index_probe(&report->unnamed_index, hash_of(report, path, build_id));
    for (uint32_t id; (id = pc_probe_next(&probe));) {
        struct pc_unnamed_module *known = &report->unnamed.at[id - 1];
        if (strncmp(known->path, path, MOST_NOTE_BYTES) == 0 &&
            strncmp(known->build_id, build_id, MOST_NOTE_BYTES) == 0)
            return known;
    }
    return NULL;
}

void pc_report_unnamed(struct pc_report *report, const struct pc_unnamed_module *module) {
    pc_os_lock(&report->lock);
    struct pc_unnamed_module *same =
        pc_report_find_unnamed(report, module->path, module->build_id ? module->build_id : "");
    if (same)
        same->addresses += module->addresses;
    else if (report->unnamed.count >= MOST_UNNAMED_MODULES)
        report->unnamed_unlisted++;
    else
        PC_VEC_PUSH(&report->arena, &report->unnamed,
                    (struct pc_unnamed_module){.path = keep(report, module->path),
                                               .build_id = keep(report, module->build_id),
                                               .reason = module->reason,
                                               .advice = keep(report, module->advice),
                                               .addresses = module->addresses});
    pc_os_unlock(&report->lock);
}

void pc_report_enforce_strict(struct pc_report *report, struct pc_context *ctx) {
    pc_report_sort(report);
    for (size_t i = 0; report->strict && i < report->notes.count; i++) {
        const struct pc_note *note = &report->notes.at[i];
        if (note->kind == PC_NOTE_DAMAGE && note->offset != PC_NO_OFFSET)
            pc_fail(ctx, PC_E_STRICT, "%s: offset %" PRIu64 ": %s (refused by --strict)", note->input,
                    note->offset, note->text);
        else if (note->kind == PC_NOTE_DAMAGE)
            pc_fail(ctx, PC_E_STRICT, "%s: %s (refused by --strict)", note->input, note->text);
        else if ((note->kind == PC_NOTE_DROPPED || note->kind == PC_NOTE_DEGRADED) && note->count == 1)
            pc_fail(ctx, PC_E_STRICT, "would lose %s (only 1; refused by --strict)", note->text);
        else if (note->kind == PC_NOTE_DROPPED || note->kind == PC_NOTE_DEGRADED)
            pc_fail(ctx, PC_E_STRICT, "would lose %" PRIu64 " %s (refused by --strict)", note->count,
                    note->text);
    }
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_notes(const void *left, const void *right) {
    const struct pc_note *a = left, *b = right;
    int order = ORDER(a->kind, b->kind);
    order = order ? order : strcmp(a->input, b->input);
    order = order ? order : ORDER(a->offset, b->offset);
    order = order ? order : ORDER(b->count, a->count);
    return order ? order : strcmp(a->text, b->text);
}

static int compare_findings(const void *left, const void *right) {
    const struct pc_finding *a = left, *b = right;
    int order = ORDER(a->code, b->code);
    order = order ? order : strcmp(a->input, b->input);
    return order ? order : strcmp(a->text, b->text);
}

static int compare_unnamed(const void *left, const void *right) {
    const struct pc_unnamed_module *a = left, *b = right;
    int order = ORDER(b->percent, a->percent);
    order = order ? order : ORDER(b->addresses, a->addresses);
    order = order ? order : strcmp(a->path, b->path);
    return order ? order : strcmp(a->build_id, b->build_id);
}

void pc_report_sort(struct pc_report *report) {
    pc_arena_free(&report->arena, report->unnamed_index.slots);
    report->unnamed_index = (struct pc_index){0};
    if (report->notes.count)
        qsort(report->notes.at, report->notes.count, sizeof *report->notes.at, compare_notes);
    if (report->findings.count)
        qsort(report->findings.at, report->findings.count, sizeof *report->findings.at, compare_findings);
    if (report->unnamed.count)
        qsort(report->unnamed.at, report->unnamed.count, sizeof *report->unnamed.at, compare_unnamed);
}

const char *pc_finding_code_name(enum pc_finding_code code) {
    static const char *const names[PC_FINDING_CODES] = {
        [PC_FINDING_NO_CALL_CHAINS] = "no-call-chains", [PC_FINDING_BROKEN_STACKS] = "broken-stacks",
        [PC_FINDING_CUT_STACKS] = "cut-stacks",         [PC_FINDING_LOST_SAMPLES] = "lost-samples",
        [PC_FINDING_FEW_SAMPLES] = "few-samples",       [PC_FINDING_UNUSED_OPTION] = "unused-option",
    };
    return names[code];
}

const char *pc_unnamed_reason_name(enum pc_unnamed_reason reason) {
    static const char *const names[] = {"not found", "build id differs", "stripped", "unreadable"};
    return names[reason];
}

enum pc_outcome pc_report_outcome(const struct pc_report *report) {
    return report->outcome;
}

const struct pc_sample_counts *pc_report_samples(const struct pc_report *report) {
    return &report->samples;
}

const char *pc_report_format(const struct pc_report *report) {
    return report->format;
}

const char *pc_report_error(const struct pc_report *report) {
    return report->error;
}

const char *pc_report_summary(const struct pc_report *report) {
    return report->summary;
}

const char *pc_report_json(const struct pc_report *report) {
    return report->json;
}

double pc_report_worst_regression(const struct pc_report *report) {
    return report->worst_regression;
}

enum pc_gate pc_report_gate(const struct pc_report *report) {
    return report->gate;
}

const char *pc_report_gate_message(const struct pc_report *report) {
    return report->gate_message;
}
