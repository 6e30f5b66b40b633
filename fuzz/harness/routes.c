// The ways through the library that a reader's target takes, and what must hold after each.
#include "core/api/registry.h"
#include "fuzz/harness/fuzz.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum variant { RAW, DEFAULTS, OPTIONS, VARIANTS };

/** What a walk through the samples of a file found. */
struct totals {
    const char *only_event; // Set by the caller. If it is not NULL, other events are not summed.
    uint64_t count, period; // Both may wrap.
    char *counted_event;    // The first event that counts a sample, or NULL. The caller frees it.
    enum pc_status status;
    bool is_damaged;
};

struct pc_options pc_fuzz_options(void) {
    return (struct pc_options){.size = sizeof(struct pc_options),
                               .no_files = true,
                               .max_memory_bytes = 64 << 20,
                               .max_unpacked_bytes = 1 << 20};
}

static void expect(bool holds, const char *what, const struct pc_report *report) {
    if (!holds) {
        fprintf(stderr, "expected that %s\n%s\n", what, report ? pc_report_json(report) : "");
        abort();
    }
}

static bool is_printable(const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if ((*c < ' ' && *c != '\n') || *c == 0x7f || (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0))
            return false;
    }
    return true;
}

static void check_report(enum pc_status status, const struct pc_report *report) {
    expect(report != NULL, "there is a report", NULL);
    expect(is_printable(pc_report_error(report)) && is_printable(pc_report_summary(report)),
           "messages hold no control character", report);
    expect((status != PC_OK) == (*pc_report_error(report) != 0), "just the failures have an error", report);
    expect(status != PC_E_NOMEM && status != PC_E_IO, "no input is blamed on the machine", report);
}

static bool add_sample(void *user, const struct pc_sample_info *sample) {
    struct totals *totals = user;
    if (totals->only_event && strcmp(sample->event, totals->only_event) != 0)
        return true;
    if (sample->count != 0 && !totals->counted_event)
        totals->counted_event = strdup(sample->event);
    totals->count += (uint64_t)sample->count;
    totals->period += (uint64_t)sample->period;
    return true;
}

static bool is_of_another_format(const char *name, struct pc_bytes bytes) {
    for (const struct pc_format *const *format = pc_formats; *format; format++)
        if ((*format)->open_reader && strcmp((*format)->info.name, name) != 0 &&
            (*format)->probe(pc_bytes_first(bytes, PC_PROBE_BYTES)) >= PC_MATCH_LIKELY)
            return true;
    return false;
}

static void sum_samples(const char *format, struct pc_bytes bytes, struct totals *out) {
    struct pc_options options = pc_fuzz_options();
    options.from = format;
    options.raw = true;
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_input *input = pc_input_from_memory(bytes.data, bytes.size, format);
    struct pc_report *report = NULL;
    out->status = pc_converter_walk_samples(converter, input, add_sample, out, &report);
    check_report(out->status, report);
    out->is_damaged = pc_report_outcome(report) == PC_OUTCOME_DAMAGED;
    pc_report_destroy(report);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
}

static bool tells_of_degrading(const struct pc_report *report) {
    for (size_t i = 0; i < report->notes.count; i++)
        if (report->notes.at[i].kind == PC_NOTE_DEGRADED)
            return true;
    return false;
}

/** A conversion that succeeded under `raw`, and dropped no sample. */
struct conversion {
    const char *from;
    const struct pc_format *to;
    struct pc_bytes input, output;
    const struct pc_report *report;
};

static bool is_copy(const struct conversion *c) {
    return c->to->open_writer && strcmp(c->from, c->to->info.name) == 0;
}

/** A copy goes by records, and a record whose counters stand still is no sample. So a damaged recording that
 *  was copied may hold no sample, and reading fails where there is damage and nothing to save. */
static bool has_only_damage(const struct conversion *c, const struct totals *totals) {
    return is_copy(c) && totals->status == PC_E_CORRUPT && totals->count == 0;
}

/** The sum of periods that the output has to have. */
static uint64_t expected_period(const struct conversion *c, const struct totals *before) {
    if (!c->to->needs.one_event)
        return before->period;
    // Since no sample was dropped, only one event counts any. Others may still have sums, as in a pprof.
    struct totals main_event = {.only_event = before->counted_event};
    sum_samples(c->from, c->input, &main_event);
    free(main_event.counted_event);
    expect(main_event.period == before->period || tells_of_degrading(c->report),
           "the report tells of an event that was left out", c->report);
    return main_event.period;
}

