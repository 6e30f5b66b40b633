#include "core/view/short_name_forms.h"

#include "core/base/text.h"

/** Not U+2026, which takes two columns on a Chinese or Japanese terminal and one on others. */
#define GAP ".."
enum { GAP_WIDTH = sizeof GAP - 1, MOST_PARTS = 12 };

/* ---- Cutting ---- */

struct pc_bytes pc_first_columns(struct pc_bytes text, size_t width) {
    size_t size = 0;
    while (size < text.size) {
        const struct pc_bytes rest = pc_bytes_after(text, size);
        const size_t length = PC_MAX(pc_utf8_length(rest), 1);
        const size_t columns = pc_text_width(pc_bytes_first(rest, length));
        if (columns > width)
            break;
        width -= columns;
        size += length;
    }
    return pc_bytes_first(text, size);
}

static struct pc_bytes last_columns(struct pc_bytes text, size_t width) {
    size_t start = text.size;
    while (start) {
        size_t next = start - 1;
        while (next && start - next < 4 && (text.data[next] & 0xc0) == 0x80)
            next--;
        const size_t columns = pc_text_width(pc_bytes_of(text.data + next, start - next));
        if (columns > width)
            break;
        width -= columns;
        start = next;
    }
    return pc_bytes_after(text, start);
}

static void add_cut(struct pc_buffer *out, struct pc_bytes text, size_t width, bool keeps_start) {
    if (pc_text_width(text) <= width) {
        pc_buffer_bytes(out, text);
        return;
    }
    const size_t room = width - PC_MIN(width, GAP_WIDTH), at_end = keeps_start ? room / 3 : room;
    pc_buffer_bytes(out, pc_first_columns(text, room - at_end));
    pc_buffer_add(out, GAP, PC_MIN(width, GAP_WIDTH));
    pc_buffer_bytes(out, last_columns(text, at_end));
}

/* ---- Taking a name apart ---- */

/** One scope of a name, or the function itself: "::", "step", "<float>" and "(int) const". */
struct part {
    struct pc_bytes separator, stem, arguments, parameters;
};

struct parsed {
    struct part parts[MOST_PARTS]; // The innermost ones.
    size_t count;
    bool is_dotted; // Java and Go.
};

static bool is_one_of(uint8_t c, const char *set) {
    return c && strchr(set, c);
}

static struct pc_bytes slice(struct pc_bytes text, size_t start, size_t end) {
    return pc_bytes_first(pc_bytes_after(text, start), end - start);
}

/** The size of "operator<<" or "operator()" at `at`, whose brackets open and close nothing; or 0. */
static size_t operator_size(struct pc_bytes text, size_t at) {
    const struct pc_bytes rest = pc_bytes_after(text, at);
    if (text.data[at] != 'o' || !pc_bytes_starts(rest, "operator") ||
        (at && pc_is_word_byte(text.data[at - 1])))
        return 0;
    // Template arguments may follow at once, as in "operator*<float>", so only real operators will do.
    static const char *const longest_first[] = {"<=>", "<<=", ">>=", "->*", "()", "[]", "<<",
                                                ">>",  "->",  "++",  "--",  "&&", "||"};
    const struct pc_bytes sign = pc_bytes_after(rest, strlen("operator"));
    for (size_t i = 0; i < PC_COUNT(longest_first); i++)
        if (pc_bytes_starts(sign, longest_first[i]))
            return strlen("operator") + strlen(longest_first[i]);
    if (!sign.size || !is_one_of(sign.data[0], "<>=!+-*/%&|^~,"))
        return 0;
    return strlen("operator") + 1 + pc_bytes_starts(pc_bytes_after(sign, 1), "=");
}

/** +1 for a bracket that opens, and -1 for one that closes. */
static int nesting_at(struct pc_bytes text, size_t at) {
    const bool is_arrow = text.data[at] == '>' && at && text.data[at - 1] == '-';
    return is_one_of(text.data[at], "<([{") ? 1 : is_one_of(text.data[at], ">)]}") && !is_arrow ? -1 : 0;
}

/** Where the brackets that open at `at` end. */
static size_t group_end(struct pc_bytes text, size_t at) {
    for (ptrdiff_t depth = 0; at < text.size;) {
        const size_t size = operator_size(text, at);
        depth += size ? 0 : nesting_at(text, at);
        at += size ? size : 1;
        if (depth == 0)
            break;
    }
    return at;
}

static size_t separator_size(const struct parsed *parsed, struct pc_bytes name, size_t at) {
    if (parsed->is_dotted)
        return at < name.size && is_one_of(name.data[at], "./");
    return pc_bytes_starts(pc_bytes_after(name, at), "::") ? 2 : 0;
}

