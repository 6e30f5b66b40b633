// Writes a pprof: its sample types and what it says of itself, then its samples, and last the tables that
// those refer to. Fields may come in any order, so each part is streamed out as soon as it is known.
#include "formats/pprof/writer.h"

#include "core/aggregate/packed_values.h"
#include "core/io/protobuf.h"
#include "formats/pprof/comments.h"
#include "formats/pprof/fields.h"
#include "formats/pprof/form.h"
#include "formats/pprof/header.h"
#include "formats/pprof/service.h"
#include "formats/pprof/writer_samples.h"
#include "proto/pprof.pb-c.h"

#include <math.h>

enum { LARGE_PROFILE_SAMPLES = 250000 };

struct sums {
    int64_t count, period;
    bool has_samples;
};

struct writer {
    struct pc_pprof_output output;
    const struct sums *sums; // By event.
    struct pc_pprof_columns columns;
    struct pc_map type_names; // Those that were written.
    uint32_t main_type;       // The name of the main event's.
};

static void write_sample_type(struct writer *w, uint32_t name, struct pc_bytes unit) {
    Pc__Pprof__ValueType type = PC__PPROF__VALUE_TYPE__INIT;
    type.type = pc_pprof_string_index(&w->output, name);
    type.unit = pc_pprof_text_index(&w->output, unit);
    pc_protobuf_pack_field(&w->output.sink->out, PC_PPROF_SAMPLE_TYPE, &type.base);
    w->columns.count++;
}

static void write_types_of_event(struct writer *w, uint32_t id, struct pc_buffer *text) {
    struct pc_profile *profile = w->output.profile;
    struct pc_event_type event = profile->events.at[id];
    uint32_t name, count_name;
    do { // The two names have to stay a pair, so the event is renamed if either is taken.
        name = pc_pprof_unique_name(profile, text->arena, &w->type_names, event.name);
        text->size = 0;
        pc_buffer_bytes(text, pc_profile_text(profile, name));
        pc_buffer_str(text, "_samples");
        count_name = event.counted ? pc_profile_own_string(profile, pc_buffer_view(text)) : 0;
    } while (count_name && pc_map_get(&w->type_names, count_name, 0) && pc_ok(text->arena->ctx));
    if (event.counted) {
        pc_map_put(text->arena, &w->type_names, count_name, 0, 1);
        write_sample_type(w, count_name, pc_bytes_str("count"));
    }
    w->columns.of_event[id] = (uint32_t)w->columns.count;
    write_sample_type(w, name, pc_profile_text(profile, event.unit));
    if (id == profile->main_event)
        w->main_type = name;
}

static void write_sample_types(struct writer *w) {
    struct pc_profile *profile = w->output.profile;
    struct pc_buffer text = {.arena = w->output.arena};
    for (uint32_t id = 1; id < profile->events.count; id++)
        if (profile->events.at[id].is_column || w->sums[id].has_samples || id == profile->main_event)
            write_types_of_event(w, id, &text);
    if (w->columns.count == 0) // pprof wants one even without samples.
        write_sample_type(w, pc_profile_own_string(profile, pc_bytes_str("samples")), pc_bytes_str("count"));
}

static void write_standard_types(struct writer *w) {
    struct pc_profile *profile = w->output.profile;
    struct pc_event_type *event = &profile->events.at[profile->main_event];
    event->name = w->main_type = pc_profile_own_string(profile, pc_bytes_str("cpu"));
    event->unit = pc_profile_own_string(profile, pc_bytes_str("nanoseconds"));
    write_sample_type(w, pc_profile_own_string(profile, pc_bytes_str("samples")), pc_bytes_str("count"));
    w->columns.of_event[profile->main_event] = (uint32_t)w->columns.count;
    write_sample_type(w, event->name, pc_profile_text(profile, event->unit));
}