static void compare_totals(const struct conversion *c, const struct totals *before,
                           const struct totals *after) {
    // Whether a walk passes a limit cannot be predicted. It resolves what a copy only passes on, and an
    // output may spell out what its input gave in a few bytes.
    if (before->status == PC_E_LIMIT || after->status == PC_E_LIMIT)
        return;
    expect(before->status == PC_OK || has_only_damage(c, before), "what was converted can be read",
           c->report);

    // We name the input's dialect, which detection might not have chosen. A copy may repair the feature that
    // shows the true one. It is then refused under the name that we gave, and another dialect's rules give
    // other totals, so there is nothing to compare.
    if (is_copy(c) && after->status == PC_E_FORMAT && is_of_another_format(c->to->info.name, c->output))
        return;
    expect(after->status == PC_OK || has_only_damage(c, after), "what was written can be read", c->report);

    // A copy keeps the surplus bytes of a broken record, and beside sound records they may be taken for a
    // sample. Only a second salvaging reader could say for which, so such a copy may gain samples, never
    // lose.
    if (is_copy(c) && before->is_damaged && after->is_damaged && after->count > before->count)
        return;

    const uint64_t period = expected_period(c, before);
    if (after->period != period)
        fprintf(stderr, "%" PRIu64 " samples, period %" PRIu64 "; as %s, %" PRIu64 ", period %" PRIu64 "\n",
                before->count, period, c->to->info.name, after->count, after->period);
    expect(after->period == period, "the totals survive", c->report);
}

static void check_totals(const struct conversion *c) {
    struct totals before = {0}, after = {0};
    sum_samples(c->from, c->input, &before);
    sum_samples(c->to->info.name, c->output, &after);
    compare_totals(c, &before, &after);
    free(before.counted_event);
    free(after.counted_event);
}

// As many options as go together, for the code that the defaults never reach.
static void add_options(struct pc_options *o) {
    static const char *const patterns[] = {"loader|^art", NULL}, *const tags[] = {"comm", "thread_comm",
                                                                                  NULL};
    o->compress = o->legacy_symbols = o->dedup_stack = o->each_sample = o->percpu_samples = true;
    o->annotate_frames = o->show_art_frames = o->show_event_counters = o->mark_incomplete = true;
    o->unwind = PC_UNWIND_ALWAYS;
    o->granularity = PC_BY_FUNCTION;
    o->max_chain_length = 20;
    o->remove_gaps = 3;
    o->remove_methods = o->aggregate_threads = patterns;
    o->tagroots = tags;
}

static void convert(const char *from, struct pc_bytes bytes, const struct pc_format *to,
                    enum variant variant) {
    struct pc_options options = pc_fuzz_options();
    options.from = from;
    options.to = to->info.name;
    options.raw = variant == RAW;
    if (variant == OPTIONS)
        add_options(&options);
    struct pc_input *input = pc_input_from_memory(bytes.data, bytes.size, "input");
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    const enum pc_status status = pc_convert(&options, input, output, &report);
    check_report(status, report);

    const struct pc_sample_counts *n = pc_report_samples(report);
    expect(status != PC_OK || n->read == n->written + n->dropped, "the books balance", report);
    if (status == PC_OK && variant == RAW && to->info.readable && n->written != 0 && n->dropped == 0) {
        struct conversion done = {.from = from, .to = to, .input = bytes, .report = report};
        done.output.data = pc_output_data(output, &done.output.size);
        check_totals(&done);
    }
    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
}

static const struct inspection {
    enum pc_status (*run)(struct pc_converter *, struct pc_input *, struct pc_output *, struct pc_report **);
    bool json;
    uint32_t memory_bytes; // Little of it makes perf's records be sorted through a spool.
} inspections[] = {{pc_converter_info, false, 6 << 20},
                   {pc_converter_info, true, 0},
                   {pc_converter_dump, false, 0},
                   {pc_converter_dump, true, 0}};

static bool check_printable(void *report, const void *data, size_t size) {
    for (const uint8_t *c = data; c < (const uint8_t *)data + size; c++)
        expect(*c >= ' ' || *c == '\n', "info and dump print no control character", report);
    return true;
}

static void inspect(const char *from, struct pc_bytes bytes, const struct inspection *inspection) {
    struct pc_options options = pc_fuzz_options();
    options.from = from;
    options.json = inspection->json;
    if (inspection->memory_bytes)
        options.max_memory_bytes = inspection->memory_bytes;
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_input *input = pc_input_from_memory(bytes.data, bytes.size, "input");
    struct pc_output *output = pc_output_to_callback(check_printable, NULL, "output");
    struct pc_report *report = NULL;
    const enum pc_status status = inspection->run(converter, input, output, &report);
    check_report(status, report);
    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
}

size_t pc_fuzz_route_count(void) {
    size_t count = PC_COUNT(inspections);
    for (const struct pc_format *const *format = pc_formats; *format; format++)
        count += (*format)->info.writable ? VARIANTS : 0;
    return count;
}

void pc_fuzz_take_route(size_t route, const char *format, struct pc_bytes input) {
    for (const struct pc_format *const *to = pc_formats; *to; to++) {
        if (!(*to)->info.writable)
            continue;
        if (route < VARIANTS) {
            convert(format, input, *to, (enum variant)route);
            return;
        }
        route -= VARIANTS;
    }
    inspect(format, input, &inspections[route]);
}
