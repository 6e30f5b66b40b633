#include "formats/pprof/reader_tables.h"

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

void pc_pprof_visit(struct pc_pprof_tables *tables, enum pc_pprof_field kind,
                    const ProtobufCMessageDescriptor *type, pc_pprof_visitor *visit) {
    struct pc_context *ctx = tables->arena.ctx;
    struct pc_cursor fields = pc_cursor_over(tables->input, false);
    struct pc_wire_field field;
    for (size_t i = 0; i % POLL_FIELDS ? pc_ok(ctx) : pc_poll(ctx); i++) {
        tables->offset = tables->input.size - fields.left;
        if (!pc_protobuf_next_field(&fields, &field))
            return;
        if (field.number != kind)
            continue;
        struct pc_arena scratch = {.ctx = ctx};
        const void *message =
            field.type == PC_WIRE_BYTES ? pc_protobuf_unpack(&scratch, type, field.bytes) : NULL;
        if (message)
            visit(tables, message);
        else
            pc_pprof_damage(tables, "a message cannot be decoded");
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
    if (!function.name || (system_name && tables->feed->job->options->no_demangle))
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
            frame->inlined = pc_profile_inlined(
                tables->profile, (struct pc_inlined){frame->function, frame->line, frame->inlined});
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

/** There is no going on after a broken field: if it hid a string, all later names would be wrong. */
static void load_strings(struct pc_pprof_tables *tables, bool known_to_be_cut) {
    struct pc_cursor fields = pc_cursor_over(tables->input, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);) {
        if (field.number == PC_PPROF_STRING &&
            (field.type != PC_WIRE_BYTES ||
             !PC_VEC_PUSH(&tables->arena, &tables->strings, (struct pc_pprof_string){field.bytes, 0})))
            break;
        tables->offset = tables->input.size - fields.left;
    }
    if (tables->offset < tables->input.size && !known_to_be_cut)
        pc_pprof_damage(tables, "the file is cut short or broken");
    else if (tables->strings.count == 0)
        note_lack(tables, PC_PPROF_STRING);
    tables->input.size = (size_t)tables->offset;
    if (tables->strings.count > 0 && tables->strings.at[0].text.size > 0)
        pc_fail_at(tables->arena.ctx, PC_E_FORMAT, PC_NO_OFFSET,
                   "it is no pprof: its first string is not empty");
}

void pc_pprof_load_tables(struct pc_pprof_tables *tables, bool known_to_be_cut) {
    load_strings(tables, known_to_be_cut);
    pc_pprof_visit(tables, PC_PPROF_MAPPING, &pc__pprof__mapping__descriptor, load_mapping);
    pc_pprof_visit(tables, PC_PPROF_FUNCTION, &pc__pprof__function__descriptor, load_function);
    pc_pprof_visit(tables, PC_PPROF_LOCATION, &pc__pprof__location__descriptor, load_location);
}
