#include "core/model/tracepoint.h"

#include "core/base/text.h"

#include <inttypes.h>

enum { MOST_FIELDS = 256, MOST_ITEMS_SHOWN = 64, MOST_TEXT_BYTES = 4096 };

/** The number after `key` in a line such as "field:int x; offset:8; size:4; signed:1;". */
static uint32_t attribute(struct pc_bytes line, const char *key) {
    size_t at = pc_text_find(line, key);
    struct pc_bytes rest = at == SIZE_MAX ? pc_bytes_str("") : pc_bytes_after(line, at + strlen(key));
    uint64_t value = 0;
    return pc_text_number(pc_text_split(&rest, ';'), 10, &value) && value <= UINT16_MAX ? (uint32_t)value : 0;
}

static void parse_field(struct pc_arena *arena, struct pc_bytes line, struct pc_tracepoint *out) {
    struct pc_bytes declaration = pc_text_trim(pc_text_split(&line, ';'));
    size_t name_at = declaration.size;
    while (name_at && declaration.data[name_at - 1] != ' ' && declaration.data[name_at - 1] != '*')
        name_at--;
    struct pc_bytes type = pc_bytes_of(declaration.data, name_at),
                    length = pc_bytes_after(declaration, name_at);
    struct pc_bytes name = pc_text_split(&length, '[');
    if (name.size == 0 || pc_bytes_starts(name, "common_"))
        return;

    struct pc_tracepoint_field field = {.name = pc_arena_text(arena, name.data, name.size),
                                        .offset = attribute(line, "offset:"),
                                        .size = attribute(line, "size:"),
                                        .is_signed = attribute(line, "signed:") != 0,
                                        .is_pointer = pc_text_contains(type, "*"),
                                        .is_relative = pc_bytes_starts(type, "__rel_loc")};
    field.is_dynamic = field.is_relative || pc_bytes_starts(type, "__data_loc");
    field.is_text = (field.is_dynamic || length.size) && !field.is_pointer &&
                    pc_text_contains(type, "char") && !pc_text_contains(type, "unsigned");
    uint64_t items = 1;
    if (length.size && (!pc_text_number(pc_text_split(&length, ']'), 10, &items) || items == 0))
        items = PC_MAX(field.size, 1);
    field.item_size = field.is_dynamic ? 1 : (uint32_t)(field.size / items);
    PC_VEC_PUSH(arena, &out->fields, field);
}

void pc_tracepoint_parse(struct pc_arena *arena, struct pc_bytes format, struct pc_tracepoint *out) {
    *out = (struct pc_tracepoint){0};
    while (format.size && out->fields.count < MOST_FIELDS) {
        struct pc_bytes line = pc_text_trim(pc_text_split(&format, '\n'));
        if (pc_bytes_starts(line, "field:"))
            parse_field(arena, pc_bytes_after(line, strlen("field:")), out);
    }
}

static struct pc_bytes slice(struct pc_bytes raw, uint32_t offset, uint32_t size) {
    raw = pc_bytes_after(raw, offset);
    return pc_bytes_of(raw.data, PC_MIN(raw.size, size));
}

static void add_number(const struct pc_tracepoint_field *field, struct pc_bytes item, bool big_endian,
                       struct pc_buffer *out) {
    uint64_t value = field->is_signed && item.data[big_endian ? 0 : item.size - 1] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < item.size; i++)
        value = value << 8 | item.data[big_endian ? i : item.size - 1 - i];
    if (field->is_pointer)
        pc_buffer_printf(out, "0x%" PRIx64, value);
    else if (field->is_signed)
        pc_buffer_int(out, (int64_t)value);
    else
        pc_buffer_uint(out, value);
}

void pc_tracepoint_value(const struct pc_tracepoint_field *field, struct pc_bytes raw, bool big_endian,
                         struct pc_buffer *out) {
    struct pc_bytes data = slice(raw, field->offset, field->size);
    if (field->is_dynamic) {
        uint32_t place = data.size == 4 ? pc_load32(data.data, big_endian) : 0;
        data = slice(raw, (place & 0xffff) + (field->is_relative ? field->offset + 4 : 0), place >> 16);
    }
    if (field->is_text) {
        pc_buffer_bytes(out, pc_bytes_until_nul(slice(data, 0, MOST_TEXT_BYTES)));
        return;
    }
    uint32_t item_size = field->item_size >= 1 && field->item_size <= 8 ? field->item_size : 1;
    if (data.size == item_size) {
        add_number(field, data, big_endian, out);
        return;
    }
    pc_buffer_char(out, '[');
    for (uint32_t i = 0; i < data.size / item_size && i <= MOST_ITEMS_SHOWN; i++) {
        pc_buffer_str(out, i ? "," : "");
        if (i == MOST_ITEMS_SHOWN)
            pc_buffer_str(out, "...");
        else
            add_number(field, slice(data, i * item_size, item_size), big_endian, out);
    }
    pc_buffer_char(out, ']');
}

void pc_tracepoint_text(const struct pc_tracepoint *tracepoint, struct pc_bytes raw, bool big_endian,
                        struct pc_buffer *out) {
    // Fields may overlap, so without a bound a small record could give any amount of text.
    size_t start = out->size, most = 1024 + 16 * raw.size;
    for (size_t i = 0; i < tracepoint->fields.count && out->size - start < most; i++) {
        pc_buffer_printf(out, "%s%.128s=", i ? " " : "", tracepoint->fields.at[i].name);
        pc_tracepoint_value(&tracepoint->fields.at[i], raw, big_endian, out);
    }
}
