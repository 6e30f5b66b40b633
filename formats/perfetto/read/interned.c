#include "formats/perfetto/read/interned.h"

#include "formats/perfetto/read/wire.h"

enum { ID = 1, STRING_BYTES = 2, CALLSTACK_FRAMES = 2 };
enum { FRAME_NAME = 2, FRAME_MAPPING = 3, FRAME_REL_PC = 4, FRAME_FILE = 5, FRAME_LINE = 6 };
enum {
    MAPPING_BUILD_ID = 2,
    MAPPING_START_OFFSET = 3,
    MAPPING_START = 4,
    MAPPING_END = 5,
    MAPPING_LOAD_BIAS = 6,
    MAPPING_PATH_PARTS = 7,
    MAPPING_EXACT_OFFSET = 8,
};

/* An id's slot is 0 if it is not defined. Else its lowest bit says whether the rest is a row of the trace's
 * stacks, or the offset of the waiting definition's bytes. No offset is as low as that of BROKEN. */
enum { DECODED = 1, BROKEN = 2, MOST_WAITING_BYTES = INT32_MAX / 2 };

enum { LEAST_CALLSTACK_BYTES = 6 };

void pc_perfetto_decoder_init(struct pc_perfetto_decoder *decoder, struct pc_arena *arena,
                              struct pc_perfetto_stacks *stacks) {
    *decoder = (struct pc_perfetto_decoder){.arena = arena, .stacks = stacks, .path.arena = arena};
}

/* ---- Slots ---- */

static inline uint32_t slot_of(const struct pc_perfetto_interned *in, enum pc_perfetto_table table,
                               uint64_t id) {
    const pc_u32_vec *dense = &in->dense[table];
    return id < dense->count && dense->at[id] ? dense->at[id] : pc_map_get(&in->sparse, id, table);
}

/** traced_perf counts its ids up from 1, while heapprofd's are pointers. */
static void set_slot(struct pc_perfetto_interned *in, struct pc_arena *arena, enum pc_perfetto_table table,
                     uint64_t id, uint32_t slot) {
    enum { MOST_SLOTS_EACH = 8 };
    pc_u32_vec *dense = &in->dense[table];
    if (id >= dense->count && id >= MOST_SLOTS_EACH * (in->count + 1))
        pc_map_put(arena, &in->sparse, id, table, slot);
    else if (PC_VEC_COVER(arena, dense, id))
        dense->at[id] = slot;
}

void pc_perfetto_interned_clear(struct pc_perfetto_interned *interned, struct pc_arena *arena) {
    for (size_t table = 0; table < PC_PERFETTO_TABLES; table++)
        pc_arena_free(arena, interned->dense[table].at);
    pc_arena_free(arena, interned->sparse.slots);
    pc_arena_free(arena, interned->waiting.data);
    *interned = (struct pc_perfetto_interned){0};
}

void pc_perfetto_interned_doubt(struct pc_perfetto_interned *interned, struct pc_arena *arena,
                                uint64_t bytes) {
    interned->doubt_bytes = pc_saturating_add(interned->doubt_bytes, bytes);
    // So many bytes leave room to count from 1 past all the old ids, and then a new id shows nothing.
    if (interned->doubt_bytes / LEAST_CALLSTACK_BYTES >= interned->highest_callstack)
        pc_perfetto_interned_clear(interned, arena);
}

/* ---- Definitions ---- */

