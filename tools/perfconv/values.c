#include "values.h"

#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

_Static_assert(sizeof(enum pc_granularity) == sizeof(unsigned), "enum fields are set as unsigned");

/* ---- Numbers ---- */

/** Takes the digits that `*text` begins with. */
static bool take_whole(const char **text, uint64_t most, uint64_t *out) {
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    errno = 0;
    *out = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0 && *out <= most;
}

/** Takes digits with an optional point, and none of the other forms that strtod() knows. */
static bool take_decimal(const char **text, double *out) {
    char *end = NULL;
    size_t length = strspn(*text, "0123456789.");
    *out = strtod(*text, &end);
    *text += length;
    return length > 0 && end == *text;
}

/** K, M, G and T are powers of 1024, and may be followed by B or iB. */
static bool parse_size(const char *text, uint64_t most, uint64_t *out) {
    static const char units[] = "kmgt";
    double size = 0;
    if (!take_decimal(&text, &size))
        return false;
    const char *unit = *text ? strchr(units, tolower((unsigned char)*text)) : NULL;
    if (unit) {
        size *= (double)(UINT64_C(1024) << 10 * (unit - units));
        text += strcasecmp(text + 1, "ib") == 0 ? 2 : 1;
    }
    if ((*text && strcasecmp(text, "b") != 0) || size < 1 || size >= (double)most)
        return false;
    *out = (uint64_t)size;
    return true;
}

/** Leaves `out` at 0 if no number stands before the comma or the end. */
static bool take_seconds(const char **text, uint64_t *out_ns) {
    double seconds = 0;
    if (**text && **text != ',' && (!take_decimal(text, &seconds) || seconds > 1e10))
        return false;
    double rounded_ns = seconds * 1e9 + 0.5;
    *out_ns = (uint64_t)rounded_ns;
    return true;
}

static bool parse_time(const char *text, struct pc_options *options) {
    if (!take_seconds(&text, &options->time_start_ns) || *text++ != ',')
        return false;
    bool open_ended = !*text;
    return take_seconds(&text, &options->time_end_ns) && !*text &&
           (open_ended || options->time_start_ns < options->time_end_ns);
}

static bool parse_choice(const char *text, const struct pc_cli_option *option, unsigned *out) {
    *out = option->least;
    for (const char *word = option->value; *word; word += strspn(word, "|"), ++*out) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncmp(word, text, length) == 0)
            return true;
        word += length;
    }
    return false;
}

/* ---- Lists ---- */

static void *own(struct pc_cli_settings *settings, void *block) {
    settings->owned = pc_cli_resize(settings->owned, settings->owned_count + 1, sizeof *settings->owned);
    settings->owned[settings->owned_count++] = block;
    return block;
}

/** Room for one more item and a terminator. A list doubles whenever its count reaches a power of two. */
static void *with_room(struct pc_cli_settings *settings, const void *list, size_t count, size_t item_bytes) {
    if (count & (count - 1))
        return (void *)(uintptr_t)list; // NOLINT(performance-no-int-to-ptr): const only to the library.
    void *grown = own(settings, pc_cli_resize(NULL, 2 * count + 2, item_bytes));
    return count ? memcpy(grown, list, count * item_bytes) : grown;
}

static void append(struct pc_cli_settings *settings, const char *const **list, size_t count,
                   const char *item) {
    const char **items = with_room(settings, *list, count, sizeof *items);
    items[count] = item;
    items[count + 1] = NULL;
    *list = items;
}

void pc_cli_add_input(struct pc_cli_settings *settings, const char *path) {
    append(settings, &settings->inputs, settings->input_count++, path);
}

static void add_string(struct pc_cli_settings *settings, const char *const **list, const char *item) {
    size_t count = 0;
    while (*list && (*list)[count])
        count++;
    append(settings, list, count, item);
}

