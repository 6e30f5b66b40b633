#include "formats/pprof/reader_tables.h"

#include "core/base/plural.h"
#include "formats/pprof/form.h"
#include "formats/pprof/reader_resume.h"
#include "proto/pprof.pb-c.h"

enum { POLL_FIELDS = 4096 };

void pc_pprof_damage(struct pc_pprof_tables *tables, const char *what) {
    if (pc_ok(tables->arena.ctx))
        pc_report_damage(tables->feed->job->report, tables->arena.ctx, tables->offset, "%s", what);
}

static void note_missing(struct pc_pprof_tables *tables, enum pc_pprof_field kind) {
    static const char *const messages[] = {[PC_PPROF_MAPPING] = "mappings are missing",
                                           [PC_PPROF_LOCATION] = "locations are missing",
                                           [PC_PPROF_FUNCTION] = "functions are missing",
                                           [PC_PPROF_STRING] = "strings are missing"};
    if (!(tables->missing >> kind & 1))
        pc_pprof_damage(tables, messages[kind]);
    tables->missing |= 1U << kind;
}

uint32_t pc_pprof_string(struct pc_pprof_tables *tables, int64_t index) {
    if ((uint64_t)index >= tables->strings.count) {
        note_missing(tables, PC_PPROF_STRING);
        return 0;
    }
    struct pc_pprof_string *string = &tables->strings.at[index];
    if (!string->id)
        string->id = pc_profile_string(tables->profile, string->text);
    return string->id;
}

static void put_row(struct pc_pprof_tables *tables, enum pc_pprof_field kind, uint64_t id, uint32_t row) {
    if (pc_map_get(&tables->rows, id, kind))
        pc_pprof_damage(tables, "an id is used twice");
    else
        pc_map_put(&tables->arena, &tables->rows, id, kind, row + 1);
}

static bool find_row(struct pc_pprof_tables *tables, enum pc_pprof_field kind, uint64_t id, uint32_t *out) {
    uint32_t row = pc_map_get(&tables->rows, id, kind);
    if (!row && (id != 0 || kind == PC_PPROF_LOCATION))
        note_missing(tables, kind);
    *out = row ? row - 1 : 0;
    return row || (id == 0 && kind != PC_PPROF_LOCATION);
}

struct pc_pprof_location pc_pprof_location(struct pc_pprof_tables *tables, uint64_t id) {
    uint32_t row;
    if (find_row(tables, PC_PPROF_LOCATION, id, &row))
        return tables->locations.at[row];
    return (struct pc_pprof_location){.frame = pc_profile_frame(tables->profile, &(struct pc_frame){0})};
}

bool pc_pprof_next_field(struct pc_pprof_tables *tables, struct pc_pprof_walk *walk,
                         struct pc_wire_field *out) {
    while (walk->fields.left == 0) {
        if (walk->stretches_begun == tables->stretches.count)
            return false;
        walk->fields = pc_cursor_over(tables->stretches.at[walk->stretches_begun++], false);
    }
    tables->offset = (uint64_t)(walk->fields.pos - tables->input.data);
    return pc_protobuf_next_field(&walk->fields, out);
}

void pc_pprof_visit(struct pc_pprof_tables *tables, enum pc_pprof_field kind,
                    const ProtobufCMessageDescriptor *type, pc_pprof_visitor *visit) {
    struct pc_context *ctx = tables->arena.ctx;
    struct pc_pprof_walk walk = {0};
    struct pc_wire_field field;
    for (size_t i = 0; i % POLL_FIELDS ? pc_ok(ctx) : pc_poll(ctx); i++) {
        if (!pc_pprof_next_field(tables, &walk, &field))
            return;
        if (field.number != kind)
            continue;
        struct pc_arena scratch = {.ctx = ctx};
        const void *message =
            field.type == PC_WIRE_BYTES ? pc_protobuf_unpack(&scratch, type, field.bytes) : NULL;
        if (!message)
            pc_pprof_damage(tables, "a message cannot be decoded");
        if (message || (kind == PC_PPROF_SAMPLE_TYPE && field.type == PC_WIRE_BYTES))
            visit(tables, message);
        pc_arena_release(&scratch);
    }
}

/* ---- Mappings, functions and locations ---- */

static bool keeps_form(const struct pc_pprof_tables *tables) {
    return tables->feed->job->plan.keeps_pprof_fields;
}

static uint32_t form_of_mapping(const Pc__Pprof__Mapping *from) {
    return PC_PPROF_MAPPING_AS_READ | (from->has_functions ? PC_PPROF_HAS_FUNCTIONS : 0U) |
           (from->has_filenames ? PC_PPROF_HAS_FILENAMES : 0U) |
           (from->has_line_numbers ? PC_PPROF_HAS_LINE_NUMBERS : 0U) |
           (from->has_inline_frames ? PC_PPROF_HAS_INLINE_FRAMES : 0U);
}