/** PC_PERFETTO_TABLES for a field that defines nothing for stacks. */
static enum pc_perfetto_table table_of(const struct pc_wire_field *field, bool is_heap_profile) {
    static const struct {
        uint32_t in_interned_data, in_heap_profile;
    } fields[PC_PERFETTO_TABLES] = {
        [PC_PERFETTO_FUNCTION_NAMES] = {.in_interned_data = 5, .in_heap_profile = 1},
        [PC_PERFETTO_BUILD_IDS] = {.in_interned_data = 16},
        [PC_PERFETTO_PATH_PARTS] = {.in_interned_data = 17},
        [PC_PERFETTO_SOURCE_PATHS] = {.in_interned_data = 18},
        [PC_PERFETTO_MAPPINGS] = {.in_interned_data = 19, .in_heap_profile = 4},
        [PC_PERFETTO_FRAMES] = {.in_interned_data = 6, .in_heap_profile = 2},
        [PC_PERFETTO_CALLSTACKS] = {.in_interned_data = 7, .in_heap_profile = 3},
    };
    for (unsigned table = 0; table < PC_PERFETTO_TABLES && field->type == PC_WIRE_BYTES; table++)
        if (field->number ==
            (is_heap_profile ? fields[table].in_heap_profile : fields[table].in_interned_data))
            return (enum pc_perfetto_table)table;
    return PC_PERFETTO_TABLES;
}

static uint64_t id_of(struct pc_bytes definition) {
    struct pc_perfetto_list ids = pc_perfetto_list_of(definition, ID);
    uint64_t id = 0;
    return pc_perfetto_next_number(&ids, &id) ? id : 0;
}

static void settle_doubt(struct pc_perfetto_interned *in, struct pc_arena *arena, struct pc_bytes message,
                         bool is_heap_profile) {
    bool carries_on = false;
    struct pc_cursor fields = pc_cursor_over(message, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);) {
        const enum pc_perfetto_table table = table_of(&field, is_heap_profile);
        const uint64_t id = table == PC_PERFETTO_TABLES ? 0 : id_of(field.bytes);
        if (id && slot_of(in, table, id)) {
            pc_perfetto_interned_clear(in, arena);
            return;
        }
        carries_on |= table == PC_PERFETTO_CALLSTACKS && id > in->highest_callstack;
    }
    if (carries_on)
        in->doubt_bytes = 0;
}

static void define(struct pc_perfetto_interned *in, struct pc_arena *arena, enum pc_perfetto_table table,
                   struct pc_bytes definition) {
    const uint64_t id = id_of(definition);
    if (in->waiting.size > MOST_WAITING_BYTES)
        pc_fail_at(arena->ctx, PC_E_UNSUPPORTED, PC_NO_OFFSET,
                   "a packet sequence has over 1 GiB of interned data that no sample uses");
    in->waiting.arena = arena;
    pc_buffer_le32(&in->waiting, (uint32_t)definition.size);
    const size_t offset = in->waiting.size;
    pc_buffer_bytes(&in->waiting, definition);
    if (!pc_ok(arena->ctx))
        return;
    set_slot(in, arena, table, id, (uint32_t)offset << 1);
    in->count++;
    in->packet_waiting++;
    if (table == PC_PERFETTO_CALLSTACKS)
        in->highest_callstack = PC_MAX(in->highest_callstack, id);
}

bool pc_perfetto_interned_add(struct pc_perfetto_interned *interned, struct pc_arena *arena,
                              struct pc_bytes message, bool is_heap_profile) {
    if (interned->doubt_bytes)
        settle_doubt(interned, arena, message, is_heap_profile);
    struct pc_cursor fields = pc_cursor_over(message, false);
    for (struct pc_wire_field field; pc_protobuf_next_field(&fields, &field);) {
        const enum pc_perfetto_table table = table_of(&field, is_heap_profile);
        if (table == PC_PERFETTO_TABLES)
            continue;
        interned->has_one_string_table |= is_heap_profile;
        define(interned, arena, table, field.bytes);
    }
    return !fields.failed;
}

void pc_perfetto_interned_end_packet(struct pc_perfetto_interned *interned) {
    if (interned->packet_waiting == 0)
        interned->waiting.size = interned->packet_start;
    interned->packet_start = interned->waiting.size;
    interned->packet_waiting = 0;
}

/* ---- Decoding ---- */

