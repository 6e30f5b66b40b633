// The ways through the library that a reader's target takes, and what must hold after each.
#include "core/api/registry.h"
#include "fuzz/harness/fuzz.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum variant { RAW, DEFAULTS, OPTIONS, VARIANTS };

struct totals {
    uint64_t count, period; // Both may wrap.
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

// False if it passed a limit, which any step may. Other failures abort, but for two around a copy. It
// counts records, and those whose counters stand still are no samples, so a damaged source may have none.
// And it may repair the feature which shows that the file is of another dialect than we claimed.
static bool sum_samples(const char *format, struct pc_bytes bytes, bool was_copied, struct totals *out) {
    struct pc_options options = pc_fuzz_options();
    options.from = format;
    options.raw = true;
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_input *input = pc_input_from_memory(bytes.data, bytes.size, format);
    struct pc_report *report = NULL;
    const enum pc_status status = pc_converter_walk_samples(converter, input, add_sample, out, &report);
    check_report(status, report);
    out->is_damaged = pc_report_outcome(report) == PC_OUTCOME_DAMAGED;
    const bool read = status == PC_OK || (was_copied && status == PC_E_CORRUPT && out->count == 0);
    const bool other_dialect = was_copied && status == PC_E_FORMAT && is_of_another_format(format, bytes);
    expect(read || other_dialect || status == PC_E_LIMIT, "what was converted or written can be read",
           report);
    pc_report_destroy(report);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
    return read;
}

static bool tells_of_degrading(const struct pc_report *report) {
    for (size_t i = 0; i < report->notes.count; i++)
        if (report->notes.at[i].kind == PC_NOTE_DEGRADED)
            return true;
    return false;
}

static void check_totals(const char *from, struct pc_bytes input, const struct pc_format *to,
                         struct pc_bytes output, const struct pc_report *report) {
    struct totals before = {0}, after = {0};
    const bool was_copied = to->open_writer && strcmp(from, to->info.name) == 0;
    if (!sum_samples(from, input, was_copied, &before) ||
        !sum_samples(to->info.name, output, was_copied, &after))
        return;
    // A copy keeps the bytes that a record has over. Beside sound records, a sample may show among them.
    if (was_copied && before.is_damaged && after.is_damaged && after.count > before.count)
        return;
    // A format of one event has one number for each stack, which may be either of the two. It may
    // also have left out an event that counts no sample, if it says so.
    const bool kept = after.period == before.period ||
                      (to->needs.one_event && (after.period == before.count || tells_of_degrading(report)));
    if (!kept)
        fprintf(stderr, "%" PRIu64 " samples, period %" PRIu64 "; as %s, %" PRIu64 ", period %" PRIu64 "\n",
                before.count, before.period, to->info.name, after.count, after.period);
    expect(kept, "the totals survive", report);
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
        struct pc_bytes written;
        written.data = pc_output_data(output, &written.size);
        check_totals(from, bytes, to, written, report);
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
