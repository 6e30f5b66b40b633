#include "formats/perfdata/dump/describer.h"

#include "core/base/text.h"

void pc_describe_hex(struct pc_describer *describer, const char *key, struct pc_bytes bytes) {
    pc_json_key(&describer->json, key);
    pc_buffer_char(describer->json.out, '"');
    pc_buffer_hex(describer->json.out, bytes);
    pc_buffer_char(describer->json.out, '"');
}

void pc_describe_words(struct pc_describer *describer, const char *key, struct pc_bytes words) {
    pc_json_open(&describer->json, key, '[');
    for (struct pc_cursor c = pc_container_cursor(describer->reader->container, words); c.left >= 8;)
        pc_json_address(&describer->json, NULL, pc_cursor_u64(&c));
    pc_json_close(&describer->json, ']');
}

void pc_describe_symbols(struct pc_describer *describer, const struct pc_symbol *symbols, size_t count) {
    struct pc_json *json = &describer->json;
    pc_json_open(json, "symbols", '[');
    for (size_t i = 0; i < count; i++) {
        pc_json_open(json, NULL, '{');
        pc_json_address(json, "vaddr", symbols[i].address);
        pc_json_uint(json, "size", symbols[i].size);
        pc_json_string(json, "name", symbols[i].name);
        pc_json_close(json, '}');
    }
    pc_json_close(json, ']');
}

static void describe_number(struct pc_json *json, struct pc_cursor *c, const char *key, uint8_t type) {
    uint64_t value = type == 'h'                  ? pc_cursor_u16(c)
                     : type == 'U' || type == 'X' ? pc_cursor_u64(c)
                                                  : pc_cursor_u32(c);
    if (c->failed || *key == '-')
        return;
    if (type == 'x' || type == 'X')
        pc_json_address(json, key, value);
    else if (type == 'i')
        pc_json_int(json, key, (int32_t)value);
    else
        pc_json_uint(json, key, value);
}

static void describe_field(struct pc_describer *d, struct pc_cursor *c, const char *key, uint8_t type) {
    struct pc_json *json = &d->json;
    if (type == 's' || type == 'z') {
        struct pc_bytes text =
            type == 's' ? pc_take_string(c) : pc_bytes_until_nul(pc_cursor_bytes(c, c->left));
        if (!c->failed && *key != '-')
            pc_json_bytes(json, key, text);
    } else if (type == 'l') {
        pc_json_open(json, key, '[');
        for (uint32_t count = pc_cursor_u32(c); count && c->left; count--)
            pc_json_bytes(json, NULL, pc_take_string(c));
        pc_json_close(json, ']');
    } else if (type == 'A' || type == 'R') {
        pc_describe_words(d, key, pc_cursor_array(c, type == 'A' ? pc_cursor_u64(c) : c->left / 8, 8));
    } else if (type == 'b') {
        pc_describe_hex(d, key, pc_cursor_bytes(c, c->left));
    } else {
        describe_number(json, c, key, type);
    }
}

/** Takes the next "name:type", and returns the type. */
static struct pc_bytes next_member(struct pc_bytes *layout, char key[static 32]) {
    struct pc_bytes type = pc_text_split(layout, ' ');
    struct pc_bytes name = pc_text_split(&type, ':');
    name.size = PC_MIN(name.size, 31);
    memcpy(key, name.data, name.size);
    key[name.size] = 0;
    return type;
}

/** Up to the end or to a repetition, whose type it returns. */
static struct pc_bytes describe_fields(struct pc_describer *d, struct pc_cursor *c, struct pc_bytes *layout,
                                       char key[static 32]) {
    while (layout->size && !c->failed) {
        struct pc_bytes type = next_member(layout, key);
        if (pc_bytes_ends(type, "["))
            return type;
        describe_field(d, c, key, type.data[0]);
    }
    return pc_bytes_str("");
}

void pc_describe_layout(struct pc_describer *describer, struct pc_cursor *c, const char *layout) {
    char key[32];
    struct pc_bytes rest = pc_bytes_str(layout);
    struct pc_bytes repetition = describe_fields(describer, c, &rest, key);
    if (repetition.size == 0)
        return;
    pc_json_open(&describer->json, key, '[');
    for (uint64_t count = repetition.data[0] == '4' ? pc_cursor_u32(c) : pc_cursor_u64(c); count && c->left;
         count--) {
        struct pc_bytes members = rest;
        pc_json_open(&describer->json, NULL, '{');
        describe_fields(describer, c, &members, key);
        pc_json_close(&describer->json, '}');
    }
    pc_json_close(&describer->json, ']');
}