typedef uint32_t decode_function(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                                 struct pc_bytes definition);

static uint32_t hole(struct pc_perfetto_decoder *d) {
    d->has_holes = true;
    return 0;
}

static uint32_t decode_slot(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                            enum pc_perfetto_table table, uint64_t id, decode_function *decode) {
    const size_t offset = slot_of(in, table, id) >> 1;
    if (offset < sizeof(uint32_t))
        return id ? hole(d) : 0;
    const uint8_t *definition = in->waiting.data + offset;
    const bool had_holes = d->has_holes;
    d->has_holes = false;
    const uint32_t row = decode(d, in, pc_bytes_of(definition, pc_load_le32(definition - sizeof(uint32_t))));
    const bool is_broken = d->has_holes;
    d->has_holes |= had_holes;
    // A broken string must not pass for an empty one at its next use, as within a path.
    set_slot(in, d->arena, table, id, row || !is_broken ? row << 1 | DECODED : BROKEN);
    if (pc_ok(d->arena->ctx))
        in->packet_waiting -= offset > in->packet_start;
    return row;
}

static inline uint32_t look_up(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                               enum pc_perfetto_table table, uint64_t id, decode_function *decode) {
    const uint32_t slot = slot_of(in, table, id);
    return slot & DECODED ? slot >> 1 : decode_slot(d, in, table, id, decode);
}

static uint32_t decode_bytes(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                             struct pc_bytes definition) {
    (void)in;
    struct pc_perfetto_message string;
    return pc_perfetto_parse(&string, definition)
               ? pc_perfetto_add_string(d->stacks, pc_perfetto_bytes(&string, STRING_BYTES))
               : hole(d);
}

static uint32_t decode_text(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                            struct pc_bytes definition) {
    const uint32_t string = decode_bytes(d, in, definition);
    const struct pc_bytes text = pc_perfetto_text(d->stacks, string);
    return pc_bytes_until_nul(text).size == text.size ? string : hole(d); // Damage has left zeros in it.
}

static uint32_t string_of(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                          enum pc_perfetto_table table, uint64_t id) {
    return look_up(d, in, in->has_one_string_table ? PC_PERFETTO_FUNCTION_NAMES : table, id,
                   table == PC_PERFETTO_BUILD_IDS ? decode_bytes : decode_text);
}

/** Each part has a slash before it. A path with a part missing would be another file's, so it is none. */
static uint32_t path_of(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                        struct pc_bytes definition) {
    const bool had_holes = d->has_holes;
    d->has_holes = false;
    d->path.size = 0;
    struct pc_perfetto_list parts = pc_perfetto_list_of(definition, MAPPING_PATH_PARTS);
    for (uint64_t id;
         d->path.size <= d->arena->ctx->limits.name_bytes && pc_perfetto_next_number(&parts, &id);) {
        const struct pc_bytes part =
            pc_perfetto_text(d->stacks, string_of(d, in, PC_PERFETTO_PATH_PARTS, id));
        pc_buffer_char(&d->path, '/');
        pc_buffer_bytes(&d->path, part);
    }
    if (!pc_expand_if_large(d->arena->ctx, d->path.size) || d->has_holes || parts.fields.failed)
        return hole(d);
    d->has_holes = had_holes;
    const struct pc_bytes path = pc_buffer_view(&d->path);
    return pc_perfetto_add_string(d->stacks, pc_bytes_after(path, pc_bytes_starts(path, "//")));
}

