#include "formats/htrace/hook_tables.h"

#include "core/model/by_name.h"

// The kinds of event that fill a table, and their fields.
enum { PATH = 8, FUNCTION = 9, THREAD_NAME = 10, MAPPING = 11, SYMBOLS = 12, FRAME = 13, STACK = 14 };
enum { ENTRY_ID = 1, ENTRY_CONTENT = 2, ENTRY_PID = 3 };
enum { STACK_FRAME_IDS = 2, STACK_ADDRESSES = 3, STACK_PID = 4 };
enum { MAPPING_PID = 1, MAPPING_START, MAPPING_END, MAPPING_OFFSET, MAPPING_PATH_ID };
enum { SYMBOLS_VADDR = 2, SYMBOLS_OFFSET, SYMBOLS_ENTRY_BYTES, SYMBOLS_TABLE, SYMBOLS_STRINGS, SYMBOLS_PID };
enum { FRAME_IP = 1, FRAME_FUNCTION = 3, FRAME_PATH = 4, FRAME_FUNCTION_ID = 7, FRAME_PATH_ID = 8 };

// The top 24 bits of what is no address in a stack of addresses.
enum { MARK_SHIFT = 40, MARK_SCRIPT_FRAME = 0xfffffe, MARK_BLOCK_SIZE = 0xffffff };

/** An event of a table as it was recorded, which is decoded when a stack first needs it. */
struct pc_hook_entry {
    struct pc_bytes content;
    bool is_decoded;
    uint32_t id; // In the profile: the string, mapping, frame or stack.
    struct symbol_file *file;
};

struct symbol_file {
    struct pc_table symbols;
    uint64_t bias; // Added to a file offset, it gives the virtual address.
};

void pc_hook_tables_init(struct pc_hook_tables *tables, struct pc_feed *feed, struct pc_arena *arena) {
    *tables = (struct pc_hook_tables){.feed = feed, .arena = arena};
    pc_text_functions_init(&tables->functions, feed->job, arena);
}

/* ---- Collecting ---- */

static uint64_t key_of(uint32_t kind, uint64_t id) {
    return id << 4 | kind;
}

static void add_mapping(struct pc_hook_tables *tables, const struct pc_fields *fields, uint32_t entry) {
    const uint64_t *number = fields->number;
    uint32_t row = pc_map_get(&tables->address_space_of_pid, (uint32_t)number[MAPPING_PID], 0);
    if (!row && PC_VEC_PUSH(tables->arena, &tables->address_spaces, (struct pc_table){0})) {
        row = (uint32_t)tables->address_spaces.count;
        pc_map_put(tables->arena, &tables->address_space_of_pid, (uint32_t)number[MAPPING_PID], 0, row);
    }
    if (row && number[MAPPING_START] < number[MAPPING_END])
        PC_VEC_PUSH(tables->arena, &tables->address_spaces.at[row - 1].rows,
                    (struct pc_table_row){.address = number[MAPPING_START],
                                          .size = number[MAPPING_END] - number[MAPPING_START],
                                          .value = entry});
}

bool pc_hook_tables_add(struct pc_hook_tables *tables, uint32_t kind, struct pc_bytes content) {
    struct pc_fields fields;
    if (kind < PATH || kind > STACK)
        return true;
    if (!pc_fields_parse(content, &fields))
        return false;
    const void *copy = pc_arena_copy(tables->arena, content.data, content.size);
    if (!copy || !PC_VEC_PUSH(tables->arena, &tables->entries,
                              (struct pc_hook_entry){.content = pc_bytes_of(copy, content.size)}))
        return true;
    const uint32_t row = (uint32_t)tables->entries.count;
    if (kind == MAPPING) {
        add_mapping(tables, &fields, row - 1);
        return true;
    }
    const uint64_t key = key_of(kind, fields.number[ENTRY_ID]);
    const uint64_t pid = fields.number[kind == STACK ? STACK_PID : kind == SYMBOLS ? SYMBOLS_PID : ENTRY_PID];
    pc_map_put(tables->arena, &tables->entry_of_process, key, (uint32_t)pid, row);
    pc_map_put(tables->arena, &tables->entry_of_any, key, 0, row);
    return true;
}

/* ---- Looking up ---- */

/** NULL if there is none. */
static struct pc_hook_entry *find(struct pc_hook_tables *tables, uint32_t kind, uint32_t pid, uint64_t id) {
    const uint32_t row = tables->is_per_process ? pc_map_get(&tables->entry_of_process, key_of(kind, id), pid)
                                                : pc_map_get(&tables->entry_of_any, key_of(kind, id), 0);
    return row ? &tables->entries.at[row - 1] : NULL;
}

/** True, with its fields, if the entry has not been decoded yet. */
static bool begin_decoding(struct pc_hook_entry *entry, struct pc_fields *out) {
    if (!entry || entry->is_decoded)
        return false;
    entry->is_decoded = true;
    return pc_fields_parse(entry->content, out);
}

