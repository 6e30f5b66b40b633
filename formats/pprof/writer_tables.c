#include "formats/pprof/writer_tables.h"

#include "core/base/text.h"
#include "core/io/protobuf.h"
#include "proto/pprof.pb-c.h"

enum { FIELD_MAPPING = 3, FIELD_LOCATION = 4, FIELD_FUNCTION = 5, FIELD_STRING = 6 };
enum { LARGEST_FIELD_BYTES = 1 + PC_VARINT_MAX_BYTES, LARGEST_LINE_BYTES = 2 + 2 * LARGEST_FIELD_BYTES };
enum { HAS_LINES = 1, HAS_INLINED = 2 };

uint32_t pc_numbering_add(struct pc_arena *arena, struct pc_numbering *numbering, uint32_t row) {
    if (row == 0 || !PC_VEC_COVER(arena, &numbering->number_of, row) ||
        !PC_VEC_PUSH(arena, &numbering->rows, row))
        return 0;
    return numbering->number_of.at[row] = (uint32_t)numbering->rows.count;
}

static bool looks_like_program(const struct pc_profile *profile, const struct pc_mapping *mapping) {
    const struct pc_module *module = &profile->modules.at[mapping->module];
    struct pc_bytes path = pc_profile_text(profile, module->path), name = pc_text_basename(path);
    return module->kind == PC_MODULE_NATIVE && !pc_bytes_starts(path, "[") &&
           !pc_text_contains(name, ".so") && !pc_bytes_ends(name, ".oat") && !pc_bytes_ends(name, ".odex") &&
           !pc_bytes_ends(name, ".apk") && !pc_bytes_starts(name, "linker");
}

/** pprof takes the first mapping for the program: here the executable, or else the module, with most
 * locations. */
static void number_main_mapping(struct pc_pprof_tables *t, uint32_t *locations_in) {
    const struct pc_profile *profile = t->profile;
    for (size_t i = 0; i < t->locations.rows.count; i++)
        locations_in[profile->frames.at[t->locations.rows.at[i]].mapping]++;
    uint32_t best = 0;
    uint64_t best_rank = 0;
    for (uint32_t id = 1; id < profile->mappings.count; id++) {
        const struct pc_mapping *mapping = &profile->mappings.at[id];
        uint64_t kind = !locations_in[id] || mapping->flags & PC_MAPPING_KERNEL ? 0
                        : looks_like_program(profile, mapping)                  ? 2
                                                                                : 1;
        uint64_t rank = kind << 32 | locations_in[id];
        if (rank > best_rank) {
            best = id;
            best_rank = rank;
        }
    }
    pc_number_of(t->arena, &t->mappings, best);
}

struct lines {
    PC_VEC(Pc__Pprof__Line) lines; // The real function first.
    PC_VEC(Pc__Pprof__Line *) innermost_first;
};

static void add_line(struct pc_pprof_tables *t, struct lines *lines, uint32_t function,
                     uint32_t line_number) {
    Pc__Pprof__Line line = PC__PPROF__LINE__INIT;
    line.function_id = pc_number_of(t->arena, &t->functions, function);
    line.line = line_number;
    if (line.function_id)
        PC_VEC_PUSH(t->arena, &lines->lines, line);
}

