// Tells folded stacks from other text whose lines end in numbers, as those of JSON, YAML, logs and programs
// do.
//
// Frames joined by semicolons are good evidence. A line with a single frame, such as "sleep 391", is weak
// evidence, and counts only if the frame looks like the name of a function and not like a sentence.
#include "formats/folded/folded.h"

#include "core/base/text.h"
#include "formats/folded/count.h"
#include "formats/text/probe.h"

enum { ESCAPE = 0x1b };
enum { MOST_WORDS = 3 }; // "unsigned long hash(int)"

static bool is_one_of(uint8_t byte, const char *bytes) {
    return byte != 0 && strchr(bytes, byte);
}

static bool has_control_character(struct pc_bytes text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ' && text.data[i] != '\t')
            return true;
    return false;
}

/** Whether `text` holds `shape`, in which a 0 stands for any digit. */
static bool holds_shape(struct pc_bytes text, const char *shape) {
    size_t length = strlen(shape);
    for (size_t start = 0; start + length <= text.size; start++) {
        size_t i = 0;
        while (i < length && (shape[i] == '0' ? pc_is_digit(text.data[start + i])
                                              : text.data[start + i] == (uint8_t)shape[i]))
            i++;
        if (i == length)
            return true;
    }
    return false;
}

/** A log's line begins with a time, and code and settings have an operator before a number: "x = 1". */
static bool is_log_or_code(struct pc_bytes stack) {
    struct pc_bytes rest = stack;
    struct pc_bytes root = pc_text_split(&rest, ';');
    if (holds_shape(root, "00:00:00") || holds_shape(root, "0000-00-00 "))
        return true;
    struct pc_bytes leaf = pc_bytes_after(stack, pc_find_last(stack, ";") + 1);
    return is_one_of(stack.data[stack.size - 1], ":=,+-*/%<|&?(") && !pc_text_contains(leaf, "operator");
}

static bool looks_like_name(struct pc_bytes text) {
    size_t words = 1;
    size_t depth = 0;
    bool any_letter = false;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        any_letter |= byte >= 0x80 || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
        depth += is_one_of(byte, "(<[{");
        depth -= depth > 0 && is_one_of(byte, ")>]}");
        if (depth == 0 && i > 0 && pc_is_blank(byte) && is_one_of(text.data[i - 1], ":=,"))
            return false;
        words += depth == 0 && pc_is_blank(byte);
    }
    // A thread without a name is ":1234".
    return (any_letter || pc_bytes_starts(text, ":")) && !is_one_of(text.data[0], "\"'#*|/") &&
           !pc_bytes_starts(text, "- ") && !pc_text_contains(text, "=\"") &&
           (words <= MOST_WORDS || pc_text_contains(text, "::"));
}

/** Prose and code put a blank after a semicolon. So does Rust's "[T; 4]", but not between frames. A coloured
 *  log has semicolons in its escape sequences: ESC "[1;32m". */
static bool joins_frames(struct pc_bytes stack) {
    bool in_escape = false;
    for (size_t i = 0; i + 1 < stack.size; i++) {
        uint8_t byte = stack.data[i];
        if (byte == ';' && !in_escape && !pc_is_blank(stack.data[i + 1]))
            return true;
        in_escape = byte == ESCAPE || (in_escape && (byte == '[' || byte == ';' || pc_is_digit(byte)));
    }
    return false;
}

static bool all_look_like_names(struct pc_bytes stack) {
    while (stack.size > 0)
        if (!looks_like_name(pc_text_trim(pc_text_split(&stack, ';'))))
            return false;
    return true;
}

/** One stack can be longer than all that a probe sees. */
static bool may_be_one_long_stack(struct pc_bytes head) {
    return head.size >= PC_PROBE_BYTES && joins_frames(head) && !has_control_character(head);
}

enum pc_match pc_folded_probe(struct pc_bytes head) {
    size_t joined = 0;
    size_t single = 0;
    struct pc_probe_lines lines;
    pc_probe_lines_init(&lines, head);
    for (struct pc_bytes line; pc_probe_lines_next(&lines, &line);) {
        struct pc_folded_count count;
        bool is_indented = pc_is_blank(line.data[0]);
        if (!pc_folded_take_count(&line, &count) || is_log_or_code(line))
            continue;
        if (joins_frames(line))
            joined++;
        else if (!is_indented && !has_control_character(line) && all_look_like_names(line))
            single++;
    }
    // On weak evidence alone it takes two lines in three.
    if (pc_probe_lines_mostly(&lines, joined + single) && (joined > 0 || 3 * single >= 2 * lines.count))
        return PC_MATCH_LIKELY;
    return lines.count == 0 && may_be_one_long_stack(head) ? PC_MATCH_POSSIBLE : PC_MATCH_NO;
}