static uint32_t string_of(struct pc_hook_tables *tables, uint32_t kind, uint32_t pid, uint64_t id) {
    struct pc_hook_entry *entry = find(tables, kind, pid, id);
    struct pc_fields fields;
    if (begin_decoding(entry, &fields))
        entry->id = pc_profile_string(tables->feed->job->profile, fields.bytes[ENTRY_CONTENT]);
    return entry ? entry->id : 0;
}

uint32_t pc_hook_thread_name(struct pc_hook_tables *tables, uint32_t pid, uint64_t id) {
    return id ? string_of(tables, THREAD_NAME, pid, id) : 0;
}

/** A name is there in full, or by an id that is not 0. */
static uint32_t name_in(struct pc_hook_tables *tables, uint32_t kind, uint32_t pid, struct pc_bytes text,
                        uint64_t id) {
    return text.size || !id ? pc_profile_string(tables->feed->job->profile, text)
                            : string_of(tables, kind, pid, id);
}

static uint32_t frame_in_full(struct pc_hook_tables *tables, uint32_t pid, struct pc_bytes message) {
    struct pc_profile *profile = tables->feed->job->profile;
    struct pc_fields f;
    if (!pc_fields_parse(message, &f)) {
        tables->lacks_entries = true;
        f = (struct pc_fields){0};
    }
    const uint32_t path = name_in(tables, PATH, pid, f.bytes[FRAME_PATH], f.number[FRAME_PATH_ID]);
    const uint32_t name =
        name_in(tables, FUNCTION, pid, f.bytes[FRAME_FUNCTION], f.number[FRAME_FUNCTION_ID]);
    pc_expand_if_large(tables->arena->ctx, pc_profile_text(profile, path).size);
    const struct pc_frame frame = {.address = f.number[FRAME_IP],
                                   .mapping = pc_made_up_mapping(profile, path, false),
                                   .function = name ? pc_text_function(&tables->functions, name) : 0};
    return pc_profile_frame(profile, &frame);
}

static uint32_t frame_by_id(struct pc_hook_tables *tables, uint32_t pid, uint64_t id) {
    struct pc_hook_entry *entry = find(tables, FRAME, pid, id);
    struct pc_fields fields;
    if (begin_decoding(entry, &fields))
        entry->id = frame_in_full(tables, pid, fields.bytes[ENTRY_CONTENT]);
    tables->lacks_entries |= !entry;
    return entry ? entry->id : frame_in_full(tables, pid, pc_bytes_str(""));
}

/* ---- Addresses ---- */

static struct symbol_file *decode_symbols(struct pc_arena *arena, const struct pc_fields *fields) {
    enum { ELF32_SYMBOL_BYTES = 16, ELF64_SYMBOL_BYTES = 24, TYPE_FUNC = 2 };
    struct symbol_file *file = PC_NEW(arena, struct symbol_file);
    const struct pc_bytes table = fields->bytes[SYMBOLS_TABLE], strings = fields->bytes[SYMBOLS_STRINGS];
    const uint64_t entry_bytes = fields->number[SYMBOLS_ENTRY_BYTES];
    const bool is_wide = entry_bytes == ELF64_SYMBOL_BYTES;
    const char *names = strings.size ? pc_arena_copy(arena, strings.data, strings.size) : NULL;
    if (!file || !names || (!is_wide && entry_bytes != ELF32_SYMBOL_BYTES))
        return NULL;
    file->bias = fields->number[SYMBOLS_VADDR] - fields->number[SYMBOLS_OFFSET];
    for (size_t at = 0; table.size - at >= entry_bytes; at += (size_t)entry_bytes) {
        const uint8_t *symbol = table.data + at;
        // On 32-bit Arm, the lowest bit of the address marks Thumb code.
        struct pc_table_row row = {.address =
                                       is_wide ? pc_load_le64(symbol + 8) : pc_load_le32(symbol + 4) & ~1U,
                                   .size = is_wide ? pc_load_le64(symbol + 16) : pc_load_le32(symbol + 8)};
        if ((symbol[is_wide ? 4 : 12] & 15) != TYPE_FUNC || !row.size || pc_load_le32(symbol) >= strings.size)
            continue;
        row.name = names + pc_load_le32(symbol);
        PC_VEC_PUSH(arena, &file->symbols.rows, row);
    }
    pc_table_finish(arena->ctx, &file->symbols, PC_ALIASES_FIRST);
    pc_table_link_nested(&file->symbols);
    return file;
}

static void name_from_symbols(struct pc_hook_tables *tables, struct pc_hook_entry *entry,
                              struct pc_frame *frame) {
    struct pc_profile *profile = tables->feed->job->profile;
    struct pc_fields fields;
    if (begin_decoding(entry, &fields))
        entry->file = decode_symbols(tables->arena, &fields);
    if (!entry || !entry->file)
        return;
    const struct pc_symbol_match match =
        pc_table_match(&entry->file->symbols, pc_frame_file_offset(profile, frame) + entry->file->bias);
    const struct pc_bytes name = pc_bytes_str(match.name);
    if (name.size && pc_expand_if_large(tables->arena->ctx, name.size))
        frame->function = pc_text_function(&tables->functions, pc_profile_string(profile, name));
}

