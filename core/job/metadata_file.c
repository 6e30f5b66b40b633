#include "core/job/metadata_file.h"

#include "core/base/text.h"
#include "core/io/json_reader.h"
#include "core/io/lines.h"
#include "core/io/path.h"
#include "core/model/columns.h"

#include <inttypes.h>

enum { MOST_COLUMNS = 256, MOST_NESTING = 64 };

struct cell {
    uint32_t column, value; // Strings of `columns` and `values`.
    uint32_t next;          // Of the same input.
};

/** All that the lines say about one input. */
struct entry {
    uint64_t line;
    uint32_t first_cell, last_cell;
};

struct pc_metadata_file {
    struct pc_arena arena;
    const char *path;
    struct pc_os_status status;
    struct pc_strings inputs; // Real paths, and the endings of paths. An id is a row of `entries` too.
    struct pc_strings columns, values;
    PC_VEC(struct entry) entries;
    PC_VEC(struct cell) cells;
    struct pc_map value_of_cell; // By entry and column.
    const char *ignored;
};

/* ---- Paths ---- */

/** Without "./" and repeated slashes, and with Windows' backslashes as slashes. False if it is too long. */
static bool tidy_path(const char *path, char out[static PC_OS_PATH_BYTES]) {
    size_t size = 0;
    if (strlen(path) >= PC_OS_PATH_BYTES)
        return false;
    const bool is_absolute = *path == '/';
    for (path += strspn(path, "/\\"); *path; path += strspn(path, "/\\")) {
        const size_t length = strcspn(path, "/\\");
        if (length != 1 || *path != '.') {
            if (size || is_absolute)
                out[size++] = '/';
            memcpy(out + size, path, length);
            size += length;
        }
        path += length;
    }
    out[size] = '\0';
    return true;
}

static bool find_real_path(const struct pc_metadata_file *file, const char *path,
                           char out[static PC_OS_PATH_BYTES]) {
    return !file->arena.ctx->limits.no_files && pc_os_real_path(path, out);
}

/** The string of `inputs` for a line's path. 0 for one that can name nothing. */
static uint32_t add_input(struct pc_metadata_file *file, const char *path) {
    char tidy[PC_OS_PATH_BYTES], beside[PC_OS_PATH_BYTES], real[PC_OS_PATH_BYTES];
    if (!tidy_path(strcmp(path, "-") == 0 ? "standard input" : path, tidy) || !*tidy)
        return 0;
    const bool exists =
        (pc_path_is_relative(tidy) &&
         pc_path_printf(beside, "%.*s%s", pc_path_folder_length(file->path), file->path, tidy) &&
         find_real_path(file, beside, real)) ||
        find_real_path(file, tidy, real);
    return pc_strings_intern(&file->arena, &file->inputs, pc_bytes_str(exists ? real : tidy));
}

/** The entry of the longest ending, by whole parts, or 0. */
static uint32_t find_ending(const struct pc_metadata_file *file, const char *path) {
    uint32_t entry = 0;
    for (struct pc_bytes rest = pc_bytes_str(path); rest.size && !entry; pc_text_split(&rest, '/'))
        entry = pc_strings_find(&file->arena, &file->inputs, rest);
    return entry;
}

struct pc_metadata_match pc_metadata_file_find(const struct pc_metadata_file *file, const char *input_name) {
    char real[PC_OS_PATH_BYTES], tidy[PC_OS_PATH_BYTES];
    const bool exists = find_real_path(file, input_name, real);
    uint32_t entry = exists ? pc_strings_find(&file->arena, &file->inputs, pc_bytes_str(real)) : 0;
    const bool is_by_ending = !entry;
    if (!entry && tidy_path(input_name, tidy))
        entry = find_ending(file, tidy);
    if (!entry && exists)
        entry = find_ending(file, real);
    return (struct pc_metadata_match){
        .entry = entry, .line = entry ? file->entries.at[entry].line : 0, .is_by_ending = is_by_ending};
}

/* ---- Columns ---- */

/** PC_META_COUNT if there is none. */
static enum pc_metadata_key key_named(const char *name) {
    enum pc_metadata_key key = 0;
    while (key < PC_META_COUNT && strcmp(pc_metadata_name(key), name) != 0)
        key++;
    return key;
}

static bool is_time(const char *column) {
    return strcmp(column, "start_ns") == 0 || strcmp(column, "duration_ns") == 0;
}

static bool can_be_supplied(const char *column) {
    return *column &&
           (!pc_is_standard_column(column) || key_named(column) < PC_META_COUNT || is_time(column));
}

