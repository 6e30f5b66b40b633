// Reads a pprof's sample types, its samples, and what it says of itself.
//
// A pprof sample has a value for each sample type, where ours have one event each. So each type becomes an
// event, and each value other than 0 a sample. The pair of types that we write for an event, "X_samples" and
// "X", becomes one event again.
#include "formats/pprof/reader.h"

#include "core/model/names.h"
#include "formats/pprof/comments.h"
#include "formats/pprof/reader_labels.h"

#include <stdio.h>

#define COUNT_SUFFIX "_samples"

/** A sample type. A counted event has two, and the first of them no `event`. */
struct column {
    uint32_t name, unit;
    int64_t scale; // From the file's unit to `unit`.
    uint32_t event;
    bool used;      // By a value other than 0.
    bool is_broken; // It could not be decoded, and may be noise.
};

struct reader {
    struct pc_pprof_tables tables;
    struct pc_pprof_labels labels;
    PC_VEC(struct column) columns;
    struct pc_map event_names;
    bool has_events;
    pc_u32_vec comments;
    pc_u32_vec frames;
    PC_VEC(uint8_t) cuts; // Beside `frames`.
};

static struct reader *reader_of(struct pc_pprof_tables *tables) {
    return PC_OUTER(tables, struct reader, tables);
}

/* ---- Sample types ---- */

/** Inputs may measure one thing in "ms" and in "nanoseconds". To add them up or compare them, pprof converts
 *  them (ScaleProfiles in its internal/measurement), and so do we. Returns the factor, and changes `unit`. */
static int64_t convert_unit(struct pc_pprof_tables *tables, uint32_t *unit) {
    struct pc_unit known = pc_unit_of(pc_profile_text(tables->profile, *unit));
    if (!tables->feed->job->merging || !known.base)
        return 1;
    *unit = pc_profile_string(tables->profile, pc_bytes_str(known.base));
    return (int64_t)known.scale;
}

static int64_t scaled(struct pc_pprof_tables *tables, int64_t value, int64_t scale) {
    if (__builtin_mul_overflow(value, scale, &value))
        pc_fail_at(tables->arena.ctx, PC_E_UNSUPPORTED, tables->offset,
                   "a value does not fit in 63 bits once it is converted to nanoseconds or bytes");
    return value;
}

