#include "formats/firefox/read/location.h"

#include "core/base/text.h"
#include "formats/text/lines.h"

/** Takes `before` and some digits off the end of `text`. The number is 0 if it is too large for a line. */
static bool take_number(struct pc_bytes *text, const char *before, uint32_t *out) {
    size_t start = text->size;
    while (start > 0 && text->data[start - 1] >= '0' && text->data[start - 1] <= '9')
        start--;
    if (start == text->size || !pc_bytes_ends(pc_bytes_first(*text, start), before))
        return false;
    uint64_t number = 0;
    *out = pc_text_number(pc_bytes_after(*text, start), 10, &number) && number <= INT32_MAX ? (uint32_t)number
                                                                                            : 0;
    text->size = start - strlen(before);
    return true;
}

/** "NAME (in LIB)", perhaps with " + 12" or " (file:line)" after it. LIB has no ")". */
static bool parse_native(struct pc_bytes text, struct pc_gecko_location *out) {
    uint32_t offset = 0;
    const bool has_offset = take_number(&text, " + ", &offset);
    if (!pc_bytes_ends(text, ")"))
        return false;
    const size_t colon = has_offset ? SIZE_MAX : pc_find_last(text, ":");
    size_t close = text.size - 1;
    for (size_t at = close; at-- > 0;) {
        close = text.data[at] == ')' ? at : close;
        if (text.data[at] != ' ' || !pc_bytes_starts(pc_bytes_after(text, at), " (in "))
            continue;
        if (close + 1 == text.size ||
            (colon != SIZE_MAX && colon > close && pc_bytes_starts(pc_bytes_after(text, close), ") ("))) {
            *out = (struct pc_gecko_location){
                .kind = PC_LOCATION_NATIVE,
                .name = pc_bytes_first(text, at),
                .place = pc_bytes_after(pc_bytes_first(text, close), at + strlen(" (in "))};
            return true;
        }
    }
    return false;
}

static bool parse_script(struct pc_bytes text, struct pc_gecko_location *out) {
    uint32_t source_index = 0, line = 0;
    struct pc_bytes inside = pc_bytes_first(text, text.size - pc_bytes_ends(text, "]"));
    if (inside.size < text.size && take_number(&inside, "[", &source_index))
        text = inside;
    const bool has_name = pc_bytes_ends(text, ")");
    text.size -= has_name;
    if (!take_number(&text, ":", &out->line) || text.size == 0)
        return false;
    out->kind = has_name ? PC_LOCATION_SCRIPT : PC_LOCATION_TOP_LEVEL;
    if (has_name) {
        const size_t open = pc_find_last(pc_bytes_first(text, text.size - 1), " (");
        if (open == SIZE_MAX)
            return false;
        out->name = pc_bytes_first(text, open);
        text = pc_bytes_after(text, open + strlen(" ("));
    }
    inside = text;
    if (take_number(&inside, ":", &line) && inside.size > 0) {
        out->column = out->line;
        out->line = line;
        text = inside;
    }
    // A script that another has loaded is written as "loader -> script".
    const size_t arrow = pc_find_last(text, " -> ");
    out->place = arrow == SIZE_MAX ? text : pc_bytes_after(text, arrow + strlen(" -> "));
    return true;
}

struct pc_gecko_location pc_gecko_parse_location(struct pc_bytes text) {
    const struct pc_bytes empty = pc_bytes_of("", 0);
    struct pc_gecko_location found = {.name = empty, .place = empty};
    if (parse_native(text, &found) || parse_script(text, &found))
        return found;
    return (struct pc_gecko_location){.kind = PC_LOCATION_LABEL, .name = text, .place = empty};
}