static char *exact_pattern(const char *name) {
    struct pc_cli_text pattern = {0};
    pc_cli_add(&pattern, "^");
    for (; *name; name++)
        pc_cli_add(&pattern, "%s%c", strchr("^$.[()|*+?{\\", *name) ? "\\" : "", *name);
    pc_cli_add(&pattern, "$");
    return pattern.data;
}

static bool add_split(struct pc_cli_settings *settings, const char *const **list, const char *text,
                      bool exact) {
    char *rest = NULL;
    char *item = strtok_r(own(settings, pc_cli_format("%s", text)), ",", &rest);
    bool any = item != NULL;
    for (; item; item = strtok_r(NULL, ",", &rest))
        add_string(settings, list, exact ? own(settings, exact_pattern(item)) : item);
    return any;
}

static bool add_ids(struct pc_cli_settings *settings, struct pc_ranges *ranges, const char *text) {
    for (;; text++) {
        uint64_t first = 0;
        if (!take_whole(&text, UINT32_MAX, &first))
            return false;
        uint64_t last = first;
        if (*text == '-') {
            text++;
            if (!take_whole(&text, UINT32_MAX, &last) || last < first)
                return false;
        }
        struct pc_range *at = with_room(settings, ranges->at, ranges->count, sizeof *at);
        at[ranges->count++] = (struct pc_range){(int64_t)first, (int64_t)last};
        ranges->at = at;
        if (*text != ',')
            return !*text;
    }
}

/* ---- Fields ---- */

static const char *set_count(uint32_t *field, const char *text, uint32_t least) {
    uint64_t count = 0;
    if (!take_whole(&text, UINT32_MAX, &count) || *text || count < least)
        return least ? "a whole number above 0" : "a whole number";
    *field = (uint32_t)count;
    return NULL;
}

static const char *set_size32(uint32_t *field, const char *text) {
    uint64_t size = 0;
    if (!parse_size(text, UINT32_MAX, &size))
        return "a size below 4G, such as 64K";
    *field = (uint32_t)size;
    return NULL;
}

static const char *unless(bool succeeded, const char *wanted) {
    return succeeded ? NULL : wanted;
}

const char *pc_cli_apply(struct pc_cli_settings *settings, const struct pc_cli_option *option,
                         const char *value) {
    void *field = (char *)settings + option->field;
    switch (option->kind) {
    case PC_CLI_HEADING:
    case PC_CLI_IGNORED:
        break;
    case PC_CLI_SET:
    case PC_CLI_CLEAR:
        *(bool *)field = option->kind == PC_CLI_SET;
        break;
    case PC_CLI_MODE:
        *(unsigned *)field = option->least;
        break;
    case PC_CLI_STRING:
        *(const char **)field = value;
        return unless(*value, "a name");
    case PC_CLI_CHOICE:
        return unless(parse_choice(value, option, field), option->value);
    case PC_CLI_COUNT:
        return set_count(field, value, option->least);
    case PC_CLI_SIZE32:
        return set_size32(field, value);
    case PC_CLI_SIZE64:
        return unless(parse_size(value, UINT64_MAX, field), "a size, such as 512M");
    case PC_CLI_DECIMAL:
        return unless(take_decimal(&value, field) && !*value, "a number, such as 2.5");
    case PC_CLI_TIME:
        return unless(parse_time(value, field), "a start and a later end in seconds, such as 1.5,4");
    case PC_CLI_INPUTS:
        pc_cli_add_input(settings, value);
        break;
    case PC_CLI_STRINGS:
        add_string(settings, field, value);
        break;
    case PC_CLI_COMMA_STRINGS:
    case PC_CLI_COMMA_NAMES:
        return unless(add_split(settings, field, value, option->kind == PC_CLI_COMMA_NAMES), option->value);
    case PC_CLI_IDS:
        return unless(add_ids(settings, field, value), "numbers and ranges, such as 12,40-45");
    }
    return NULL;
}
