#include "formats/pprof/reader.h"

#include "core/base/text.h"
#include "formats/pprof/reader_tables.h"
#include "proto/pprof.pb-c.h"

#include <stdio.h>

#define COUNT_SUFFIX "_samples"

enum { LONGEST_ID_BYTES = 20 };

/** A sample type. A counted event has two, and the first of them no `event`. */
struct column {
    uint32_t name, unit;
    uint32_t event;
    bool used;      // By a value other than 0.
    bool is_broken; // It could not be decoded, and may be noise.
};

struct reader {
    struct pc_pprof_tables tables;
    PC_VEC(struct column) columns;
    bool has_events;
    uint32_t period_type; // Its name.
    pc_u32_vec frames;
    PC_VEC(struct pc_label) labels;
};

static struct reader *reader_of(struct pc_pprof_tables *tables) {
    return PC_OUTER(tables, struct reader, tables);
}

/* ---- Sample types ---- */

static void add_column(struct reader *r, struct column column) {
    // Equal ones are one event, so interning would not count them.
    if (!pc_within_limit(r->tables.arena.ctx, PC_LIMIT_EVENTS, r->columns.count / 2 + 1, r->tables.offset))
        return;
    if (!column.name) { // Unlike values are never summed, even in a file that has lost its names.
        char text[sizeof "unknown_18446744073709551615"];
        snprintf(text, sizeof text, "unknown_%zu", r->columns.count + 1);
        column.name = pc_profile_string(r->tables.profile, pc_bytes_str(text));
    }
    PC_VEC_PUSH(&r->tables.arena, &r->columns, column);
}

static void load_sample_type(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__ValueType *from = message;
    uint32_t name = from ? pc_pprof_string(tables, from->type) : 0;
    add_column(reader_of(tables), (struct column){.name = name,
                                                  .unit = from ? pc_pprof_string(tables, from->unit) : 0,
                                                  .is_broken = !from});
}

static bool counts_samples_of(const struct pc_profile *profile, struct column count, struct column sum) {
    struct pc_bytes name = pc_profile_text(profile, count.name);
    return pc_bytes_is(pc_profile_text(profile, count.unit), "count") && pc_bytes_ends(name, COUNT_SUFFIX) &&
           pc_bytes_equal(pc_bytes_of(name.data, name.size - strlen(COUNT_SUFFIX)),
                          pc_profile_text(profile, sum.name));
}

static void make_events(struct reader *r) {
    struct pc_profile *profile = r->tables.profile;
    struct column *columns = r->columns.at;
    for (size_t i = 0; i < r->columns.count && pc_ok(r->tables.arena.ctx); i++) {
        bool counted = i + 1 < r->columns.count && counts_samples_of(profile, columns[i], columns[i + 1]);
        i += counted;
        struct pc_event_type event = {
            .name = columns[i].name, .unit = columns[i].unit, .counted = counted, .is_column = true};
        columns[i].event = pc_profile_event(profile, &event);
    }
}

/** A broken sample type was one if the samples have a value for it. */
static void settle_columns(struct reader *r, size_t value_count) {
    size_t kept = 0;
    for (size_t i = 0; i < r->columns.count; i++)
        if (!r->columns.at[i].is_broken || value_count == r->columns.count)
            r->columns.at[kept++] = r->columns.at[i];
    r->columns.count = kept;
    r->has_events = true;
    make_events(r);
}

/** The event that has a column of this name, or 0. */
static uint32_t event_named(const struct reader *r, uint32_t name) {
    for (size_t i = 0; i < r->columns.count; i++)
        if (r->columns.at[i].name == name)
            return r->columns.at[i].event ? r->columns.at[i].event : r->columns.at[i + 1].event;
    return 0;
}

/* ---- Samples ---- */