static void supply_other(struct pc_arena *arena, struct pc_metadata *metadata, const char *key,
                         struct pc_bytes value) {
    for (size_t i = 0; i < metadata->other.count; i++) {
        if (strcmp(metadata->other.at[i].key, key) == 0) {
            metadata->other.at[i].value = pc_arena_text(arena, value.data, value.size);
            return;
        }
    }
    pc_metadata_add_other(arena, metadata, pc_bytes_str(key), value);
}

void pc_metadata_file_supply(const struct pc_metadata_file *file, uint32_t entry, struct pc_arena *arena,
                             struct pc_metadata *metadata) {
    for (uint32_t id = entry ? file->entries.at[entry].first_cell : 0; id; id = file->cells.at[id].next) {
        const char *column = (const char *)pc_strings_get(&file->columns, file->cells.at[id].column).data;
        const struct pc_bytes value = pc_strings_get(&file->values, file->cells.at[id].value);
        if (key_named(column) < PC_META_COUNT)
            pc_metadata_set(arena, metadata, key_named(column), value);
        else if (is_time(column))
            pc_text_number(value, 10,
                           strcmp(column, "start_ns") == 0 ? &metadata->wall_start_ns
                                                           : &metadata->duration_ns);
        else
            supply_other(arena, metadata, column, value);
    }
}

bool pc_metadata_file_has_column(const struct pc_metadata_file *file, const char *name) {
    return pc_strings_find(&file->arena, &file->columns, pc_bytes_str(name)) != 0;
}

const char *pc_metadata_file_ignored(const struct pc_metadata_file *file) {
    return file->ignored;
}

/* ---- Reading ---- */

struct line {
    struct pc_metadata_file *file;
    struct pc_arena arena;
    const struct pc_line_reader *reader;
    const char *input;
    PC_VEC(struct cell) cells;
};

static void refuse(const struct line *line, const char *why) {
    pc_source_fail(line->reader->source, PC_E_CORRUPT, line->reader->offset, "line %" PRIu64 ": %s",
                   line->reader->number, why);
}

/** The text of a plain value, which is empty for null. */
static struct pc_bytes text_of(const struct pc_json_reader *json) {
    if (json->token == PC_JSON_TRUE || json->token == PC_JSON_FALSE)
        return pc_bytes_str(json->token == PC_JSON_TRUE ? "true" : "false");
    return json->token == PC_JSON_NULL ? pc_bytes_str("") : pc_bytes_until_nul(json->text);
}

static void take_cell(struct line *line, const char *column, struct pc_bytes value) {
    struct pc_metadata_file *file = line->file;
    const struct cell cell = {.column = pc_strings_intern(&file->arena, &file->columns, pc_bytes_str(column)),
                              .value = pc_strings_intern(&file->arena, &file->values, value)};
    if (cell.column > MOST_COLUMNS)
        refuse(line, pc_arena_printf(&line->arena, "there are more than %d columns", MOST_COLUMNS));
    else if (value.size && is_time(column) && !pc_text_number(value, 10, &(uint64_t){0}))
        refuse(line, pc_arena_printf(&line->arena, "%s takes a whole number of nanoseconds", column));
    else if (cell.value && pc_within_limit(file->arena.ctx, PC_LIMIT_NAME, value.size, PC_NO_OFFSET))
        PC_VEC_PUSH(&line->arena, &line->cells, cell);
}

/** "App Version", from the head of a spreadsheet, is app_version. Other keys stay as they are. */
static const char *column_for(struct pc_arena *arena, struct pc_bytes key) {
    struct pc_buffer plain = {.arena = arena};
    for (size_t i = 0; i < key.size; i++) {
        const uint8_t c = key.data[i];
        pc_buffer_char(&plain, (char)(c == ' ' || c == '-' ? '_' : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c));
    }
    const char *name = pc_buffer_cstr(&plain);
    const bool is_known = strcmp(name, "input") == 0 || key_named(name) < PC_META_COUNT;
    return is_known ? name : pc_arena_text(arena, key.data, key.size);
}

static void read_member(struct line *line, struct pc_json_reader *json) {
    const char *column = column_for(&line->arena, pc_text_trim(json->text));
    const enum pc_json_token token = pc_json_next(json);
    if (strcmp(column, "input") == 0) {
        if (token == PC_JSON_STRING && !line->input)
            line->input = pc_arena_text(&line->arena, json->text.data, json->text.size);
        else
            pc_json_refuse(json, "\"input\" has to be one path, in quotes");
    } else if (token >= PC_JSON_STRING && can_be_supplied(column)) {
        take_cell(line, column, text_of(json));
    } else if (!line->file->ignored) {
        line->file->ignored = pc_arena_printf(&line->file->arena, "%.100s", column);
    }
    pc_json_skip(json);
}