/** NULL if the address is in no mapping. */
static struct pc_hook_entry *mapping_at(struct pc_hook_tables *tables, uint32_t pid, uint64_t address) {
    for (size_t i = 0; !tables->is_sorted && i < tables->address_spaces.count; i++)
        pc_table_finish(tables->arena->ctx, &tables->address_spaces.at[i], PC_ALIASES_KEPT);
    tables->is_sorted = true;
    uint32_t space = pc_map_get(&tables->address_space_of_pid, pid, 0);
    if (!space && !tables->is_per_process && tables->address_spaces.count == 1)
        space = 1;
    const struct pc_table_row *row =
        space ? pc_table_find(&tables->address_spaces.at[space - 1], address) : NULL;
    return row ? &tables->entries.at[row->value] : NULL;
}

static uint32_t frame_at(struct pc_hook_tables *tables, uint32_t pid, uint64_t address) {
    struct pc_feed *feed = tables->feed;
    struct pc_profile *profile = feed->job->profile;
    uint32_t id = pc_map_get(&tables->frame_at_address, address, pid);
    if (id)
        return id;
    struct pc_frame frame = {.address = address};
    const struct pc_hook_entry *entry = mapping_at(tables, pid, address);
    struct pc_fields f;
    if (entry && pc_expand_if_large(tables->arena->ctx, entry->content.size) &&
        pc_fields_parse(entry->content, &f)) {
        struct pc_module module = {.path = string_of(tables, PATH, pid, f.number[MAPPING_PATH_ID])};
        pc_expand_if_large(tables->arena->ctx, pc_profile_text(profile, module.path).size);
        module.kind = pc_module_kind_of_path(pc_profile_text(profile, module.path));
        frame.mapping =
            pc_profile_mapping(profile, (struct pc_mapping){.start = f.number[MAPPING_START],
                                                            .end = f.number[MAPPING_END],
                                                            .pgoff = f.number[MAPPING_OFFSET],
                                                            .module = pc_profile_module(profile, module)});
        name_from_symbols(tables, find(tables, SYMBOLS, pid, f.number[MAPPING_PATH_ID]), &frame);
        if (!frame.function && module.path && feed->name_frame)
            feed->name_frame(feed->name_frame_user, &frame);
    }
    id = pc_profile_frame(profile, &frame);
    pc_map_put(tables->arena, &tables->frame_at_address, address, pid, id);
    return id;
}

/* ---- Stacks ---- */

uint32_t pc_hook_stack_in_full(struct pc_hook_tables *tables, uint32_t pid, struct pc_bytes message,
                               uint32_t number) {
    struct pc_cursor c = pc_cursor_over(message, false);
    tables->frames.count = 0;
    for (struct pc_wire_field field; pc_protobuf_next_field(&c, &field);)
        if (field.number == number && field.type == PC_WIRE_BYTES)
            PC_VEC_PUSH(tables->arena, &tables->frames, frame_in_full(tables, pid, field.bytes));
    return tables->frames.count && pc_ok(tables->arena->ctx)
               ? pc_feed_stack(tables->feed, tables->frames.at, tables->frames.count)
               : 0;
}

static void add_frames(struct pc_hook_tables *tables, uint32_t pid, struct pc_bytes packed,
                       bool are_addresses) {
    struct pc_cursor c = pc_cursor_over(packed, false);
    while (c.left && pc_ok(tables->arena->ctx)) {
        const uint64_t value = pc_cursor_varint(&c);
        const uint64_t mark = are_addresses ? value >> MARK_SHIFT : 0;
        tables->lacks_entries |= c.failed;
        if (c.failed || mark == MARK_BLOCK_SIZE)
            continue;
        const uint64_t id = mark ? value - (mark << MARK_SHIFT) : value;
        PC_VEC_PUSH(tables->arena, &tables->frames,
                    are_addresses && mark != MARK_SCRIPT_FRAME ? frame_at(tables, pid, value)
                                                               : frame_by_id(tables, pid, id));
    }
}

uint32_t pc_hook_stack_by_id(struct pc_hook_tables *tables, uint32_t pid, uint64_t id) {
    struct pc_hook_entry *entry = find(tables, STACK, pid, id);
    struct pc_fields fields;
    if (begin_decoding(entry, &fields)) {
        const bool has_ids = fields.bytes[STACK_FRAME_IDS].size != 0;
        tables->frames.count = 0;
        add_frames(tables, pid, fields.bytes[has_ids ? STACK_FRAME_IDS : STACK_ADDRESSES], !has_ids);
        if (tables->frames.count && pc_ok(tables->arena->ctx))
            entry->id = pc_feed_stack(tables->feed, tables->frames.at, tables->frames.count);
    }
    tables->lacks_entries |= !entry;
    return entry ? entry->id : 0;
}
