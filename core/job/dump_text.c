#include "core/job/dump_text.h"

#include <inttypes.h>

/** Copies the JSON string that `at` points to, and returns its end. Its escapes keep it printable. */
static const char *add_string(const char *at, struct pc_buffer *out) {
    const char *end = at + 1;
    bool is_one_word = *end != '"';
    for (; *end && *end != '"'; end++) {
        is_one_word &= *end != ' ' && *end != '\\';
        end += *end == '\\' && end[1];
    }
    end += *end == '"';
    const char *last = is_one_word ? end - 1 : end;
    for (at += is_one_word; at < last; at++) {
        bool is_less_than = strncmp(at, "\\u003c", 6) == 0; // Escaped only for the sake of HTML.
        size_t length = is_less_than ? 6 : *at == '\\' ? 2 : 1;
        pc_buffer_add(out, is_less_than ? "<" : at, is_less_than ? 1 : length);
        at += length - 1;
    }
    return end;
}

void pc_dump_text(const struct pc_item_info *item, struct pc_buffer *out) {
    static const char *const kinds[] = {"attr", "feature", "record"};
    pc_buffer_printf(out, "%-10" PRIu64 " %s %" PRIu32, item->offset, kinds[item->kind], item->type);
    const char *at = strstr(item->json, "\"name\":");
    if (!at)
        return;
    pc_buffer_char(out, ' ');
    unsigned lists = 0, objects = 0;
    for (at += strlen("\"name\":"); *at;) {
        if (*at == '"') {
            at = add_string(at, out);
            continue;
        }
        char c = *at++;
        bool starts_member = lists == 1 && objects == 0 && c == ',';
        lists += (unsigned)(c == '[') - (unsigned)(c == ']');
        objects += (unsigned)(c == '{') - (unsigned)(c == '}' && objects);
        if (starts_member || (c == '[' && lists == 1 && *at != ']'))
            pc_buffer_str(out, "\n               ");
        else if (c == ',' && at[-2] == ']' && lists == 0)
            pc_buffer_str(out, "\n           ");
        else if (c == '{' && lists > 1)
            pc_buffer_str(out, "\n                   ");
        else if (c == ',' || c == ':')
            pc_buffer_char(out, c == ',' ? ' ' : '=');
        else if (!strchr("[]{}", c))
            pc_buffer_char(out, c);
    }
}