static void parse(struct line *line, struct pc_bytes text) {
    const struct pc_input input = {.kind = PC_INPUT_MEMORY, .name = line->file->path, .memory = text};
    struct pc_source *source = pc_source_open(line->arena.ctx, &input);
    if (!source)
        return;
    struct pc_json_reader json;
    pc_json_reader_init(&json, source, &line->arena, MOST_NESTING);
    const bool is_object = pc_json_next(&json) == PC_JSON_OBJECT;
    while (is_object && pc_ok(line->arena.ctx) && pc_json_next(&json) == PC_JSON_KEY)
        read_member(line, &json);
    pc_json_next(&json); // Finds anything that follows the object.
    if (!is_object || json.is_cut)
        refuse(line, "it is no whole JSON object; --metadata takes one on each line, such as "
                     "{\"input\": \"a.data\", \"device\": \"Pixel 9\"}");
    else if (json.fault)
        refuse(line, json.fault);
    pc_source_close(source);
}

static void add_cell(struct line *line, uint32_t id, struct cell cell) {
    struct pc_metadata_file *file = line->file;
    struct entry *entry = &file->entries.at[id];
    const uint32_t earlier = pc_map_get(&file->value_of_cell, id, cell.column),
                   row = (uint32_t)file->cells.count;
    if (earlier && earlier != cell.value)
        refuse(line,
               pc_arena_printf(&line->arena, "%.200s has been given another %.100s already", line->input,
                               (const char *)pc_strings_get(&file->columns, cell.column).data));
    if (earlier || !pc_map_put(&file->arena, &file->value_of_cell, id, cell.column, cell.value) ||
        !PC_VEC_PUSH(&file->arena, &file->cells, cell))
        return;
    *(entry->last_cell ? &file->cells.at[entry->last_cell].next : &entry->first_cell) = row;
    entry->last_cell = row;
}

static void read_line(struct pc_metadata_file *file, const struct pc_line_reader *reader,
                      struct pc_bytes text) {
    struct pc_context *ctx = file->arena.ctx;
    struct line line = {.file = file, .arena = {.ctx = ctx}, .reader = reader};
    parse(&line, text);
    const uint32_t id = line.input && pc_ok(ctx) ? add_input(file, line.input) : 0;
    if (!id)
        refuse(&line, "it has no \"input\" with the path of a recording");
    else if (PC_VEC_COVER(&file->arena, &file->entries, id) && !file->entries.at[id].line)
        file->entries.at[id].line = reader->number;
    for (size_t i = 0; i < line.cells.count && pc_ok(ctx); i++)
        add_cell(&line, id, line.cells.at[i]);
    pc_arena_release(&line.arena);
}

struct pc_metadata_file *pc_metadata_file_create(struct pc_context *ctx, const struct pc_input *input) {
    struct pc_metadata_file *file = pc_arena_create(ctx, sizeof *file);
    if (!file)
        return NULL;
    file->path = pc_arena_text(&file->arena, input->name, strlen(input->name));
    if (input->kind == PC_INPUT_PATH && !ctx->limits.no_files)
        pc_os_status(file->path, &file->status);
    PC_VEC_RESIZE(&file->arena, &file->cells, 1);
    struct pc_line_reader reader;
    pc_line_reader_open(&reader, ctx, input);
    for (struct pc_bytes text; pc_ok(ctx) && pc_line_reader_next(&reader, &text);)
        if (pc_text_trim(text).size)
            read_line(file, &reader, text);
    pc_line_reader_close(&reader);
    if (pc_ok(ctx))
        return file;
    pc_metadata_file_destroy(file);
    return NULL;
}

void pc_metadata_file_destroy(struct pc_metadata_file *file) {
    pc_arena_destroy(file);
}

bool pc_metadata_file_is_current(const struct pc_metadata_file *file, const char *path) {
    struct pc_os_status now;
    if (strcmp(file->path, path) != 0 || file->arena.ctx->limits.no_files || !pc_os_status(path, &now) ||
        !pc_os_same_file(&now, &file->status))
        return false;
    return now.kind != PC_OS_REGULAR ||
           (now.size == file->status.size && now.changed_ns == file->status.changed_ns);
}
