#include "core/transform/proguard_lines.h"

#include "core/base/text.h"
#include "core/transform/java_names.h"

static bool take_line_number(struct pc_bytes *text, uint32_t *out) {
    struct pc_bytes rest = *text;
    uint64_t number = 0;
    if (!pc_text_number(pc_text_trim(pc_text_split(&rest, ':')), 10, &number) || number > UINT32_MAX)
        return false;
    *text = rest;
    *out = (uint32_t)number;
    return true;
}

/** "first:last" or "first", and whatever follows the next colon. */
static struct pc_line_range parse_range(struct pc_bytes text) {
    struct pc_line_range range = {0};
    range.is_given = take_line_number(&text, &range.first);
    if (!range.is_given || !take_line_number(&text, &range.last))
        range.last = range.first;
    return range;
}

static enum pc_proguard_line_kind kind_of_comment(struct pc_bytes text) {
    if (pc_text_contains(text, "com.android.tools.r8.synthesized"))
        return PC_PROGUARD_SYNTHESIZED;
    return pc_bytes_starts(pc_text_trim(pc_bytes_after(text, 1)), "compiler:") ? PC_PROGUARD_HEADER
                                                                               : PC_PROGUARD_OTHER;
}

static bool is_one_word(struct pc_bytes text) {
    return text.size && !memchr(text.data, ' ', text.size) && !memchr(text.data, '\t', text.size);
}

struct pc_proguard_line pc_proguard_parse_line(struct pc_bytes text) {
    text = pc_text_trim(text);
    if (pc_bytes_starts(text, "#"))
        return (struct pc_proguard_line){.kind = kind_of_comment(text)};
    const size_t arrow = pc_text_find(text, "->");
    if (arrow == SIZE_MAX)
        return (struct pc_proguard_line){.kind = PC_PROGUARD_OTHER};
    const struct pc_bytes left = pc_text_trim(pc_bytes_first(text, arrow));
    struct pc_bytes right = pc_text_trim(pc_bytes_after(text, arrow + 2));

    if (pc_text_contains(left, "(")) {
        struct pc_bytes after_arguments = left;
        pc_text_split(&after_arguments, ')');
        pc_text_split(&after_arguments, ':');
        return (struct pc_proguard_line){.kind = PC_PROGUARD_METHOD,
                                         .original = pc_java_method_name(left),
                                         .obfuscated = right,
                                         .lines = parse_range(left),
                                         .original_lines = parse_range(after_arguments)};
    }
    if (!is_one_word(left) || !pc_text_contains(right, ":"))
        return (struct pc_proguard_line){.kind = PC_PROGUARD_FIELD};
    return (struct pc_proguard_line){
        .kind = PC_PROGUARD_CLASS, .original = left, .obfuscated = pc_text_trim(pc_text_split(&right, ':'))};
}

bool pc_proguard_is_member(struct pc_bytes text) {
    return pc_bytes_starts(text, "    ") && !pc_bytes_ends(text, ":") && !pc_bytes_starts(text, "    #");
}