static void load_mapping(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__Mapping *from = message;
    struct pc_profile *profile = tables->profile;
    struct pc_module module = {.path = pc_pprof_string(tables, from->filename)};
    module.build_id = pc_pprof_string(tables, from->build_id);
    module.kind = pc_module_kind_of_path(pc_profile_text(profile, module.path));
    struct pc_mapping mapping = {
        .start = from->memory_start, .end = from->memory_limit, .pgoff = from->file_offset};
    if (mapping.end <= mapping.start || (mapping.start == 0 && mapping.end == UINT64_MAX)) {
        if (!keeps_form(tables))
            mapping = (struct pc_mapping){.end = UINT64_MAX};
        mapping.flags = PC_MAPPING_MADE_UP;
    }
    if (module.kind == PC_MODULE_KERNEL || module.kind == PC_MODULE_KERNEL_MODULE)
        mapping.flags |= PC_MAPPING_KERNEL;
    if (keeps_form(tables))
        mapping.flags |= form_of_mapping(from);
    mapping.module = pc_profile_module(profile, module);
    uint32_t row = pc_profile_mapping(profile, mapping);
    put_row(tables, PC_PPROF_MAPPING, from->id, row);
    if (!profile->pprof_header)
        PC_VEC_PUSH(&profile->arena, &tables->header.mappings, row);
}

static uint32_t line_number(const struct pc_pprof_tables *tables, int64_t line) {
    return line >= (keeps_form(tables) ? INT32_MIN : 0) && line <= INT32_MAX ? (uint32_t)line : 0;
}

/** pprof demangles a function whose name is missing or is its system name (demangleSingleFunction in its
 *  internal/symbolizer/symbolizer.go), and so do we. */
static struct pc_function function_named(struct pc_pprof_tables *tables, uint32_t name,
                                         uint32_t system_name) {
    const uint32_t as_read = keeps_form(tables) ? PC_PPROF_FUNCTION_AS_READ : 0;
    const uint32_t symbol = system_name ? system_name : name;
    if (!tables->feed->job->plan.demangles)
        return (struct pc_function){.name = symbol, .pprof_form = as_read};
    if (name && name != system_name && (system_name || as_read))
        return (struct pc_function){.name = name, .system_name = system_name, .pprof_form = as_read};
    uint32_t id = pc_text_function(&tables->functions, symbol);
    struct pc_function function = tables->profile->functions.at[id];
    if (as_read) {
        function.system_name = symbol;
        function.pprof_form = as_read | (name ? PC_PPROF_SAME_NAMES : PC_PPROF_NO_NAME);
    }
    return function;
}

static void load_function(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__Function *from = message;
    uint32_t name = pc_pprof_string(tables, from->name);
    uint32_t system_name = pc_pprof_string(tables, from->system_name);
    struct pc_function function = function_named(tables, name, system_name);
    function.file = pc_pprof_string(tables, from->filename);
    function.start_line = line_number(tables, from->start_line);
    uint32_t row = function.name || function.pprof_form ? pc_profile_function(tables->profile, function) : 0;
    if (name && name != system_name)
        pc_pprof_note_final_name(&tables->pruner, row);
    if (pc_pprof_has_string(tables, from->name ? from->name : from->system_name))
        put_row(tables, PC_PPROF_FUNCTION, from->id, row);
}

/** The last line is the real function; those before it are inlined, the innermost first. If one was lost, the
 *  frame gets none, since the others would show a call that never was. */
static struct pc_frame with_lines(struct pc_pprof_tables *tables, struct pc_frame bare,
                                  const Pc__Pprof__Location *from) {
    if (!pc_within_limit(tables->arena.ctx, PC_LIMIT_STACK_DEPTH, from->n_line, tables->offset))
        return bare;
    struct pc_frame frame = bare;
    for (size_t i = 0; i < from->n_line; i++) {
        uint32_t function;
        if (!find_row(tables, PC_PPROF_FUNCTION, from->line[i]->function_id, &function))
            return bare;
        if (!function)
            continue;
        if (frame.function && !tables->feed->job->options->no_inline)
            frame.inlined =
                pc_profile_inlined(tables->profile, (struct pc_inlined){.function = frame.function,
                                                                        .line = frame.line,
                                                                        .column = frame.column,
                                                                        .inner = frame.inlined});
        frame.function = function;
        frame.line = line_number(tables, from->line[i]->line);
        frame.column = keeps_form(tables) ? line_number(tables, from->line[i]->column) : 0;
    }
    return frame;
}