static uint32_t decode_mapping(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                               struct pc_bytes definition) {
    struct pc_perfetto_message from;
    if (!pc_perfetto_parse(&from, definition))
        return hole(d);
    struct pc_perfetto_mapping mapping = {.start = pc_perfetto_number(&from, MAPPING_START),
                                          .end = pc_perfetto_number(&from, MAPPING_END),
                                          .exact_offset = pc_perfetto_number(&from, MAPPING_EXACT_OFFSET),
                                          .start_offset = pc_perfetto_number(&from, MAPPING_START_OFFSET),
                                          .load_bias = pc_perfetto_number(&from, MAPPING_LOAD_BIAS),
                                          .has_load_bias = pc_perfetto_has(&from, MAPPING_LOAD_BIAS)};
    mapping.path = path_of(d, in, definition);
    mapping.build_id = string_of(d, in, PC_PERFETTO_BUILD_IDS, pc_perfetto_number(&from, MAPPING_BUILD_ID));
    // The process only matters for the package of Java code, and it would keep equal frames apart.
    mapping.pid =
        mapping.start && !pc_bytes_ends(pc_perfetto_text(d->stacks, mapping.path), ".so") ? d->pid : 0;
    return pc_perfetto_add_mapping(d->stacks, &mapping);
}

static uint32_t decode_frame(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                             struct pc_bytes definition) {
    struct pc_perfetto_message from;
    if (!pc_perfetto_parse(&from, definition))
        return hole(d);
    struct pc_perfetto_frame frame = {.rel_pc = pc_perfetto_number(&from, FRAME_REL_PC),
                                      .line = (uint32_t)pc_perfetto_number(&from, FRAME_LINE)};
    frame.name = string_of(d, in, PC_PERFETTO_FUNCTION_NAMES, pc_perfetto_number(&from, FRAME_NAME));
    frame.file = string_of(d, in, PC_PERFETTO_SOURCE_PATHS, pc_perfetto_number(&from, FRAME_FILE));
    frame.mapping =
        look_up(d, in, PC_PERFETTO_MAPPINGS, pc_perfetto_number(&from, FRAME_MAPPING), decode_mapping);
    return pc_perfetto_add_frame(d->stacks, &frame);
}

static uint32_t decode_callstack(struct pc_perfetto_decoder *d, struct pc_perfetto_interned *in,
                                 struct pc_bytes definition) {
    struct pc_context *ctx = d->arena->ctx;
    const size_t most = (size_t)PC_MIN(definition.size, (uint64_t)ctx->limits.stack_depth + 1);
    if (!PC_VEC_RESERVE(d->arena, &d->frames, most) || !PC_VEC_RESERVE(d->arena, &d->ids, most))
        return 0;
    // The ids are all read first, so that the waits for their slots overlap.
    uint64_t *ids = d->ids.at;
    const pc_u32_vec dense = in->dense[PC_PERFETTO_FRAMES];
    size_t depth = 0;
    struct pc_perfetto_list frames = pc_perfetto_list_of(definition, CALLSTACK_FRAMES);
    for (uint64_t id; depth < most && pc_perfetto_next_number(&frames, &id); ids[depth++] = id)
        if (id < dense.count)
            __builtin_prefetch(&dense.at[id]);
    if (frames.fields.failed || !pc_within_limit(ctx, PC_LIMIT_STACK_DEPTH, depth, PC_NO_OFFSET))
        return hole(d);
    for (size_t i = 0; i < depth; i++)
        d->frames.at[i] = look_up(d, in, PC_PERFETTO_FRAMES, ids[i], decode_frame);
    return pc_perfetto_add_stack(d->stacks, d->frames.at, depth);
}

void pc_perfetto_expect_callstack(const struct pc_perfetto_interned *interned, uint64_t id) {
    if (id < interned->dense[PC_PERFETTO_CALLSTACKS].count)
        __builtin_prefetch(&interned->dense[PC_PERFETTO_CALLSTACKS].at[id]);
}

uint32_t pc_perfetto_callstack(struct pc_perfetto_decoder *decoder, struct pc_perfetto_interned *interned,
                               uint64_t id) {
    if (interned->doubt_bytes && id)
        return hole(decoder);
    return look_up(decoder, interned, PC_PERFETTO_CALLSTACKS, id, decode_callstack);
}