static bool take_id(const struct pc_profile *profile, const struct pc_label *label, int32_t *out) {
    struct pc_bytes text = pc_profile_text(profile, label->text);
    uint64_t number = (uint64_t)label->number;
    if (pc_bytes_is(text, "-1")) // Unknown, as for a dying thread.
        return true;
    if (*out != PC_NO_ID || label->unit || text.size > LONGEST_ID_BYTES ||
        (label->text && !pc_text_number(text, 10, &number)) || number > INT32_MAX)
        return false;
    *out = (int32_t)number;
    return true;
}

static bool take_name(const struct pc_label *label, uint32_t *out) {
    if (*out || !label->text)
        return false;
    *out = label->text;
    return true;
}

/** Moves a label into the thread, if it is one of the thread's and has a value that fits. */
static bool take_thread_label(const struct pc_profile *profile, const struct pc_label *label,
                              struct pc_thread *thread) {
    struct pc_bytes key = pc_profile_text(profile, label->key);
    return (pc_bytes_is(key, "pid") && take_id(profile, label, &thread->pid)) ||
           (pc_bytes_is(key, "tid") && take_id(profile, label, &thread->tid)) ||
           (pc_bytes_is(key, "thread") && take_name(label, &thread->name)) ||
           (pc_bytes_is(key, "process") && take_name(label, &thread->process_name)) ||
           (pc_bytes_is(key, "recording") && take_name(label, &thread->recording));
}

static void set_labels(struct reader *r, struct pc_sample *sample, const Pc__Pprof__Sample *from) {
    struct pc_pprof_tables *tables = &r->tables;
    struct pc_thread thread = {.pid = PC_NO_ID, .tid = PC_NO_ID};
    r->labels.count = 0;
    for (size_t i = 0; i < from->n_label; i++) {
        struct pc_label label = {.number = from->label[i]->num,
                                 .key = pc_pprof_string(tables, from->label[i]->key)};
        label.text = pc_pprof_string(tables, from->label[i]->str);
        label.unit = pc_pprof_string(tables, from->label[i]->num_unit);
        if (label.key && !take_thread_label(tables->profile, &label, &thread))
            PC_VEC_PUSH(&tables->arena, &r->labels, label);
    }
    for (size_t i = r->labels.count; i-- > 0;) {
        struct pc_label label = r->labels.at[i];
        label.next = sample->labels;
        // The writer derives the pool from the thread's name.
        if (!thread.name || !pc_bytes_is(pc_profile_text(tables->profile, label.key), "threadpool"))
            sample->labels = pc_profile_label(tables->profile, label);
    }
    sample->thread = pc_feed_thread(tables->feed, thread);
}

static uint32_t stack_of(struct reader *r, const Pc__Pprof__Sample *from) {
    if (!PC_VEC_RESERVE(&r->tables.arena, &r->frames, from->n_location_id))
        return 0;
    for (size_t i = 0; i < from->n_location_id; i++)
        r->frames.at[i] = pc_pprof_frame(&r->tables, from->location_id[i]);
    return pc_ok(r->tables.arena.ctx) ? pc_feed_stack(r->tables.feed, r->frames.at, from->n_location_id, 0)
                                      : 0;
}

static void make_up_columns(struct reader *r, size_t count) {
    pc_pprof_damage(&r->tables, "the sample types are missing");
    if (!pc_within_limit(r->tables.arena.ctx, PC_LIMIT_EVENTS, count, r->tables.offset))
        return;
    for (size_t i = 0; i < count; i++)
        add_column(r, (struct column){0});
    make_events(r);
}

static void load_sample(struct pc_pprof_tables *tables, const void *message) {
    struct reader *r = reader_of(tables);
    const Pc__Pprof__Sample *from = message;
    if (!r->has_events)
        settle_columns(r, from->n_value);
    if (r->columns.count == 0 && from->n_value > 0)
        make_up_columns(r, from->n_value);
    if (from->n_value != r->columns.count) {
        pc_pprof_damage(tables, "a sample does not have one value for each sample type");
        return;
    }
    struct pc_sample sample = {.stack = stack_of(r, from), .cpu = PC_NO_ID};
    set_labels(r, &sample, from);
    for (size_t i = 0; i < from->n_value && pc_ok(tables->arena.ctx); i++) {
        bool counted = !r->columns.at[i].event;
        sample.count = counted ? from->value[i++] : 1;
        sample.period = from->value[i];
        sample.event = r->columns.at[i].event;
        if (sample.period != 0 || (counted && sample.count != 0)) {
            r->columns.at[i].used = true;
            pc_feed_sample(tables->feed, &sample, NULL);
        }
    }
}

