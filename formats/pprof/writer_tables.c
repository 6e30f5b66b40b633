#include "formats/pprof/writer_tables.h"

#include "core/base/text.h"
#include "core/io/protobuf.h"
#include "formats/pprof/fields.h"
#include "formats/pprof/form.h"
#include "formats/pprof/header.h"
#include "proto/pprof.pb-c.h"

enum { LARGEST_FIELD_BYTES = 1 + PC_VARINT_MAX_BYTES, LARGEST_LINE_BYTES = 2 + 3 * LARGEST_FIELD_BYTES };
enum { PREFETCH_DISTANCE = 16, LOCATIONS_IN_A_PART = 8 << 10 };

/* There are hundreds of thousands of locations, so they are encoded here and not by protobuf-c. */
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE, LOCATION_IS_FOLDED };
enum { LINE_FUNCTION = 1, LINE_LINE, LINE_COLUMN };

void pc_pprof_output_init(struct pc_pprof_output *output, struct pc_job *job, struct pc_arena *arena,
                          struct pc_sink *sink) {
    *output = (struct pc_pprof_output){.job = job, .profile = job->profile, .arena = arena, .sink = sink};
}

uint32_t pc_pprof_numbering_add(struct pc_arena *arena, struct pc_pprof_numbering *numbering, uint32_t row) {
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

/** pprof takes the first mapping for the program. We choose the executable with most locations, or else the
 *  library with most. */
static void number_main_mapping(struct pc_pprof_output *t, uint32_t *locations_in) {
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

static int64_t line_number(const struct pc_function *function, uint32_t number) {
    bool is_negative = function->pprof_form && number > INT32_MAX;
    return (int64_t)number - (is_negative ? (int64_t)UINT32_MAX + 1 : 0);
}

/** A field that is 0 is left out. */
static uint8_t *store_field(uint8_t *to, unsigned number, uint64_t value) {
    if (!value)
        return to;
    *to++ = (uint8_t)(number << 3 | PC_WIRE_VARINT);
    return pc_varint_store(to, value);
}

static uint8_t *store_line(const struct pc_pprof_output *t, uint8_t *to, struct pc_inlined call) {
    if (!call.function)
        return to;
    const struct pc_function *function = &t->profile->functions.at[call.function];
    uint8_t *end = store_field(to + 2, LINE_FUNCTION, t->functions.number_of.at[call.function]);
    end = store_field(end, LINE_LINE, (uint64_t)line_number(function, call.line));
    end = store_field(end, LINE_COLUMN, (uint64_t)line_number(function, call.column));
    to[0] = LOCATION_LINE << 3 | PC_WIRE_BYTES;
    to[1] = (uint8_t)(end - to - 2);
    return end;
}

/** What a frame that we have named says of its mapping, as bits from form.h. */
static uint32_t symbols_in(const struct pc_profile *profile, const struct pc_frame *frame) {
    if (!frame->function || profile->functions.at[frame->function].pprof_form)
        return 0;
    return PC_PPROF_HAS_FUNCTIONS | (frame->line ? PC_PPROF_HAS_FILENAMES | PC_PPROF_HAS_LINE_NUMBERS : 0U) |
           (frame->inlined ? PC_PPROF_HAS_INLINE_FRAMES : 0U);
}

/** Replaces the content of `out`. `calls` is room to work in, in the same arena. */
static void encode_location(const struct pc_pprof_output *t, size_t index, pc_u32_vec *calls,
                            struct pc_buffer *out) {
    const struct pc_profile *profile = t->profile;
    const struct pc_frame *frame = &profile->frames.at[t->locations.rows.at[index]];
    calls->count = out->size = 0;
    for (uint32_t id = frame->inlined; id; id = profile->inlined.at[id].inner)
        PC_VEC_PUSH(out->arena, calls, id);
    uint8_t *to =
        pc_buffer_reserve(out, (size_t)4 * LARGEST_FIELD_BYTES + (calls->count + 1) * LARGEST_LINE_BYTES);
    if (!to)
        return;
    to = store_field(to, LOCATION_ID, index + 1);
    to = store_field(to, LOCATION_MAPPING, frame->mapping ? t->mappings.number_of.at[frame->mapping] : 0);
    // pprof takes a caller's address to lie within the call, and would else find the line after it.
    to = store_field(to, LOCATION_ADDRESS,
                     t->job->plan.exact_names ? frame->address : pc_frame_instruction(frame));
    for (size_t k = calls->count; k-- > 0;) // The innermost comes first.
        to = store_line(t, to, profile->inlined.at[calls->at[k]]);
    to = store_line(
        t, to,
        (struct pc_inlined){.function = frame->function, .line = frame->line, .column = frame->column});
    to = store_field(to, LOCATION_IS_FOLDED, (frame->flags & PC_FRAME_FOLDED) != 0);
    out->size = (size_t)(to - out->data);
}

static void write_bytes_field(struct pc_buffer *out, unsigned number, struct pc_bytes bytes) {
    uint8_t *to = pc_buffer_reserve(out, LARGEST_FIELD_BYTES + bytes.size);
    if (!to)
        return;
    *to++ = (uint8_t)(number << 3 | PC_WIRE_BYTES);
    to = pc_varint_store(to, bytes.size);
    memcpy(to, bytes.data, bytes.size);
    out->size = (size_t)(to - out->data) + bytes.size;
}

static void encode_locations(void *user, size_t part, struct pc_buffer *out) {
    const struct pc_pprof_output *t = user;
    struct pc_arena arena = {.ctx = t->job->ctx};
    struct pc_buffer location = {.arena = &arena};
    pc_u32_vec calls = {0};
    const size_t end = PC_MIN((part + 1) * LOCATIONS_IN_A_PART, t->locations.rows.count);
    for (size_t i = part * LOCATIONS_IN_A_PART; i < end && pc_ok(arena.ctx); i++) {
        encode_location(t, i, &calls, &location);
        write_bytes_field(out, PC_PPROF_LOCATION, pc_buffer_view(&location));
    }
    pc_arena_release(&arena);
}

/** All that they refer to is numbered first, so that they can be encoded on all threads. */
static void write_locations(struct pc_pprof_output *t, uint32_t *mapping_has) {
    const struct pc_profile *profile = t->profile;
    const size_t count = t->locations.rows.count;
    for (size_t i = 0; i < count; i++) {
        const struct pc_frame *frame = &profile->frames.at[t->locations.rows.at[i]];
        mapping_has[frame->mapping] |= symbols_in(profile, frame);
        pc_number_of(t->arena, &t->mappings, frame->mapping);
        for (uint32_t id = frame->inlined; id; id = profile->inlined.at[id].inner)
            pc_number_of(t->arena, &t->functions, profile->inlined.at[id].function);
        pc_number_of(t->arena, &t->functions, frame->function);
    }
    pc_sink_write_parts(
        t->sink, (struct pc_sink_parts){.count = (count + LOCATIONS_IN_A_PART - 1) / LOCATIONS_IN_A_PART,
                                        .encode = encode_locations,
                                        .user = t});
}

static void write_mappings(struct pc_pprof_output *t, const uint32_t *mapping_has) {
    for (size_t i = 0; i < t->mappings.rows.count && pc_sink_step(t->sink); i++) {
        uint32_t id = t->mappings.rows.at[i];
        const struct pc_mapping *row = &t->profile->mappings.at[id];
        Pc__Pprof__Mapping mapping = PC__PPROF__MAPPING__INIT;
        mapping.id = i + 1;
        mapping.memory_start = row->start;
        mapping.memory_limit = row->end;
        mapping.file_offset = row->pgoff;
        mapping.filename = pc_pprof_string_index(t, t->profile->modules.at[row->module].path);
        mapping.build_id = pc_pprof_string_index(t, t->profile->modules.at[row->module].build_id);
        // Without has_functions, pprof looks for the binary and complains. -symbolize=force still looks.
        uint32_t has =
            mapping_has[id] | (row->flags & PC_PPROF_MAPPING_AS_READ ? row->flags : PC_PPROF_HAS_FUNCTIONS);
        mapping.has_functions = (has & PC_PPROF_HAS_FUNCTIONS) != 0;
        mapping.has_filenames = (has & PC_PPROF_HAS_FILENAMES) != 0;
        mapping.has_line_numbers = (has & PC_PPROF_HAS_LINE_NUMBERS) != 0;
        mapping.has_inline_frames = (has & PC_PPROF_HAS_INLINE_FRAMES) != 0;
        pc_protobuf_pack_field(&t->sink->out, PC_PPROF_MAPPING, &mapping.base);
    }
}

static void write_functions(struct pc_pprof_output *t) {
    for (size_t i = 0; i < t->functions.rows.count && pc_sink_step(t->sink); i++) {
        const struct pc_function *row = &t->profile->functions.at[t->functions.rows.at[i]];
        Pc__Pprof__Function function = PC__PPROF__FUNCTION__INIT;
        function.id = i + 1;
        // pprof shortens a name that equals its system name, so we give both only where an input did.
        uint32_t name = row->name, system_name = row->system_name;
        if (row->pprof_form & (PC_PPROF_SAME_NAMES | PC_PPROF_NO_NAME)) {
            system_name = system_name ? system_name : name;
            name = row->pprof_form & PC_PPROF_SAME_NAMES ? system_name : 0;
        }
        function.name = pc_pprof_string_index(t, name);
        function.system_name = pc_pprof_string_index(t, system_name);
        function.filename = pc_pprof_string_index(t, row->file);
        function.start_line = line_number(row, row->start_line);
        pc_protobuf_pack_bounded_field(&t->sink->out, PC_PPROF_FUNCTION, &function.base,
                                       (size_t)5 * LARGEST_FIELD_BYTES);
    }
}

/** Most readers of protobuf refuse a string that is not UTF-8. pprof itself takes any bytes and compares
 * them, so those of pprof inputs stay as they are. */
static void write_strings(struct pc_pprof_output *t) {
    const bool keeps_bytes = pc_pprof_header_of_all(t->profile) != NULL;
    struct pc_buffer valid = {.arena = t->arena};
    for (size_t i = 0; i <= t->strings.rows.count && pc_sink_step(t->sink); i++) {
        if (i + 2 * PREFETCH_DISTANCE < t->strings.rows.count) {
            __builtin_prefetch(&t->profile->strings.rows.at[t->strings.rows.at[i + 2 * PREFETCH_DISTANCE]]);
            __builtin_prefetch(pc_profile_cstr(t->profile, t->strings.rows.at[i + PREFETCH_DISTANCE]));
        }
        valid.size = 0;
        struct pc_bytes text = pc_profile_text(t->profile, i ? t->strings.rows.at[i - 1] : 0);
        if (keeps_bytes)
            pc_buffer_bytes(&valid, text);
        else
            pc_text_utf8(&valid, text);
        write_bytes_field(&t->sink->out, PC_PPROF_STRING, pc_buffer_view(&valid));
    }
}

void pc_pprof_write_tables(struct pc_pprof_output *tables) {
    uint32_t *locations_in =
        pc_arena_array(tables->arena, tables->profile->mappings.count, sizeof *locations_in);
    uint32_t *mapping_has =
        pc_arena_array(tables->arena, tables->profile->mappings.count, sizeof *mapping_has);
    if (!locations_in || !mapping_has)
        return;
    const struct pc_pprof_header *header = pc_pprof_header_of_all(tables->profile);
    for (size_t i = 0; header && i < header->mappings.count && (i == 0 || header->input_count == 1); i++)
        pc_number_of(tables->arena, &tables->mappings, header->mappings.at[i]);
    number_main_mapping(tables, locations_in);
    write_locations(tables, mapping_has);
    write_mappings(tables, mapping_has);
    write_functions(tables);
    write_strings(tables);
}
