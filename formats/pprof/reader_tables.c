#include "formats/pprof/reader_tables.h"

#include "formats/pprof/reader_resume.h"
#include "proto/pprof.pb-c.h"

enum { POLL_FIELDS = 4096 };

void pc_pprof_damage(struct pc_pprof_tables *tables, const char *what) {
    if (pc_ok(tables->arena.ctx))
        pc_report_damage(tables->feed->job->report, tables->arena.ctx, tables->offset, "%s", what);
}

static void note_lack(struct pc_pprof_tables *tables, enum pc_pprof_field kind) {
    static const char *const messages[] = {[PC_PPROF_MAPPING] = "mappings are missing",
                                           [PC_PPROF_LOCATION] = "locations are missing",
                                           [PC_PPROF_FUNCTION] = "functions are missing",
                                           [PC_PPROF_STRING] = "strings are missing"};
    if (!(tables->lacks >> kind & 1))
        pc_pprof_damage(tables, messages[kind]);
    tables->lacks |= 1U << kind;
}

uint32_t pc_pprof_string(struct pc_pprof_tables *tables, int64_t index) {
    if ((uint64_t)index >= tables->strings.count) {
        note_lack(tables, PC_PPROF_STRING);
        return 0;
    }
    struct pc_pprof_string *string = &tables->strings.at[index];
    if (!string->id)
        string->id = pc_profile_string(tables->profile, string->text);
    return string->id;
}

/* The map holds a row plus 1, since a function without a name is row 0. */

static void put_row(struct pc_pprof_tables *tables, enum pc_pprof_field kind, uint64_t id, uint32_t row) {
    if (pc_map_get(&tables->rows, id, kind))
        pc_pprof_damage(tables, "an id is used twice");
    else
        pc_map_put(&tables->arena, &tables->rows, id, kind, row + 1);
}

static uint32_t get_row(struct pc_pprof_tables *tables, enum pc_pprof_field kind, uint64_t id) {
    uint32_t row = pc_map_get(&tables->rows, id, kind);
    if (!row && (id != 0 || kind == PC_PPROF_LOCATION))
        note_lack(tables, kind);
    return row ? row - 1 : 0;
}

uint32_t pc_pprof_frame(struct pc_pprof_tables *tables, uint64_t location_id) {
    uint32_t frame = get_row(tables, PC_PPROF_LOCATION, location_id);
    return frame ? frame : pc_profile_frame(tables->profile, &(struct pc_frame){0});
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

static void load_mapping(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__Mapping *from = message;
    struct pc_module module = {.path = pc_pprof_string(tables, from->filename)};
    module.build_id = pc_pprof_string(tables, from->build_id);
    module.kind = pc_module_kind_of_path(pc_profile_text(tables->profile, module.path));
    struct pc_mapping mapping = {
        .start = from->memory_start, .end = from->memory_limit, .pgoff = from->file_offset};
    if (mapping.end <= mapping.start || (mapping.start == 0 && mapping.end == UINT64_MAX))
        mapping = (struct pc_mapping){.end = UINT64_MAX, .flags = PC_MAPPING_MADE_UP};
    if (module.kind == PC_MODULE_KERNEL || module.kind == PC_MODULE_KERNEL_MODULE)
        mapping.flags |= PC_MAPPING_KERNEL;
    mapping.module = pc_profile_module(tables->profile, module);
    put_row(tables, PC_PPROF_MAPPING, from->id, pc_profile_mapping(tables->profile, mapping));
}

static uint32_t line_number(int64_t line) {
    return line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

static void load_function(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__Function *from = message;
    struct pc_function function = {.name = pc_pprof_string(tables, from->name)};
    uint32_t system_name = pc_pprof_string(tables, from->system_name);
    function.file = pc_pprof_string(tables, from->filename);
    function.start_line = line_number(from->start_line);
    if (!function.name || (system_name && !tables->feed->job->plan.demangles))
        function.name = system_name;
    function.system_name = system_name; // Even if it is the same, which is what makes pprof demangle it.
    put_row(tables, PC_PPROF_FUNCTION, from->id,
            function.name ? pc_profile_function(tables->profile, function) : 0);
}

/** The last line with a name is the real function; those before it are inlined, the innermost first. */
static void set_lines(struct pc_pprof_tables *tables, struct pc_frame *frame,
                      const Pc__Pprof__Location *from) {
    if (!pc_within_limit(tables->arena.ctx, PC_LIMIT_STACK_DEPTH, from->n_line, tables->offset))
        return;
    for (size_t i = 0; i < from->n_line; i++) {
        uint32_t function = get_row(tables, PC_PPROF_FUNCTION, from->line[i]->function_id);
        if (!function)
            continue;
        if (frame->function && !tables->feed->job->options->no_inline)
            frame->inlined =
                pc_profile_inlined(tables->profile, (struct pc_inlined){.function = frame->function,
                                                                        .line = frame->line,
                                                                        .inner = frame->inlined});
        frame->function = function;
        frame->line = line_number(from->line[i]->line);
    }
}

static void load_location(struct pc_pprof_tables *tables, const void *message) {
    const Pc__Pprof__Location *from = message;
    struct pc_frame frame = {.address = from->address,
                             .mapping = get_row(tables, PC_PPROF_MAPPING, from->mapping_id)};
    uint32_t flags = tables->profile->mappings.at[frame.mapping].flags;
    frame.flags = flags & PC_MAPPING_KERNEL ? PC_FRAME_KERNEL : 0;
    set_lines(tables, &frame, from);
    struct pc_feed *feed = tables->feed;
    if (!frame.function && frame.address && frame.mapping && !(flags & PC_MAPPING_MADE_UP) &&
        feed->name_frame)
        feed->name_frame(feed->name_frame_user, &frame);
    put_row(tables, PC_PPROF_LOCATION, from->id, pc_profile_frame(tables->profile, &frame));
}

static bool add_string(struct pc_pprof_tables *tables, const struct pc_wire_field *field) {
    if (field->type != PC_WIRE_BYTES || (tables->strings.count == 0 && field->bytes.size > 0))
        return false;
    return PC_VEC_PUSH(&tables->arena, &tables->strings, (struct pc_pprof_string){.text = field->bytes});
}

/** Takes the whole fields that `rest` begins with, and returns their size. Strings go by their position, so
 *  after damage that may have hidden one, all would be wrong. */
static size_t load_stretch(struct pc_pprof_tables *tables, struct pc_bytes rest) {
    const bool takes_strings = tables->strings.count == 0;
    struct pc_cursor fields = pc_cursor_over(rest, false);
    size_t size = 0;
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field); size = rest.size - fields.left)
        if (field.number == PC_PPROF_STRING && takes_strings && !add_string(tables, &field))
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
                             "a field is broken; skipped %zu bytes to the next sound one", skipped);
        else if (rest.size && !known_to_be_cut)
            pc_report_damage(tables->feed->job->report, ctx, at,
                             "the file is cut short or broken; skipped %zu bytes to the end", skipped);
        at += skipped;
    }
    if (tables->strings.count == 0)
        note_lack(tables, PC_PPROF_STRING);
}

void pc_pprof_load_tables(struct pc_pprof_tables *tables, bool known_to_be_cut) {
    load_strings(tables, known_to_be_cut);
    pc_pprof_visit(tables, PC_PPROF_MAPPING, &pc__pprof__mapping__descriptor, load_mapping);
    pc_pprof_visit(tables, PC_PPROF_FUNCTION, &pc__pprof__function__descriptor, load_function);
    pc_pprof_visit(tables, PC_PPROF_LOCATION, &pc__pprof__location__descriptor, load_location);
}