/* ---- The profile's own fields ---- */

static void add_comments(struct pc_pprof_tables *tables, const struct pc_wire_field *field) {
    struct pc_profile *profile = tables->profile;
    if (field->type == PC_WIRE_VARINT)
        PC_VEC_PUSH(&profile->arena, &profile->comments, pc_pprof_string(tables, (int64_t)field->value));
    for (struct pc_cursor packed = pc_cursor_over(field->bytes, false); packed.left > 0;) {
        uint32_t comment = pc_pprof_string(tables, (int64_t)pc_cursor_varint(&packed));
        if (!PC_VEC_PUSH(&profile->arena, &profile->comments, comment))
            return;
    }
}

/** As in pprof, the last sample type is the default; but not one that is empty. */
static uint32_t last_used_event(const struct reader *r) {
    for (size_t i = r->columns.count; i-- > 0;)
        if (r->columns.at[i].used)
            return r->columns.at[i].event;
    return 0;
}

static void load_period_type(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__ValueType *from = message;
    reader_of(tables)->period_type = pc_pprof_string(tables, from->type);
}

static void load_scalars(struct reader *r) {
    struct pc_pprof_tables *tables = &r->tables;
    struct pc_profile *profile = tables->profile;
    struct pc_job *job = tables->feed->job;
    uint64_t values[PC_PPROF_DOC_URL + 1] = {0};
    struct pc_pprof_walk walk = {0};
    for (struct pc_wire_field field; pc_pprof_next_field(tables, &walk, &field);) {
        if (field.number == PC_PPROF_COMMENT)
            add_comments(tables, &field);
        else if (field.number < PC_COUNT(values))
            values[field.number] = field.value;
    }
    pc_job_input(job)->metadata.wall_start_ns = values[PC_PPROF_TIME_NANOS];
    pc_job_input(job)->metadata.duration_ns = values[PC_PPROF_DURATION_NANOS];
    if (!profile->period_event)
        profile->period_event = event_named(r, r->period_type);
    if (profile->period_event && !profile->period)
        profile->period = (int64_t)values[PC_PPROF_PERIOD];
    if (!profile->main_event)
        profile->main_event =
            event_named(r, pc_pprof_string(tables, (int64_t)values[PC_PPROF_DEFAULT_SAMPLE_TYPE]));
    if (!profile->main_event)
        profile->main_event = last_used_event(r);
    if (values[PC_PPROF_DROP_FRAMES])
        pc_report_note(job->report, PC_NOTE_OMITTED, 1, "drop_frames patterns, whose frames are kept");
}

void pc_pprof_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {
        .tables = {.feed = feed, .profile = feed->job->profile, .arena = {.ctx = feed->job->ctx}}};
    r.tables.input = pc_source_peek(source, SIZE_MAX);
    pc_pprof_load_tables(&r.tables, source->wrapper_damage != NULL);
    pc_pprof_visit(&r.tables, PC_PPROF_SAMPLE_TYPE, &pc__pprof__value_type__descriptor, load_sample_type);
    pc_pprof_visit(&r.tables, PC_PPROF_SAMPLE, &pc__pprof__sample__descriptor, load_sample);
    if (!r.has_events)
        settle_columns(&r, 0);
    pc_pprof_visit(&r.tables, PC_PPROF_PERIOD_TYPE, &pc__pprof__value_type__descriptor, load_period_type);
    if (pc_ok(feed->job->ctx))
        load_scalars(&r);
    pc_source_advance(source, source->window.size);
    pc_arena_release(&r.tables.arena);
}