static int64_t sampling_period(const struct pc_profile *profile, const struct sums *sums) {
    const struct pc_counter *counter = &profile->events.at[profile->main_event].counter;
    if (counter->known && !counter->by_frequency)
        return (int64_t)counter->interval;
    if (counter->known && counter->interval && pc_event_in_nanoseconds(profile, profile->main_event))
        return (int64_t)(1000000000 / counter->interval);
    const struct sums *main = &sums[profile->main_event];
    return profile->events.at[profile->main_event].counted && main->count > 0 ? main->period / main->count
                                                                              : 0;
}

/** The period that the inputs stated, or else that of the main event. */
static void set_period(struct writer *w, Pc__Pprof__Profile *message) {
    const struct pc_profile *profile = w->output.profile;
    const struct pc_pprof_header *header = pc_pprof_header_of_all(profile);
    const struct pc_event_type *event =
        &profile->events.at[profile->period_event ? profile->period_event : profile->main_event];
    uint32_t type = event->name, unit = event->unit;
    message->period = profile->period_event ? profile->period : sampling_period(profile, w->sums);
    if (header && !profile->period_event) {
        type = header->period_type;
        unit = header->period_unit;
        message->period = header->period;
    }
    message->period_type->type = pc_pprof_string_index(&w->output, type);
    message->period_type->unit = pc_pprof_string_index(&w->output, unit);
}

/** As in pprof's merges: the earliest start, and the sum of the durations. */
static void set_times(const struct pc_profile *profile, Pc__Pprof__Profile *message) {
    for (size_t i = 0; i < profile->inputs.count; i++) {
        int64_t start = (int64_t)pc_input_wall_start_ns(&profile->inputs.at[i]);
        int64_t duration = (int64_t)pc_input_duration_ns(&profile->inputs.at[i]);
        if (start != 0 && (message->time_nanos == 0 || start < message->time_nanos))
            message->time_nanos = start;
        if (__builtin_add_overflow(message->duration_nanos, duration, &message->duration_nanos))
            message->duration_nanos = duration > 0 ? INT64_MAX : INT64_MIN;
    }
}

/** A single pprof keeps its choice, even that of having none, as long as it keeps its types. */
static uint32_t default_type(const struct writer *w) {
    const struct pc_pprof_header *header = pc_pprof_header_of_all(w->output.profile);
    bool keeps_choice = !w->output.job->options->standard_types && header && header->input_count == 1 &&
                        header->type_count == w->columns.count &&
                        (!header->default_type || pc_map_get(&w->type_names, header->default_type, 0));
    return keeps_choice ? header->default_type : w->main_type;
}

/** Patterns are handed on only if they hold for every input, as pprof applies them to all samples. */
static void set_patterns(struct writer *w, Pc__Pprof__Profile *message) {
    struct pc_job *job = w->output.job;
    const struct pc_pprof_header *header = pc_pprof_header_of_all(job->profile);
    if (header) {
        message->drop_frames = pc_pprof_string_index(&w->output, header->drop_frames);
        message->keep_frames = pc_pprof_string_index(&w->output, header->keep_frames);
    }
    const struct pc_pprof_header *any = job->profile->pprof_header;
    if (any && any->any_drop_frames && !message->drop_frames && !job->plan.viewer_defaults)
        pc_report_note(job->report, PC_NOTE_OMITTED, "drop-frames", 1,
                       "drop_frames patterns, whose frames are kept");
}

static void write_description(struct writer *w) {
    struct pc_pprof_output *output = &w->output;
    Pc__Pprof__Profile message = PC__PPROF__PROFILE__INIT;
    pc_u32_vec comments = {0};
    pc_pprof_make_comments(output->job, output->arena, &comments);
    message.comment = pc_arena_array(output->arena, comments.count, sizeof *message.comment);
    for (; message.comment && message.n_comment < comments.count; message.n_comment++)
        message.comment[message.n_comment] = pc_pprof_string_index(output, comments.at[message.n_comment]);
    Pc__Pprof__ValueType period_type = PC__PPROF__VALUE_TYPE__INIT;
    message.period_type = &period_type;
    set_period(w, &message);
    set_times(output->profile, &message);
    set_patterns(w, &message);
    message.default_sample_type = pc_pprof_string_index(output, default_type(w));
    if (output->profile->pprof_header)
        message.doc_url = pc_pprof_string_index(output, output->profile->pprof_header->doc_url);
    pc_protobuf_pack(&output->sink->out, &message.base);
}

