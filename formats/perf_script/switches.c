#include "formats/perf_script/switches.h"

#include "core/base/text.h"
#include "formats/text/lines.h"

static bool parse_tid(struct pc_bytes text, int32_t *out) {
    uint64_t number;
    if (!pc_text_number(pc_take_word(&text), 10, &number) || number > INT32_MAX)
        return false;
    *out = (int32_t)number;
    return true;
}

// A thread's name can hold anything, so each search goes from the end, where no name is.
bool pc_script_parse_next_tid(struct pc_bytes fields, int32_t *out) {
    static const char key[] = " next_pid=", line_key[] = "next_pid :";
    fields = pc_text_trim(fields);
    if (pc_bytes_starts(fields, line_key))
        return parse_tid(pc_bytes_after(fields, strlen(line_key)), out);
    size_t at = pc_find_last(fields, key);
    if (at != SIZE_MAX && pc_text_contains(pc_bytes_after(fields, at), " next_prio="))
        return parse_tid(pc_bytes_after(fields, at + strlen(key)), out);
    at = pc_find_last(fields, " [");
    if (at == SIZE_MAX || !pc_text_contains(pc_bytes_first(fields, at), " ==> "))
        return false;
    struct pc_bytes threads = pc_bytes_first(fields, at);
    at = pc_find_last(threads, ":");
    return at != SIZE_MAX && parse_tid(pc_bytes_after(threads, at + 1), out);
}

bool pc_script_parse_switch(struct pc_bytes text, bool *out, bool *preempted) {
    if (!pc_bytes_starts(pc_take_word(&text), "PERF_RECORD_SWITCH"))
        return false;
    struct pc_bytes direction = pc_take_word(&text);
    *out = pc_bytes_is(direction, "OUT");
    *preempted = pc_bytes_is(pc_take_word(&text), "preempt");
    return *out || pc_bytes_is(direction, "IN");
}
