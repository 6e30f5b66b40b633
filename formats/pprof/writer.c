// Writes a pprof: what it says of itself, then its samples, then its tables.
#include "formats/pprof/writer.h"

#include "core/io/protobuf.h"
#include "formats/pprof/writer_samples.h"
#include "proto/pprof.pb-c.h"

#include <inttypes.h>
#include <math.h>

enum { FIELD_SAMPLE_TYPE = 1, MOST_COMMENTS = 24, LARGE_PROFILE_SAMPLES = 250000 };

struct sums {
    int64_t count, period;
    bool has_samples;
};

static void write_sample_type(struct pc_pprof_tables *t, int64_t name, int64_t unit) {
    Pc__Pprof__ValueType type = PC__PPROF__VALUE_TYPE__INIT;
    type.type = name;
    type.unit = unit;
    pc_protobuf_pack_field(&t->sink->out, FIELD_SAMPLE_TYPE, &type.base);
}

static void write_sample_types(struct pc_pprof_tables *t, const struct sums *sums,
                               struct pc_pprof_columns *columns) {
    const struct pc_profile *profile = t->profile;
    for (uint32_t id = 1; id < profile->events.count; id++) {
        struct pc_event_type event = profile->events.at[id];
        if (!event.is_column && !sums[id].has_samples && id != profile->main_event) // Never sampled.
            continue;
        if (event.counted) {
            struct pc_buffer text = {.arena = t->arena};
            pc_buffer_bytes(&text, pc_profile_text(profile, event.name));
            pc_buffer_str(&text, "_samples");
            int64_t name = pc_pprof_text(t, pc_buffer_view(&text));
            write_sample_type(t, name, pc_pprof_text(t, pc_bytes_str("count")));
            columns->count++;
        }
        int64_t name = pc_pprof_string(t, event.name);
        write_sample_type(t, name, pc_pprof_string(t, event.unit));
        columns->of_event[id] = (uint32_t)columns->count++;
    }
    if (columns->count == 0) { // pprof wants one even without samples.
        int64_t name = pc_pprof_text(t, pc_bytes_str("samples"));
        write_sample_type(t, name, pc_pprof_text(t, pc_bytes_str("count")));
        columns->count++;
    }
}

struct comments {
    int64_t at[MOST_COMMENTS];
    size_t count;
};

static void add_comment_string(struct comments *comments, int64_t string) {
    for (size_t i = 0; i < comments->count; i++)
        if (comments->at[i] == string)
            return;
    comments->at[comments->count++] = string;
}

static void add_comment(struct pc_pprof_tables *t, struct comments *comments, const char *text) {
    if (comments->count < MOST_COMMENTS)
        add_comment_string(comments, pc_pprof_text(t, pc_bytes_str(text)));
}

static void add_metadata(struct pc_pprof_tables *t, struct comments *comments,
                         const struct pc_input_info *input) {
    // pprof heads every report with the comments, except for those that begin with '#'.
    static const struct {
        enum pc_metadata_key key;
        const char *label;
    } shown[] = {{PC_META_DEVICE, "Device"},           {PC_META_APP, "App"},
                 {PC_META_APP_VERSION, "App version"}, {PC_META_COMMAND, "Command"},
                 {PC_META_OS_BUILD, "#OS build"},      {PC_META_HOSTNAME, "#Host"},
                 {PC_META_KERNEL, "#Kernel"},          {PC_META_ARCH, "#Architecture"}};
    for (size_t i = 0; i < PC_COUNT(shown) && comments->count < MOST_COMMENTS; i++)
        if (input->metadata.text[shown[i].key])
            add_comment(
                t, comments,
                pc_arena_printf(t->arena, "%s: %.1000s", shown[i].label, input->metadata.text[shown[i].key]));
    if (input->samples_lost)
        add_comment(t, comments,
                    pc_arena_printf(t->arena, "The recorder lost %" PRIu64 " samples", input->samples_lost));
    if (input->damaged)
        add_comment(t, comments, "The recording was damaged; this is what could be saved");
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

static void write_description(struct pc_pprof_tables *t, const struct sums *sums) {
    const struct pc_profile *profile = t->profile;
    Pc__Pprof__Profile message = PC__PPROF__PROFILE__INIT;
    struct comments comments = {0};
    for (size_t i = 0; i < profile->comments.count && comments.count < MOST_COMMENTS; i++)
        add_comment_string(&comments, pc_pprof_string(t, profile->comments.at[i]));
    for (size_t i = 0; i < profile->inputs.count; i++) {
        const struct pc_input_info *input = &profile->inputs.at[i];
        int64_t start = (int64_t)pc_input_wall_start_ns(input);
        if (start > 0 && (message.time_nanos == 0 || start < message.time_nanos))
            message.time_nanos = start;
        message.duration_nanos =
            pc_wrapping_add(message.duration_nanos, (int64_t)pc_input_duration_ns(input));
        add_metadata(t, &comments, input);
    }
    message.n_comment = comments.count;
    message.comment = comments.at;

    const struct pc_event_type *measured =
        &profile->events.at[profile->period_event ? profile->period_event : profile->main_event];
    Pc__Pprof__ValueType period_type = PC__PPROF__VALUE_TYPE__INIT;
    period_type.type = pc_pprof_string(t, measured->name);
    period_type.unit = pc_pprof_string(t, measured->unit);
    message.period_type = &period_type;
    message.period = profile->period_event ? profile->period : sampling_period(profile, sums);
    message.default_sample_type = pc_pprof_string(t, profile->events.at[profile->main_event].name);
    pc_protobuf_pack(&t->sink->out, &message.base);
}

/** By event; NULL on failure. */
static struct sums *sum_up(struct pc_arena *arena, const struct pc_profile *profile, size_t first,
                           size_t end) {
    struct sums *sums = pc_arena_array(arena, profile->events.count, sizeof *sums);
    for (size_t i = first; sums && i < end; i++) {
        const struct pc_total *total = &profile->totals.at[i];
        struct sums *of_event = &sums[total->event];
        *of_event = (struct sums){.count = pc_wrapping_add(of_event->count, total->count),
                                  .period = pc_wrapping_add(of_event->period, total->period),
                                  .has_samples = true};
    }
    return sums;
}

void pc_pprof_write(struct pc_job *job, struct pc_sink *sink) {
    struct pc_arena arena = {.ctx = job->ctx};
    struct pc_profile *profile = job->profile;
    struct pc_pprof_tables tables = {.profile = profile, .arena = &arena, .sink = sink};
    struct pc_pprof_columns columns = {
        .of_event = pc_arena_array(&arena, profile->events.count, sizeof *columns.of_event)};
    const struct sums *sums = sum_up(&arena, profile, 0, profile->totals.count);
    pc_sink_use_gzip(sink);
    if (sums && columns.of_event) {
        write_sample_types(&tables, sums, &columns);
        write_description(&tables, sums);
        pc_pprof_write_samples(&tables, &columns);
        pc_pprof_write_tables(&tables);
    }
    if (profile->totals.count > LARGE_PROFILE_SAMPLES && job->options->granularity == PC_BY_ADDRESS)
        pc_report_note(job->report, PC_NOTE_HINT, 0,
                       "pprof is slow to open a profile this large; --granularity function and "
                       "--no-thread-labels shrink it");
    pc_arena_release(&arena);
}

/** `value`, negated and times `to` / `from`. */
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