static void add_to_sums(struct sums *sums, const struct pc_total *total) {
    struct sums *of_event = &sums[total->event];
    *of_event = (struct sums){.count = pc_wrapping_add(of_event->count, total->count),
                              .period = pc_wrapping_add(of_event->period, total->period),
                              .has_samples = true};
}

/** By event; NULL on failure. */
static struct sums *sum_up(struct pc_arena *arena, const struct pc_profile *profile, size_t first,
                           size_t end) {
    struct sums *sums = pc_arena_array(arena, profile->events.count, sizeof *sums);
    for (size_t i = first; sums && i < end; i++) {
        add_to_sums(sums, &profile->totals.at[i]);
        for (struct pc_packed_reader r = pc_packed_values_of(profile, i); pc_read_packed_value(&r);)
            add_to_sums(sums, &r.value);
    }
    return sums;
}

static void apply_options(struct pc_job *job, struct pc_arena *arena) {
    struct pc_pprof_header *header = job->profile->pprof_header;
    if (header && job->options->redact) { // These never went through the stream.
        header->doc_url = header->drop_frames = header->keep_frames = 0;
        header->mappings.count = 0;
    }
    if (job->options->standard_types) {
        pc_pprof_keep_cpu_time(job, arena);
        pc_report_enforce_strict(job->report, job->ctx); // Before anything reaches a pipe.
    }
    pc_pprof_add_labels(job, arena);
}

void pc_pprof_write(struct pc_job *job, struct pc_sink *sink) {
    struct pc_arena arena = {.ctx = job->ctx};
    struct pc_profile *profile = job->profile;
    apply_options(job, &arena);
    struct writer w = {.sums = sum_up(&arena, profile, 0, profile->totals.count)};
    w.columns.of_event = pc_arena_array(&arena, profile->events.count, sizeof *w.columns.of_event);
    pc_pprof_output_init(&w.output, job, &arena, sink);
    pc_sink_use_gzip(sink);
    if (pc_ok(job->ctx)) {
        (job->options->standard_types ? write_standard_types : write_sample_types)(&w);
        write_description(&w);
        pc_pprof_write_samples(&w.output, &w.columns);
        pc_pprof_write_tables(&w.output);
    }
    if (profile->totals.count > LARGE_PROFILE_SAMPLES && job->options->granularity == PC_BY_ADDRESS)
        pc_report_note(job->report, PC_NOTE_HINT, "large-output", 0,
                       "pprof is slow to open a profile this large; --granularity function and "
                       "--no-thread-labels shrink it");
    pc_arena_release(&arena);
}

/** -value * to / from. */
static int64_t scaled_negative(int64_t value, int64_t to, int64_t from) {
    if (to == from || from == 0)
        return (int64_t)(0 - (uint64_t)value);
    return -llround(fmax(fmin((double)value * ((double)to / (double)from), 9e18), -9e18));
}

void pc_pprof_write_difference(struct pc_job *job, size_t base_totals, struct pc_sink *sink) {
    struct pc_arena arena = {.ctx = job->ctx};
    struct pc_profile *profile = job->profile;
    const struct sums *base = sum_up(&arena, profile, 0, base_totals);
    const struct sums *wanted =
        job->options->normalize ? sum_up(&arena, profile, base_totals, profile->totals.count) : base;
    struct pc_label mark = {.key = pc_profile_string(profile, pc_bytes_str("pprof::base"))};
    mark.text = pc_profile_string(profile, pc_bytes_str("true"));
    for (size_t i = 0; base && wanted && i < base_totals; i++) {
        struct pc_total *total = &profile->totals.at[i];
        total->count = scaled_negative(total->count, wanted[total->event].count, base[total->event].count);
        total->period =
            scaled_negative(total->period, wanted[total->event].period, base[total->event].period);
        mark.next = total->labels;
        total->labels = pc_profile_label(profile, mark);
    }
    pc_arena_release(&arena);
    pc_pprof_write(job, sink);
}
