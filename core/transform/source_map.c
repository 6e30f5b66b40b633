#include "core/transform/source_map.h"

#include "core/io/container.h"
#include "core/io/json_reader.h"

#include <stdlib.h>

enum { MAX_DEPTH = 64 };

struct pc_source_map {
    const char *origin; // The name of the file that it is from.
    uint64_t offset;    // Of `mappings` in that file.
    struct pc_bytes mappings;
    size_t first_source, source_count;
    size_t first_segment, segment_count;
    bool is_decoded;
};

/** From its place in the compiled code on, up to the next segment of the line. All count from 0. */
struct pc_map_segment {
    uint32_t line, column;
    uint32_t source; // NO_SOURCE for code that the compiler made up.
    uint32_t original_line, original_column;
};

#define NO_SOURCE UINT32_MAX

void pc_source_maps_init(struct pc_source_maps *maps, struct pc_arena *arena) {
    *maps = (struct pc_source_maps){.arena = arena};
}

/* ---- Reading the JSON ---- */

static struct pc_bytes keep(struct pc_arena *arena, struct pc_bytes text) {
    const void *copy = pc_arena_copy(arena, text.data, text.size);
    return copy ? pc_bytes_of(copy, text.size) : pc_bytes_str("");
}

/** Reads the members of an object. False if they are not those of a source map. */
static bool read_map(struct pc_source_maps *maps, struct pc_json_reader *json, struct pc_source_map *out) {
    bool has_mappings = false;
    while (pc_json_next(json) == PC_JSON_KEY) {
        const bool is_sources = pc_bytes_is(json->text, "sources");
        const bool is_mappings = pc_bytes_is(json->text, "mappings");
        const enum pc_json_token token = pc_json_next(json);
        if (is_mappings && token == PC_JSON_STRING) {
            has_mappings = true;
            out->offset = json->offset;
            out->mappings = keep(maps->arena, json->text);
        } else if (is_sources && token == PC_JSON_ARRAY) {
            out->first_source = maps->sources.count;
            for (; pc_json_next_item(json); pc_json_skip(json))
                PC_VEC_PUSH(maps->arena, &maps->sources, keep(maps->arena, json->text));
            out->source_count = maps->sources.count - out->first_source;
        }
        pc_json_skip(json);
    }
    return has_mappings && out->source_count;
}

/** Returns how many maps there are. */
static size_t read_maps(struct pc_source_maps *maps, struct pc_json_reader *json, const char *origin) {
    size_t count = 0;
    if (pc_json_next(json) != PC_JSON_OBJECT)
        return 0;
    while (pc_json_next(json) == PC_JSON_KEY) {
        const uint32_t id = pc_strings_intern(maps->arena, &maps->keys, json->text);
        struct pc_source_map map = {.origin = origin};
        if (pc_json_next(json) == PC_JSON_OBJECT && read_map(maps, json, &map) && id &&
            PC_VEC_COVER(maps->arena, &maps->maps, id)) {
            maps->maps.at[id] = map;
            count++;
        }
        pc_json_skip(json);
    }
    return count;
}

void pc_source_maps_add(struct pc_source_maps *maps, const struct pc_input *input) {
    struct pc_source *source = pc_source_open_unwrapped(maps->arena->ctx, input, PC_UNVERIFIED_REFUSE);
    if (!source)
        return;
    struct pc_json_reader json;
    pc_json_reader_init(&json, source, &source->arena, MAX_DEPTH);
    const size_t count = read_maps(maps, &json, input->name);
    if (pc_json_reader_finish(&json) && !count)
        pc_fail(source->ctx, PC_E_USAGE, "%s is no sourceMaps.map of an ArkTS build: it maps no file",
                input->name);
    pc_source_close(source);
}

/* ---- Decoding `mappings` ----
 *
 * Semicolons part the lines, and commas a line's segments. A segment is 1, 4 or 5 numbers: its column,
 * source, original line, original column and name, each as the difference from the segment before.
 */

/** A number is written in base 64, five bits a digit, the lowest first. The sixth bit says that more follow,
 *  and the lowest bit of all is the sign. */
static bool take_number(struct pc_bytes *text, int64_t *out) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 35 && text->size; shift += 5) {
        const char *digit = memchr(digits, text->data[0], sizeof digits - 1);
        if (!digit)
            return false;
        *text = pc_bytes_after(*text, 1);
        value |= (uint64_t)((digit - digits) & 31) << shift;
        if (digit - digits < 32) {
            *out = value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
            return true;
        }
    }
    return false;
}

enum { COLUMN, SOURCE, ORIGINAL_LINE, ORIGINAL_COLUMN, NAME, FIELDS };