static size_t stem_end(const struct parsed *parsed, struct pc_bytes name, size_t at) {
    if (at < name.size && operator_size(name, at))
        return at + operator_size(name, at);
    if (at < name.size && nesting_at(name, at) > 0) // "(*T)", "<init>", "{lambda()#1}" or "<T as Trait>".
        return group_end(name, at);
    const bool is_conversion = pc_bytes_starts(pc_bytes_after(name, at), "operator ");
    while (at < name.size && nesting_at(name, at) <= 0 &&
           (is_conversion || (name.data[at] != ' ' && !separator_size(parsed, name, at))))
        at++;
    return at;
}

/** Rust's "::<T>" gives a function's type arguments, where "::<impl T>" is a scope. */
static bool is_turbofish(struct pc_bytes rest) {
    return pc_bytes_starts(rest, "::<") && !pc_bytes_starts(rest, "::<impl ") &&
           !pc_bytes_is(rest, "::<init>");
}

/** Returns where the part ends. */
static size_t parse_part(const struct parsed *parsed, struct pc_bytes name, size_t at, struct part *out) {
    size_t end = stem_end(parsed, name, at);
    out->stem = slice(name, at, end);
    if (pc_bytes_starts(pc_bytes_after(name, end), " <") || is_turbofish(pc_bytes_after(name, end)))
        end += name.data[end] == ' ' ? 1 : 2;
    for (at = end; end < name.size && is_one_of(name.data[end], "<[");)
        end = group_end(name, end);
    out->arguments = slice(name, at, end);
    at = end;
    if (at < name.size && name.data[at] == '(')
        while (end < name.size && !separator_size(parsed, name, end))
            end = nesting_at(name, end) > 0 ? group_end(name, end) : end + 1;
    out->parameters = slice(name, at, end);
    return end;
}

/** False for a name that is not made of scopes, such as a script's "price /srv/a.js". */
static bool parse(struct pc_bytes name, struct parsed *out) {
    *out = (struct parsed){.is_dotted = !pc_text_contains(name, "::")};
    bool needs_parameters = false;
    struct part part = {0};
    for (size_t at = 0; at < name.size;) {
        at = parse_part(out, name, at, &part);
        needs_parameters &= !part.parameters.size;
        if (out->count == MOST_PARTS)
            memmove(out->parts, out->parts + 1, --out->count * sizeof part);
        if (!pc_bytes_is(part.stem, "(anonymous namespace)") && !pc_bytes_is(part.stem, "__1") &&
            !pc_bytes_is(part.stem, "__ndk1") && !pc_bytes_is(part.stem, "__cxx11"))
            out->parts[out->count++] = part;

        const struct pc_bytes rest = pc_bytes_after(name, at);
        part.separator = pc_bytes_first(rest, separator_size(out, name, at));
        at += part.separator.size;
        if (!rest.size || part.separator.size)
            continue;
        // A label ends in its file, "draw (List.ets)". Before any other gap stands the return type.
        if (pc_bytes_starts(rest, " (") && group_end(rest, 1) == rest.size && out->count) {
            out->parts[out->count - 1].parameters = rest;
            break;
        }
        at += name.data[at] == ' ';
        out->count = 0;
        needs_parameters = true;
    }
    const struct pc_bytes last = out->count ? out->parts[out->count - 1].stem : pc_bytes_str("");
    return !needs_parameters && last.size &&
           (pc_is_word_byte(last.data[0]) || is_one_of(last.data[0], "~'<{"));
}

/* ---- Putting it together ---- */

/** Whether the part is a function without a name of its own, in any of the languages. */
static bool is_closure(struct pc_bytes stem) {
    uint64_t number = 0;
    return pc_bytes_starts(stem, "{") || pc_bytes_starts(stem, "'lambda") ||
           pc_bytes_starts(stem, "<lambda") || pc_bytes_starts(stem, "$_") ||
           pc_text_number(stem, 10, &number) ||
           (pc_bytes_starts(stem, "func") && pc_text_number(pc_bytes_after(stem, 4), 10, &number));
}

static bool calls_closure(const struct parsed *parsed, size_t index) {
    return index && pc_bytes_is(parsed->parts[index].stem, "operator()") &&
           is_closure(parsed->parts[index - 1].stem);
}

/** The outermost part that always stays: the type or package of the innermost function that has a name. */
static size_t first_to_stay(const struct parsed *parsed) {
    size_t method = parsed->count - 1;
    while (method && (is_closure(parsed->parts[method].stem) || calls_closure(parsed, method)))
        method--;
    return method ? method - 1 : 0;
}

/** Appends `text` without the scopes of the names in it, and with GAP for what is nested deeper than
 * `levels`. */