static void add_column(struct reader *r, struct column column) {
    // Two may make one event, which is not known until all are there.
    if (!pc_within_limit(r->tables.arena.ctx, PC_LIMIT_EVENTS, r->columns.count / 2 + 1, r->tables.offset))
        return;
    if (!column.name) { // Unlike values are never summed, even in a file that has lost its names.
        char text[sizeof "unknown_18446744073709551615"];
        snprintf(text, sizeof text, "unknown_%zu", r->columns.count + 1);
        column.name = pc_profile_string(r->tables.profile, pc_bytes_str(text));
    }
    column.scale = convert_unit(&r->tables, &column.unit);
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
        struct pc_event_type event = {.unit = columns[i].unit, .counted = counted, .is_column = true};
        event.name = pc_pprof_unique_name(profile, &r->tables.arena, &r->event_names, columns[i].name);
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

static uint32_t stack_of(struct reader *r, const Pc__Pprof__Sample *from) {
    size_t depth = from->n_location_id;
    if (!PC_VEC_RESERVE(&r->tables.arena, &r->frames, depth + 1) ||
        !PC_VEC_RESERVE(&r->tables.arena, &r->cuts, depth + 1))
        return 0;
    for (size_t i = 0; i < depth; i++) {
        struct pc_pprof_location location = pc_pprof_location(&r->tables, from->location_id[i]);
        r->frames.at[i] = location.frame;
        r->cuts.at[i] = (uint8_t)location.cut;
    }
    size_t pruned = r->tables.pruner.drop ? pc_pprof_pruned_depth(r->cuts.at, depth) : 0;
    return pc_ok(r->tables.arena.ctx) ? pc_feed_stack(r->tables.feed, r->frames.at + pruned, depth - pruned)
                                      : 0;
}

/** No location has the id 0, so a run of them is a hole. */
static bool has_hole(const Pc__Pprof__Sample *from) {
    for (size_t i = 1; i < from->n_location_id; i++)
        if (from->location_id[i - 1] == 0 && from->location_id[i] == 0)
            return true;
    return false;
}

static void make_up_columns(struct reader *r, size_t count) {
    pc_pprof_damage(&r->tables, "the sample types are missing");
    if (!pc_within_limit(r->tables.arena.ctx, PC_LIMIT_EVENTS, count, r->tables.offset))
        return;
    for (size_t i = 0; i < count; i++)
        add_column(r, (struct column){0});
    make_events(r);
}

/** Returns how many samples that was, as the report counts them. */
static uint64_t feed_values(struct reader *r, struct pc_sample sample, const int64_t *values) {
    struct pc_pprof_tables *tables = &r->tables;
    uint64_t tally = 0;
    bool any_value = false;
    for (size_t i = 0; i < r->columns.count && pc_ok(tables->arena.ctx); i++) {
        bool counted = !r->columns.at[i].event;
        sample.count = counted ? values[i++] : 1;
        struct column *column = &r->columns.at[i];
        sample.period = scaled(tables, values[i], column->scale);
        sample.event = column->event;
        bool has_value = sample.period != 0 || (counted && sample.count != 0);
        column->used |= has_value;
        any_value |= has_value;
        // A sample of nothing but zeros weighs nothing, but pprof still lists it and its labels.
        bool keeps_zeros = !any_value && i + 1 == r->columns.count &&
                           tables->feed->job->plan.keeps_pprof_fields && !tables->feed->job->merging;
        if (has_value || keeps_zeros) {
            tally = pc_saturating_add(tally, pc_sample_tally(tables->profile, &sample));
            pc_feed_sample(tables->feed, &sample, NULL);
        }
    }
    return tally;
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
    if (has_hole(from)) {
        pc_pprof_damage(tables, "a sample has zeros in place of its locations");
        return;
    }
    struct pc_sample sample = {.stack = stack_of(r, from), .cpu = PC_NO_ID};
    struct pc_input_info *part = pc_pprof_read_labels(&r->labels, from, &sample);
    uint64_t tally = feed_values(r, sample, from->value);
    if (part)
        part->samples_read = pc_saturating_add(part->samples_read, tally);
}

/* ---- The profile's own fields ---- */

static void add_comments(struct reader *r, const struct pc_wire_field *field) {
    struct pc_pprof_tables *tables = &r->tables;
    if (field->type == PC_WIRE_VARINT)
        PC_VEC_PUSH(&tables->arena, &r->comments, pc_pprof_string(tables, (int64_t)field->value));
    for (struct pc_cursor packed = pc_cursor_over(field->bytes, false); packed.left > 0;) {
        uint32_t comment = pc_pprof_string(tables, (int64_t)pc_cursor_varint(&packed));
        if (!PC_VEC_PUSH(&tables->arena, &r->comments, comment))
            return;
    }
}

static void load_period_type(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__ValueType *from = message;
    tables->header.period_type = pc_pprof_string(tables, from->type);
    tables->header.period_unit = pc_pprof_string(tables, from->unit);
}

static void load_header(struct reader *r) {
    struct pc_pprof_tables *tables = &r->tables;
    uint64_t values[PC_PPROF_DOC_URL + 1] = {0};
    struct pc_pprof_walk walk = {0};
    for (struct pc_wire_field field; pc_pprof_next_field(tables, &walk, &field);) {
        if (field.number == PC_PPROF_COMMENT)
            add_comments(r, &field);
        else if (field.number < PC_COUNT(values))
            values[field.number] = field.value;
    }
    struct pc_metadata *metadata = &pc_job_input(tables->feed->job)->metadata;
    metadata->wall_start_ns = values[PC_PPROF_TIME_NANOS];
    metadata->duration_ns = values[PC_PPROF_DURATION_NANOS];

    struct pc_pprof_header *header = &tables->header;
    header->default_type = pc_pprof_string(tables, (int64_t)values[PC_PPROF_DEFAULT_SAMPLE_TYPE]);
    header->doc_url = pc_pprof_string(tables, (int64_t)values[PC_PPROF_DOC_URL]);
    header->keep_frames = pc_pprof_string(tables, (int64_t)values[PC_PPROF_KEEP_FRAMES]);
    if (pc_pprof_has_string(tables, (int64_t)values[PC_PPROF_KEEP_FRAMES])) // Else too much would be dropped.
        header->drop_frames = pc_pprof_string(tables, (int64_t)values[PC_PPROF_DROP_FRAMES]);
    pc_pprof_visit(tables, PC_PPROF_PERIOD_TYPE, &pc__pprof__value_type__descriptor, load_period_type);
    header->period =
        scaled(tables, (int64_t)values[PC_PPROF_PERIOD], convert_unit(tables, &header->period_unit));
}

/** As in pprof, the last sample type is the default; but not one that is empty. */
static uint32_t last_used_event(const struct reader *r) {
    for (size_t i = r->columns.count; i-- > 0;)
        if (r->columns.at[i].used)
            return r->columns.at[i].event;
    return 0;
}

/** Tells the profile which event the period is of, and which to open on. */
static void apply_header(struct reader *r) {
    struct pc_profile *profile = r->tables.profile;
    struct pc_pprof_header *header = &r->tables.header;
    header->type_count = r->columns.count;
    pc_pprof_header_add(profile, header);
    uint32_t measured = event_named(r, header->period_type);
    const struct pc_event_type *event = &profile->events.at[measured];
    if (!profile->period_event && event->name == header->period_type && event->unit == header->period_unit) {
        profile->period_event = measured;
        profile->period = header->period;
    } else if (measured && measured == profile->period_event && event->unit == header->period_unit) {
        profile->period = PC_MAX(profile->period, header->period);
    }
    if (!profile->main_event)
        profile->main_event = event_named(r, header->default_type);
    if (!profile->main_event)
        profile->main_event = last_used_event(r);
}

void pc_pprof_read(struct pc_feed *feed, struct pc_source *source) {
    struct reader r = {0};
    struct pc_bytes input = pc_source_peek(source, SIZE_MAX);
    pc_pprof_tables_init(&r.tables, feed, input, source->wrapper_damage != NULL);
    pc_pprof_labels_init(&r.labels, &r.tables);
    load_header(&r);
    pc_pprof_read_comments(feed->job, &r.tables.arena, &r.comments);
    pc_pprof_load_tables(&r.tables);
    pc_pprof_visit(&r.tables, PC_PPROF_SAMPLE_TYPE, &pc__pprof__value_type__descriptor, load_sample_type);
    pc_pprof_visit(&r.tables, PC_PPROF_SAMPLE, &pc__pprof__sample__descriptor, load_sample);
    if (!r.has_events)
        settle_columns(&r, 0);
    if (pc_ok(feed->job->ctx)) {
        apply_header(&r);
        pc_pprof_describe_parts(feed->job, &r.comments, &r.labels.part_by_id);
    }
    pc_source_advance(source, source->window.size);
    pc_arena_release(&r.tables.arena);
}