static void load_location(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__Location *from = message;
    struct pc_frame frame = {.address = from->address};
    find_row(tables, PC_PPROF_MAPPING, from->mapping_id, &frame.mapping);
    uint32_t flags = tables->profile->mappings.at[frame.mapping].flags;
    frame.flags = (flags & PC_MAPPING_KERNEL ? PC_FRAME_KERNEL : 0U) |
                  (from->is_folded && keeps_form(tables) ? PC_FRAME_FOLDED : 0U);
    frame = with_lines(tables, frame, from);
    struct pc_feed *feed = tables->feed;
    if (!frame.function && frame.address && frame.mapping && !(flags & PC_MAPPING_MADE_UP) &&
        feed->name_frame)
        feed->name_frame(feed->name_frame_user, &frame);
    struct pc_pprof_location location = {.cut = pc_pprof_prune_frame(&tables->pruner, &frame)};
    location.frame = pc_profile_frame(tables->profile, &frame);
    if (PC_VEC_PUSH(&tables->arena, &tables->locations, location))
        put_row(tables, PC_PPROF_LOCATION, from->id, (uint32_t)tables->locations.count - 1);
}

void pc_pprof_load_tables(struct pc_pprof_tables *tables) {
    struct pc_job *job = tables->feed->job;
    uint32_t drop_frames = job->plan.viewer_defaults ? tables->header.drop_frames : 0;
    pc_pprof_pruner_init(&tables->pruner, job, &tables->arena, drop_frames, tables->header.keep_frames);
    if (tables->header.drop_frames && !drop_frames && !keeps_form(tables))
        pc_report_note(job->report, PC_NOTE_OMITTED, "drop-frames", 1,
                       "drop_frames patterns, whose frames are kept");
    pc_pprof_visit(tables, PC_PPROF_MAPPING, &pc__pprof__mapping__descriptor, load_mapping);
    pc_pprof_visit(tables, PC_PPROF_FUNCTION, &pc__pprof__function__descriptor, load_function);
    pc_pprof_visit(tables, PC_PPROF_LOCATION, &pc__pprof__location__descriptor, load_location);
}

/* ---- Stretches and strings ---- */

static bool add_string(struct pc_pprof_tables *tables, const struct pc_wire_field *field) {
    if (field->type != PC_WIRE_BYTES || (tables->strings.count == 0 && field->bytes.size > 0))
        return false;
    return PC_VEC_PUSH(&tables->arena, &tables->strings, (struct pc_pprof_string){.text = field->bytes});
}

/** Whether a hole of zeros begins within a field that still parses. No field begins with a zero, so such a
 *  hole shows as zeros on both sides of the field's end, or of its size. */
static bool runs_into_hole(const struct pc_wire_field *field, const struct pc_cursor *after) {
    return (after->left > 0 && after->pos[-1] == 0 && after->pos[0] == 0) ||
           (field->bytes.size > 0 && field->bytes.data[-1] == 0 && field->bytes.data[0] == 0);
}

/** Takes the whole fields that `rest` begins with, and returns their size. Strings go by their position, so
 *  after damage that may have hidden one, all would be wrong. */
static size_t load_stretch(struct pc_pprof_tables *tables, struct pc_bytes rest) {
    const bool takes_strings = tables->strings.count == 0;
    struct pc_cursor fields = pc_cursor_over(rest, false);
    size_t size = 0;
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field); size = rest.size - fields.left)
        if (runs_into_hole(&field, &fields) ||
            (field.number == PC_PPROF_STRING && takes_strings && !add_string(tables, &field)))
            break;
    if (size)
        PC_VEC_PUSH(&tables->arena, &tables->stretches, pc_bytes_first(rest, size));
    return size;
}

static void load_strings(struct pc_pprof_tables *tables, bool known_to_be_cut) {
    struct pc_context *ctx = tables->arena.ctx;
    for (size_t at = 0; at < tables->input.size && pc_ok(ctx);) {
        tables->offset = at += load_stretch(tables, pc_bytes_after(tables->input, at));
        struct pc_bytes rest = pc_bytes_after(tables->input, at);
        size_t skipped = pc_pprof_find_resumption(ctx, rest);
        if (skipped < rest.size)
            pc_report_damage(tables->feed->job->report, ctx, at,
                             "a field is broken; skipped %zu byte%s to the next sound one", skipped,
                             pc_plural(skipped));
        else if (rest.size && !known_to_be_cut)
            pc_report_damage(tables->feed->job->report, ctx, at,
                             "the file is cut short or broken; skipped %zu byte%s to the end", skipped,
                             pc_plural(skipped));
        at += skipped;
    }
    if (tables->strings.count == 0)
        note_missing(tables, PC_PPROF_STRING);
}

void pc_pprof_tables_init(struct pc_pprof_tables *tables, struct pc_feed *feed, struct pc_bytes input,
                          bool known_to_be_cut) {
    *tables = (struct pc_pprof_tables){
        .feed = feed, .profile = feed->job->profile, .arena = {.ctx = feed->job->ctx}, .input = input};
    pc_text_functions_init(&tables->functions, feed->job, &tables->arena);
    load_strings(tables, known_to_be_cut);
}