/** Adds the segment's numbers to `fields`. Returns how many it has, or 0 if it is not sound. */
static unsigned take_segment(struct pc_bytes *text, int64_t fields[static FIELDS]) {
    unsigned count = 0;
    for (; text->size && text->data[0] != ',' && text->data[0] != ';'; count++) {
        int64_t change = 0;
        if (count == FIELDS || !take_number(text, &change))
            return 0;
        fields[count] += change;
        if (fields[count] < -1 || fields[count] >= INT32_MAX || (fields[count] < 0 && count != NAME))
            return 0;
    }
    return count == 1 || count > ORIGINAL_COLUMN ? count : 0;
}

static int compare_segments(const void *left, const void *right) {
    const struct pc_map_segment *a = left, *b = right;
    const uint32_t keys[][2] = {{a->line, b->line},
                                {a->column, b->column},
                                {a->source, b->source},
                                {a->original_line, b->original_line},
                                {a->original_column, b->original_column}};
    for (size_t i = 0; i < PC_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void decode(struct pc_source_maps *maps, struct pc_source_map *map) {
    int64_t fields[FIELDS] = {0};
    uint32_t line = 0;
    map->is_decoded = true;
    map->first_segment = maps->segments.count;
    for (struct pc_bytes rest = map->mappings; rest.size && pc_ok(maps->arena->ctx);) {
        if (rest.data[0] == ';' || rest.data[0] == ',') {
            if (rest.data[0] == ';') {
                line++;
                fields[COLUMN] = 0;
            }
            rest = pc_bytes_after(rest, 1);
            continue;
        }
        const unsigned count = take_segment(&rest, fields);
        if (!count || (uint64_t)fields[SOURCE] >= map->source_count) {
            pc_fail(maps->arena->ctx, PC_E_CORRUPT, "%s: the mappings at offset %llu are damaged",
                    map->origin, (unsigned long long)map->offset);
            return;
        }
        PC_VEC_PUSH(maps->arena, &maps->segments,
                    (struct pc_map_segment){.line = line,
                                            .column = (uint32_t)fields[COLUMN],
                                            .source = count == 1 ? NO_SOURCE : (uint32_t)fields[SOURCE],
                                            .original_line = (uint32_t)fields[ORIGINAL_LINE],
                                            .original_column = (uint32_t)fields[ORIGINAL_COLUMN]});
    }
    map->segment_count = maps->segments.count - map->first_segment;
    if (map->segment_count)
        qsort(maps->segments.at + map->first_segment, map->segment_count, sizeof *maps->segments.at,
              compare_segments);
}

/* ---- Looking up ---- */

/** How many of the segments begin before that place. */
static size_t count_before(const struct pc_map_segment *segments, size_t count, uint32_t line,
                           uint32_t column) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (segments[middle].line < line ||
            (segments[middle].line == line && segments[middle].column < column))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/** The place counts from 1. NULL if the map does not tell where it came from. */
static const struct pc_map_segment *find_segment(const struct pc_map_segment *segments, size_t count,
                                                 uint32_t line, uint32_t column) {
    const size_t first = count_before(segments, count, line - 1, 0),
                 end = count_before(segments, count, line, 0);
    if (first == end)
        return NULL;
    // Without a column, the line will do unless it holds several original ones, as with the option -compact.
    if (!column && (segments[first].original_line != segments[end - 1].original_line ||
                    segments[first].source != segments[end - 1].source))
        return NULL;
    const size_t after = count_before(segments, count, line - 1, column);
    const struct pc_map_segment *segment = &segments[after > first ? after - 1 : first];
    return segment->source == NO_SOURCE ? NULL : segment;
}

bool pc_source_maps_translate(struct pc_source_maps *maps, struct pc_script_place *place) {
    const uint32_t id = pc_strings_find(maps->arena, &maps->keys, place->file);
    if (!id || id >= maps->maps.count || !maps->maps.at[id].source_count)
        return false;
    struct pc_source_map *map = &maps->maps.at[id];
    if (!map->is_decoded)
        decode(maps, map);
    const struct pc_map_segment *segment = place->line && map->segment_count
                                               ? find_segment(maps->segments.at + map->first_segment,
                                                              map->segment_count, place->line, place->column)
                                               : NULL;
    const struct pc_bytes *sources = maps->sources.at + map->first_source;
    if (segment)
        *place = (struct pc_script_place){.file = sources[segment->source],
                                          .line = segment->original_line + 1,
                                          .column = place->column ? segment->original_column + 1 : 0};
    else
        *place = (struct pc_script_place){.file = map->source_count == 1 ? sources[0] : place->file};
    return true;
}
