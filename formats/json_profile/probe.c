#include "formats/json_profile/probe.h"

#include "core/base/text.h"

/** Takes a string off `rest`, which begins just after its opening quote. False if it has no end. */
static bool take_string(struct pc_bytes *rest, struct pc_bytes *out) {
    size_t end = 0;
    while (end < rest->size && rest->data[end] != '"')
        end += rest->data[end] == '\\' ? 2 : 1;
    if (end >= rest->size)
        return false;
    *out = pc_bytes_first(*rest, end);
    *rest = pc_bytes_after(*rest, end + 1);
    return true;
}

static bool is_colon_next(struct pc_bytes rest) {
    size_t at = 0;
    while (at < rest.size && rest.data[at] <= ' ')
        at++;
    return at < rest.size && rest.data[at] == ':';
}

/** `inner` is NULL where the top-level key has only just been seen. */
static enum pc_match match_of(const struct pc_json_sign *signs, size_t count, struct pc_bytes outer,
                              const struct pc_bytes *inner) {
    for (const struct pc_json_sign *sign = signs; sign < signs + count; sign++)
        if (pc_bytes_is(outer, sign->outer) && (!sign->inner || (inner && pc_bytes_is(*inner, sign->inner))))
            return sign->match;
    return PC_MATCH_NO;
}

enum pc_match pc_json_probe(struct pc_bytes head, const struct pc_json_sign *signs, size_t count) {
    struct pc_bytes rest = pc_text_trim(head), outer = pc_bytes_of("", 0), text;
    if (!pc_bytes_starts(rest, "{"))
        return PC_MATCH_NO;
    enum pc_match best = PC_MATCH_NO;
    for (size_t depth = 0; rest.size && best != PC_MATCH_CERTAIN;) {
        const uint8_t byte = rest.data[0];
        rest = pc_bytes_after(rest, 1);
        if (byte == '{' || byte == '[')
            depth++;
        // A weak sign is for a file whose other members are out of sight. This one has shown them all.
        if ((byte == '}' || byte == ']') && --depth == 0)
            return PC_MATCH_NO;
        if (byte != '"')
            continue;
        if (!take_string(&rest, &text))
            break;
        const bool is_key = is_colon_next(rest), is_outer = is_key && depth == 1;
        outer = is_outer ? text : outer;
        if (pc_bytes_is(outer, "traceEvents")) // A Chrome trace, which may have "samples" too.
            return PC_MATCH_NO;
        const enum pc_match match =
            is_key || depth == 1 ? match_of(signs, count, outer, is_outer ? NULL : &text) : PC_MATCH_NO;
        best = PC_MAX(best, match);
    }
    return best;
}