static void write_locations(struct pc_pprof_tables *t, uint8_t *mapping_has) {
    const struct pc_profile *profile = t->profile;
    struct lines lines = {0};
    for (size_t i = 0; i < t->locations.rows.count && pc_sink_step(t->sink); i++) {
        const struct pc_frame *frame = &profile->frames.at[t->locations.rows.at[i]];
        lines.lines.count = lines.innermost_first.count = 0;
        add_line(t, &lines, frame->function, frame->line);
        for (uint32_t id = frame->inlined; id; id = profile->inlined.at[id].inner)
            add_line(t, &lines, profile->inlined.at[id].function, profile->inlined.at[id].line);
        for (size_t k = lines.lines.count; k-- > 0;)
            PC_VEC_PUSH(t->arena, &lines.innermost_first, &lines.lines.at[k]);
        mapping_has[frame->mapping] |=
            (uint8_t)((frame->line ? HAS_LINES : 0) | (frame->inlined ? HAS_INLINED : 0));

        Pc__Pprof__Location location = PC__PPROF__LOCATION__INIT;
        location.id = i + 1;
        location.mapping_id = pc_number_of(t->arena, &t->mappings, frame->mapping);
        location.address = frame->address;
        location.n_line = lines.innermost_first.count;
        location.line = lines.innermost_first.at;
        pc_protobuf_pack_bounded_field(&t->sink->out, FIELD_LOCATION, &location.base,
                                       (size_t)3 * LARGEST_FIELD_BYTES +
                                           location.n_line * LARGEST_LINE_BYTES);
    }
}

static void write_mappings(struct pc_pprof_tables *t, const uint8_t *mapping_has) {
    for (size_t i = 0; i < t->mappings.rows.count && pc_sink_step(t->sink); i++) {
        uint32_t id = t->mappings.rows.at[i];
        const struct pc_mapping *row = &t->profile->mappings.at[id];
        Pc__Pprof__Mapping mapping = PC__PPROF__MAPPING__INIT;
        mapping.id = i + 1;
        mapping.memory_start = row->start;
        mapping.memory_limit = row->end;
        mapping.file_offset = row->pgoff;
        mapping.filename = pc_pprof_string(t, t->profile->modules.at[row->module].path);
        mapping.build_id = pc_pprof_string(t, t->profile->modules.at[row->module].build_id);
        mapping.has_functions =
            true; // Else pprof looks for the binary and complains; -symbolize=force still does.
        mapping.has_filenames = mapping.has_line_numbers = (mapping_has[id] & HAS_LINES) != 0;
        mapping.has_inline_frames = (mapping_has[id] & HAS_INLINED) != 0;
        pc_protobuf_pack_field(&t->sink->out, FIELD_MAPPING, &mapping.base);
    }
}

static void write_functions(struct pc_pprof_tables *t) {
    for (size_t i = 0; i < t->functions.rows.count && pc_sink_step(t->sink); i++) {
        const struct pc_function *row = &t->profile->functions.at[t->functions.rows.at[i]];
        Pc__Pprof__Function function = PC__PPROF__FUNCTION__INIT;
        function.id = i + 1;
        function.name = pc_pprof_string(t, row->name);
        function.system_name =
            pc_pprof_string(t, row->system_name); // If it equalled the name, pprof would shorten that.
        function.filename = pc_pprof_string(t, row->file);
        function.start_line = row->start_line;
        pc_protobuf_pack_bounded_field(&t->sink->out, FIELD_FUNCTION, &function.base,
                                       (size_t)5 * LARGEST_FIELD_BYTES);
    }
}

static void write_strings(struct pc_pprof_tables *t) {
    struct pc_buffer valid = {.arena = t->arena};
    for (size_t i = 0; i <= t->strings.rows.count && pc_sink_step(t->sink); i++) {
        valid.size = 0;
        pc_text_utf8(&valid, pc_profile_text(t->profile, i ? t->strings.rows.at[i - 1] : 0));
        pc_buffer_varint(&t->sink->out, FIELD_STRING << 3 | PC_WIRE_BYTES);
        pc_buffer_varint(&t->sink->out, valid.size);
        pc_buffer_bytes(&t->sink->out, pc_buffer_view(&valid));
    }
}

void pc_pprof_write_tables(struct pc_pprof_tables *tables) {
    uint32_t *locations_in =
        pc_arena_array(tables->arena, tables->profile->mappings.count, sizeof *locations_in);
    uint8_t *mapping_has = pc_arena_array(tables->arena, tables->profile->mappings.count, 1);
    if (!locations_in || !mapping_has)
        return;
    number_main_mapping(tables, locations_in);
    write_locations(tables, mapping_has);
    write_mappings(tables, mapping_has);
    write_functions(tables);
    write_strings(tables);
}
