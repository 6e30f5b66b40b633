#include "core/transform/pattern_syntax.h"

/* Each of these functions copies one item of the pattern, and returns what follows it. */

static bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static const char *copy(const char *at, size_t size, struct pc_buffer *out) {
    pc_buffer_add(out, at, size);
    return at + size;
}

static const char *replace(const char *at, size_t size, const char *with, struct pc_buffer *out) {
    pc_buffer_str(out, with);
    return at + size;
}

static const char *copy_escape(const char *at, struct pc_buffer *out) {
    if (at[1] == 'u' && strspn(at + 2, "0123456789abcdefABCDEF") >= 4) {
        pc_buffer_printf(out, "\\x{%.4s}", at + 2);
        return at + 6;
    }
    if (at[1] == 'Q') {
        const char *end = strstr(at, "\\E");
        return copy(at, end ? (size_t)(end - at) + 2 : strlen(at), out);
    }
    return copy(at, at[1] ? 2 : 1, out);
}

/** Whether brackets that are open at `at` are closed, if a backslash escapes what follows it. Another `[`
 *  shows that they were closed before, as in `[/\]a[bc]`. */
static bool is_closed_later(const char *at) {
    for (; *at && *at != ']'; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '[' && at[1] != ':' && at[1] != ']')
            return false;
    }
    return *at == ']';
}

static const char *copy_in_brackets(const char *at, struct pc_buffer *out) {
    const char *class_end = at[0] == '[' && at[1] == ':' ? strstr(at, ":]") : NULL;
    if (class_end || (at[0] == '\\' && is_one_of(at[1], "dDsSwW"))) {
        at = copy(at, class_end ? (size_t)(class_end - at) + 2 : 2, out);
        return *at == '-' ? replace(at, 1, "\\-", out) : at;
    }
    if (at[0] == '[' && is_one_of(at[1], ".=") && at[2] && at[3] == at[1] && at[4] == ']') {
        pc_buffer_printf(out, "\\x{%x}", (unsigned)(uint8_t)at[2]);
        return at + 5;
    }
    if (at[0] == '\\' && at[1] == ']' && !is_closed_later(at + 2))
        return replace(at, 1, "\\\\", out);
    return *at == '\\' ? copy_escape(at, out) : copy(at, 1, out);
}

static const char *copy_brackets(const char *at, struct pc_buffer *out) {
    size_t opening = at[1] == '^' ? 2 : 1;
    at = copy(at, opening + (at[opening] == ']'), out);
    if (opening == 1 && is_one_of(*at, ".=:")) // PCRE2 takes `[.a.]` for a misplaced collating element.
        pc_buffer_char(out, '\\');
    while (*at && *at != ']')
        at = copy_in_brackets(at, out);
    return copy(at, *at != '\0', out);
}

/** A last `?` makes the repeat lazy, and is left for the caller. */
static const char *copy_repeats(const char *at, struct pc_buffer *out) {
    size_t size = strspn(at, "*+?");
    if (size > 1 && at[size - 1] == '?')
        size--;
    return size == 1 ? copy(at, 1, out) : replace(at, size, strspn(at, "+") >= size ? "+" : "*", out);
}

static const char *gnu_anchor(char escaped) {
    switch (escaped) {
    case '<':
        return "(?:<|\\b(?=\\w))";
    case '>':
        return "(?:>|\\b(?<=\\w))";
    case '`':
        return "(?:`|\\A)";
    case '\'':
        return "(?:'|\\z)";
    default:
        return NULL;
    }
}

void pc_pattern_for_pcre2(const char *pattern, struct pc_buffer *out) {
    size_t open_groups = 0;
    for (const char *at = pattern; *at;) {
        if (*at == '\\')
            at = gnu_anchor(at[1]) ? replace(at, 2, gnu_anchor(at[1]), out) : copy_escape(at, out);
        else if (*at == '[')
            at = copy_brackets(at, out);
        else if (is_one_of(*at, "*+?"))
            at = copy_repeats(at, out);
        else if (at[0] == '{' && at[1] == ',' && at[2 + strspn(at + 2, "0123456789")] == '}')
            at = replace(at, 1, "{0", out);
        else if (*at == ')' && !open_groups)
            at = replace(at, 1, "\\)", out);
        else {
            open_groups += *at == '(';
            open_groups -= *at == ')';
            at = copy(at, 1, out);
        }
    }
}