static void add_brief(struct pc_buffer *out, const struct parsed *parsed, struct pc_bytes text, int levels) {
    size_t word = out->size; // Where the last word begins.
    for (size_t at = 0; at < text.size;) {
        const size_t separator = separator_size(parsed, text, at);
        const int nesting = nesting_at(text, at);
        if (separator && word < out->size) {
            out->size = word;
            at += separator;
            continue;
        }
        pc_buffer_char(out, (char)text.data[at]);
        word = pc_is_word_byte(text.data[at]) ? word : out->size;
        levels -= nesting;
        size_t last = nesting > 0 && levels < 0 ? group_end(text, at) : 0;
        last -= last && nesting_at(text, last - 1) < 0; // The closing bracket stays, if there is one.
        if (last > at + 1)
            pc_buffer_str(out, GAP);
        at = PC_MAX(at + 1, last);
    }
}

struct form {
    size_t first;        // The outermost part.
    int argument_levels; // As for add_brief(); below 0, template arguments leave no trace.
    bool has_parameters;
};

static void add_parts(struct pc_buffer *out, const struct parsed *parsed, struct form form, size_t end) {
    for (size_t i = form.first; i < end; i++) {
        const struct part *part = &parsed->parts[i];
        if (form.argument_levels < 0 && calls_closure(parsed, i))
            continue;
        if (i > form.first)
            pc_buffer_bytes(out, part->separator);
        if (part->stem.size && is_one_of(part->stem.data[0], "<({") && !pc_bytes_starts(part->stem, "{{"))
            add_brief(out, parsed, part->stem, 1);
        else
            pc_buffer_bytes(out, part->stem);
        if (form.argument_levels >= 0)
            add_brief(out, parsed, part->arguments, form.argument_levels);
        if (form.has_parameters && pc_bytes_starts(part->parameters, " "))
            pc_buffer_bytes(out, part->parameters);
        else if (form.has_parameters)
            add_brief(out, parsed, part->parameters, 1);
    }
}

/** Appends the form if it fits. */
static bool try_form(struct pc_buffer *out, const struct parsed *parsed, struct form form, size_t width) {
    const size_t start = out->size;
    add_parts(out, parsed, form, parsed->count);
    if (out->size > start && pc_text_width(pc_bytes_after(pc_buffer_view(out), start)) <= width)
        return true;
    out->size = start;
    return false;
}

/** The type and the method share a width that is too small for both. */
static void add_cut_form(struct pc_buffer *out, const struct parsed *parsed, struct form form, size_t width) {
    struct pc_buffer text = {.arena = out->arena};
    add_parts(&text, parsed, form, form.first + 1);
    const size_t type_size = text.size;
    text.size = 0;
    add_parts(&text, parsed, form, parsed->count);
    const struct pc_bytes type = pc_bytes_first(pc_buffer_view(&text), type_size);
    const struct pc_bytes method = pc_bytes_after(pc_buffer_view(&text), type_size);
    const size_t left_by_method = width - PC_MIN(width, pc_text_width(method));
    const size_t least_for_type = width / (pc_text_contains(method, "operator") ? 4 : 3);
    const size_t type_width = PC_MIN(pc_text_width(type), PC_MAX(left_by_method, least_for_type));
    add_cut(out, type, type_width, true);
    add_cut(out, method, width - type_width, true);
    pc_arena_free(out->arena, text.data);
}

static void fit_function(struct pc_buffer *out, const struct parsed *parsed, size_t width) {
    static const struct form with_all_scopes[] = {{.argument_levels = 2, .has_parameters = true},
                                                  {.argument_levels = 1, .has_parameters = true},
                                                  {.argument_levels = 0, .has_parameters = true},
                                                  {.argument_levels = 0}};
    for (size_t i = 0; width && i < PC_COUNT(with_all_scopes); i++)
        if (try_form(out, parsed, with_all_scopes[i], width))
            return;
    const struct form briefest = {.first = first_to_stay(parsed), .argument_levels = -1};
    for (size_t first = 0; width && first < briefest.first; first++)
        if (try_form(out, parsed, (struct form){.first = first, .argument_levels = -1}, width))
            return;
    if (!try_form(out, parsed, briefest, width ? width : SIZE_MAX))
        add_cut_form(out, parsed, briefest, width);
}

void pc_fit_name(struct pc_buffer *out, enum pc_name_kind kind, struct pc_bytes name, size_t width) {
    const size_t start = out->size;
    struct parsed parsed;
    if (kind == PC_NAME_FUNCTION && (!width || pc_text_width(name) > width) && parse(name, &parsed))
        fit_function(out, &parsed, width);
    if (out->size == start)
        add_cut(out, name, width ? width : SIZE_MAX, kind != PC_NAME_PATH);
}
