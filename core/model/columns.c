#include "core/model/columns.h"

#include <inttypes.h>

enum { SCHEMA_VERSION = 1 };

/** In the order of jsonl's rows. */
enum column {
    ID,
    SCHEMA,
    FORMAT,
    STATUS,
    SAMPLES_READ,
    SAMPLES_LOST,
    START,
    DURATION,
    FIRST_OF_METADATA, // One for each pc_metadata_key.
    SALVAGED = FIRST_OF_METADATA + PC_META_COUNT,
    COLUMN_COUNT
};

static const char *name_of(unsigned column) {
    static const char *const names[COLUMN_COUNT] = {
        [ID] = "id",          [SCHEMA] = "schema_version",     [FORMAT] = "format",
        [STATUS] = "status",  [SAMPLES_READ] = "samples_read", [SAMPLES_LOST] = "samples_lost",
        [START] = "start_ns", [DURATION] = "duration_ns",      [SALVAGED] = "salvaged",
    };
    return names[column] ? names[column]
                         : pc_metadata_name((enum pc_metadata_key)(column - FIRST_OF_METADATA));
}

/** COLUMN_COUNT if there is none. */
static unsigned column_named(const char *name) {
    unsigned column = 0;
    while (column < COLUMN_COUNT && strcmp(name_of(column), name) != 0)
        column++;
    return column;
}

bool pc_is_standard_column(const char *name) {
    return column_named(name) < COLUMN_COUNT;
}

void pc_list_standard_columns(struct pc_buffer *out) {
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        pc_buffer_printf(out, "%s%s", column ? ", " : "", name_of(column));
}

/* ---- Values ---- */

struct value {
    enum { TEXT, NUMBER, TRUTH } kind;
    const char *text; // NULL for an unknown value of any column.
    uint64_t number;
};

static struct value number(uint64_t value) {
    return (struct value){.kind = NUMBER, .number = value};
}

/** Warehouses have signed numbers. */
static struct value number_unless_zero(uint64_t value) {
    return value && value <= INT64_MAX ? number(value) : (struct value){.text = NULL};
}

static struct value value_of(const struct pc_input_info *recording, unsigned column) {
    switch (column) {
    case ID:
        return (struct value){.text = recording->digest};
    case SCHEMA:
        return number(SCHEMA_VERSION);
    case FORMAT:
        return (struct value){.text = recording->format};
    case STATUS:
        return (struct value){.text = recording->damaged || recording->salvaged ? "damaged" : "ok"};
    case SAMPLES_READ:
        return number(recording->samples_read);
    case SAMPLES_LOST:
        return number(recording->samples_lost);
    case START:
        return number_unless_zero(pc_input_wall_start_ns(recording));
    case DURATION:
        return number_unless_zero(pc_input_duration_ns(recording));
    case SALVAGED:
        return (struct value){.kind = TRUTH, .number = recording->salvaged};
    default:
        return (struct value){.text = recording->metadata.text[column - FIRST_OF_METADATA]};
    }
}

static const char *meta_value(const struct pc_metadata *metadata, const char *name) {
    const char *key =
        pc_bytes_starts(pc_bytes_str(name), PC_META_PREFIX) ? name + strlen(PC_META_PREFIX) : name;
    for (size_t i = 0; i < metadata->other.count; i++)
        if (strcmp(metadata->other.at[i].key, key) == 0)
            return metadata->other.at[i].value;
    return NULL;
}

const char *pc_recording_column(struct pc_arena *arena, const struct pc_input_info *recording,
                                const char *name) {
    const unsigned column = column_named(name);
    if (column == COLUMN_COUNT)
        return meta_value(&recording->metadata, name);
    const struct value value = value_of(recording, column);
    if (value.kind == TRUTH)
        return value.number ? "true" : "false";
    return value.kind == NUMBER ? pc_arena_printf(arena, "%" PRIu64, value.number) : value.text;
}

bool pc_profile_has_column(const struct pc_profile *profile, const char *name) {
    for (size_t i = 0; i < profile->inputs.count; i++) {
        const struct pc_input_info *input = &profile->inputs.at[i];
        if (meta_value(&input->metadata, name))
            return true;
        for (size_t part = 0; part < input->parts.count; part++)
            if (meta_value(&input->parts.at[part].metadata, name))
                return true;
    }
    return pc_is_standard_column(name);
}

/* ---- JSON ---- */

static void add_column(struct pc_json *json, const struct pc_input_info *recording, unsigned column) {
    const struct value value = value_of(recording, column);
    if (value.kind == TRUTH)
        pc_json_bool(json, name_of(column), value.number);
    else if (value.kind == NUMBER)
        pc_json_uint(json, name_of(column), value.number);
    else
        pc_json_string(json, name_of(column), value.text);
}

static void add_columns_from(struct pc_json *json, const struct pc_input_info *recording, unsigned first) {
    for (unsigned column = first; column < COLUMN_COUNT; column++)
        add_column(json, recording, column);
    pc_json_open(json, "meta", '[');
    for (size_t i = 0; i < recording->metadata.other.count; i++) {
        pc_json_open(json, NULL, '{');
        pc_json_string(json, "key", recording->metadata.other.at[i].key);
        pc_json_string(json, "value", recording->metadata.other.at[i].value);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

void pc_recording_columns_json(struct pc_json *json, const struct pc_input_info *recording) {
    add_columns_from(json, recording, ID);
}

void pc_recording_columns_for_report(struct pc_json *json, const struct pc_input_info *recording) {
    add_column(json, recording, ID);
    add_columns_from(json, recording, SAMPLES_READ);
}

/* ---- A profile's recordings ---- */

static void add_row(struct pc_recording_rows *rows, struct pc_arena *arena, const struct pc_profile *profile,
                    const struct pc_input_info *recording) {
    const uint32_t id = pc_strings_find(&profile->arena, &profile->strings, pc_bytes_str(recording->digest));
    if (PC_VEC_PUSH(arena, &rows->list, *recording) && id && !pc_map_get(&rows->number_by_id, id, 0))
        pc_map_put(arena, &rows->number_by_id, id, 0, (uint32_t)rows->list.count);
}

void pc_recording_rows_init(struct pc_recording_rows *rows, struct pc_arena *arena,
                            const struct pc_profile *profile) {
    *rows = (struct pc_recording_rows){0};
    for (size_t i = 0; i < profile->inputs.count; i++) {
        struct pc_input_info rest = profile->inputs.at[i]; // A merge counts only for samples of no part.
        for (size_t part = 0; part < rest.parts.count; part++) {
            add_row(rows, arena, profile, &rest.parts.at[part]);
            rest.samples_read -= PC_MIN(rest.samples_read, rest.parts.at[part].samples_read);
        }
        if (rest.parts.count == 0 || rest.samples_read)
            add_row(rows, arena, profile, &rest);
    }
}

const struct pc_input_info *pc_recording_of_thread(const struct pc_recording_rows *rows,
                                                   const struct pc_profile *profile, uint32_t thread) {
    const uint32_t id = profile->threads.at[thread].recording;
    const uint32_t number = id ? pc_map_get(&rows->number_by_id, id, 0) : 0;
    if (number)
        return &rows->list.at[number - 1];
    return rows->list.count == 1 ? &rows->list.at[0] : NULL;
}
