#include "formats/bpftrace/syntax.h"

#include "core/base/text.h"
#include "formats/text/lines.h"

static bool is_name_byte(uint8_t byte) {
    return pc_is_digit(byte) || byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

bool pc_bpftrace_parse_keys(struct pc_bytes line, struct pc_bpftrace_keys *out) {
    line = pc_text_trim(line);
    *out = (struct pc_bpftrace_keys){.begins_entry = pc_bytes_starts(line, "@"), .keys = line};
    if (out->begins_entry) {
        size_t end = 1;
        while (end < line.size && is_name_byte(line.data[end]))
            end++;
        if (end == line.size || line.data[end] != '[')
            return false;
        out->map = pc_bytes_after(pc_bytes_first(line, end), 1);
        out->keys = pc_bytes_after(line, end + 1);
    } else if (!pc_bytes_starts(line, ",") && !pc_bytes_starts(line, "]:")) {
        return false;
    }
    size_t close = pc_find_last(out->keys, "]:");
    out->ends_entry = close != SIZE_MAX;
    if (out->ends_entry) {
        out->value = pc_text_trim(pc_bytes_after(out->keys, close + strlen("]:")));
        out->keys = pc_bytes_first(out->keys, close);
    }
    return true;
}

/** "main+7" becomes "main". The offset is decimal. */
static struct pc_bytes without_offset(struct pc_bytes symbol) {
    size_t end = symbol.size;
    while (end > 0 && pc_is_digit(symbol.data[end - 1]))
        end--;
    return end > 1 && end < symbol.size && symbol.data[end - 1] == '+' ? pc_bytes_first(symbol, end - 1)
                                                                       : symbol;
}

struct pc_bpftrace_frame pc_bpftrace_parse_frame(struct pc_bytes line) {
    struct pc_bpftrace_frame frame = {.name = pc_text_trim(line)};
    // The mode `perf` prints "401136 main+7 (/opt/shop)", and leaves out the module for the kernel.
    struct pc_bytes rest = frame.name;
    uint64_t address;
    if (pc_text_number(pc_take_word(&rest), 16, &address) && rest.size > 0) {
        frame.address = address;
        frame.name = pc_text_trim(rest);
        size_t open = pc_text_find(frame.name, " (/");
        if (open == SIZE_MAX)
            open = pc_text_find(frame.name, " ([");
        if (open != SIZE_MAX && pc_bytes_ends(frame.name, ")")) {
            frame.module =
                pc_bytes_after(pc_bytes_first(frame.name, frame.name.size - 1), open + strlen(" ("));
            frame.name = pc_bytes_first(frame.name, open);
        }
        if (pc_bytes_is(frame.module, "[unknown]"))
            frame.module.size = 0;
    }
    frame.name = without_offset(frame.name);
    return frame;
}

bool pc_bpftrace_parse_value(struct pc_bytes value, int64_t *out, bool *too_large) {
    static const char total[] = ", total "; // "count 3, average 7, total 21"
    if (pc_bytes_starts(value, "count ") && pc_text_contains(value, total))
        value = pc_bytes_after(value, pc_text_find(value, total) + strlen(total));
    bool negative = pc_bytes_starts(value, "-");
    uint64_t number;
    if (!pc_text_number(pc_bytes_after(value, negative), 10, &number))
        return false;
    *too_large = number > INT64_MAX;
    *out = *too_large ? 0 : negative ? -(int64_t)number : (int64_t)number;
    return true;
}

bool pc_bpftrace_is_banner(struct pc_bytes line) {
    return ((pc_bytes_starts(line, "Attaching ") || pc_bytes_starts(line, "Attached ")) &&
            pc_text_contains(line, " probe")) ||
           pc_bytes_is(line, "^C");
}
