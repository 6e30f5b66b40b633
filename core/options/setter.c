#include "core/options/setter.h"

#include "core/base/text.h"
#include "core/options/table.h"
#include "core/options/values.h"
#include "core/os/system.h"

_Static_assert(sizeof(enum pc_granularity) == sizeof(unsigned), "enum fields are set as unsigned");
// A field that a later release adds must not fall into padding, which an older caller leaves undefined.
_Static_assert(sizeof(struct pc_options) == offsetof(struct pc_options, provider_user) + sizeof(void *),
               "pc_options has to end without padding");

enum { FIRST_RELEASE_BYTES = offsetof(struct pc_options, host_files), MOST_BYTES = 1 << 16 };

static void copy_given(struct pc_option_setter *setter, const struct pc_options *given) {
    if (given->size < FIRST_RELEASE_BYTES || given->size > MOST_BYTES) {
        pc_fail(&setter->ctx, PC_E_USAGE, "pc_options.size is %zu; start the options from PC_OPTIONS_INIT",
                given->size);
        return;
    }
    memcpy(setter->options, given, PC_MIN(given->size, sizeof *given));
    setter->options->size = sizeof *given;
    for (size_t at = sizeof *given; at < given->size; at++)
        if (((const uint8_t *)given)[at])
            pc_fail(&setter->ctx, PC_E_USAGE,
                    "the options are from a newer perfconv than this one, " PC_VERSION);
}

void pc_option_setter_init(struct pc_option_setter *setter, struct pc_options *options,
                           const struct pc_options *given) {
    *setter = (struct pc_option_setter){.options = options, .arena = {.ctx = &setter->ctx}};
    pc_context_init(&setter->ctx, NULL);
    *options = (struct pc_options)PC_OPTIONS_INIT;
    if (given)
        copy_given(setter, given);
}

void pc_option_setter_deinit(struct pc_option_setter *setter) {
    pc_arena_release(&setter->arena);
}

static void *field_of(struct pc_option_setter *setter, const struct pc_option *option) {
    return (char *)setter->options + option->field;
}

/* ---- Lists ---- */

/** The option's list as a block of our own, with room for two more items than its `count`. NULL on failure.
 */
static void *grow_list(struct pc_option_setter *setter, const struct pc_option *option, const void *items,
                       size_t count, size_t item_bytes) {
    void **ours = &setter->lists[option->field / sizeof(void *)];
    size_t room = 8;
    while (room < count + 2)
        room *= 2;
    void *grown = pc_arena_resize(&setter->arena, *ours, room, item_bytes);
    if (grown && !*ours && count)
        memcpy(grown, items, count * item_bytes);
    if (grown)
        *ours = grown;
    return grown;
}

static void add_string(struct pc_option_setter *setter, const struct pc_option *option,
                       struct pc_bytes text) {
    const char *const **field = field_of(setter, option);
    size_t count = 0;
    while (*field && (*field)[count])
        count++;
    const char **items = grow_list(setter, option, *field, count, sizeof *items);
    if (!items)
        return;
    items[count] = pc_arena_text(&setter->arena, text.data, text.size);
    items[count + 1] = NULL;
    *field = items;
}

static void add_exact_pattern(struct pc_option_setter *setter, const struct pc_option *option,
                              struct pc_bytes name) {
    struct pc_buffer pattern = {.arena = &setter->arena};
    pc_buffer_char(&pattern, '^');
    for (size_t i = 0; i < name.size; i++) {
        if (strchr("^$.[()|*+?{\\", name.data[i]))
            pc_buffer_char(&pattern, '\\');
        pc_buffer_add(&pattern, name.data + i, 1);
    }
    pc_buffer_char(&pattern, '$');
    add_string(setter, option, pc_buffer_view(&pattern));
    pc_arena_free(&setter->arena, pattern.data);
}

static bool add_each(struct pc_option_setter *setter, const struct pc_option *option, struct pc_bytes text) {
    bool any = false;
    while (text.size) {
        struct pc_bytes item = pc_text_split(&text, ',');
        if (item.size)
            (option->kind == PC_OPTION_COMMA_NAMES ? add_exact_pattern : add_string)(setter, option, item);
        any |= item.size != 0;
    }
    return any;
}

static bool add_ids(struct pc_option_setter *setter, const struct pc_option *option, struct pc_bytes text) {
    struct pc_ranges *ranges = field_of(setter, option);
    if (text.size == 0 || pc_bytes_ends(text, ","))
        return false;
    while (text.size) {
        struct pc_range range;
        if (!pc_parse_id_range(pc_text_split(&text, ','), &range))
            return false;
        struct pc_range *at = grow_list(setter, option, ranges->at, ranges->count, sizeof *at);
        if (at) {
            at[ranges->count++] = range;
            ranges->at = at;
        }
    }
    return true;
}

/* ---- Fields ---- */

static const char *unless(bool succeeded, const char *wanted) {
    return succeeded ? NULL : wanted;
}

static const char *set_switch(void *field, const struct pc_option *option, const char *value) {
    bool on = !value || strcmp(value, "true") == 0;
    if (!on && strcmp(value, "false") != 0)
        return "no value, true or false";
    if (option->kind != PC_OPTION_MODE)
        *(bool *)field = on == (option->kind == PC_OPTION_FLAG);
    else if (on || *(unsigned *)field == option->least)
        *(unsigned *)field = on ? option->least : 0;
    return NULL;
}

static const char *set_count(void *field, const struct pc_option *option, struct pc_bytes text) {
    uint64_t count = 0;
    if (!pc_text_number(text, 10, &count) || count < option->least || count > UINT32_MAX)
        return option->least ? "a whole number above 0" : "a whole number";
    if (option->kind == PC_OPTION_THREADS)
        *(unsigned *)field = count ? (unsigned)count : pc_os_core_count();
    else
        *(uint32_t *)field = (uint32_t)count;
    return NULL;
}

static const char *set_share(double *field, struct pc_bytes text) {
    if (!pc_parse_decimal(text, field) || *field > 100)
        return "a number from 0 to 100";
    *field = *field > 0 ? *field : -1;
    return NULL;
}

/** Returns NULL, or what the value should have been, such as "a whole number". */
static const char *set_field(struct pc_option_setter *setter, const struct pc_option *option,
                             const char *value) {
    struct pc_options *options = setter->options;
    void *field = field_of(setter, option);
    struct pc_bytes text = pc_bytes_str(value);
    unsigned index = 0;
    uint64_t size = 0;
    switch (option->kind) {
    case PC_OPTION_FLAG:
    case PC_OPTION_NEGATION:
    case PC_OPTION_MODE:
        return set_switch(field, option, value);
    case PC_OPTION_CHOICE:
        if (!pc_parse_choice(text, option->info.value, &index))
            return option->info.value;
        *(unsigned *)field = option->least + index;
        return NULL;
    case PC_OPTION_STRING:
        *(const char **)field = pc_arena_text(&setter->arena, text.data, text.size);
        return unless(text.size != 0, "a name");
    case PC_OPTION_COUNT:
    case PC_OPTION_THREADS:
        return set_count(field, option, text);
    case PC_OPTION_SIZE32:
        if (!pc_parse_size(text, UINT32_MAX, &size))
            return "a size below 4G, such as 64K";
        *(uint32_t *)field = (uint32_t)size;
        return NULL;
    case PC_OPTION_SIZE64:
        return unless(pc_parse_size(text, UINT64_MAX, field), "a size, such as 512M");
    case PC_OPTION_SHARE:
        return set_share(field, text);
    case PC_OPTION_THRESHOLD:
        options->has_fail_above = true;
        return unless(pc_parse_decimal(text, &options->fail_above), "a number, such as 2.5");
    case PC_OPTION_TIME:
        return unless(pc_parse_time_range(text, &options->time_start_ns, &options->time_end_ns,
                                          &options->time_is_absolute),
                      "a start and a later end, in seconds or with units, such as 1.5,4 or 1.5s,1800ms");
    case PC_OPTION_STRINGS:
        add_string(setter, option, text);
        return unless(text.size != 0 || !option->names_paths, "a name");
    case PC_OPTION_COMMA_STRINGS:
    case PC_OPTION_COMMA_NAMES:
        return unless(add_each(setter, option, text), option->info.value);
    case PC_OPTION_IDS:
        return unless(add_ids(setter, option, text), "numbers and ranges, such as 12,40-45");
    }
    return NULL;
}

void pc_option_set(struct pc_option_setter *setter, const char *name, const char *value) {
    const struct pc_option *option = name ? pc_option_named(name) : NULL;
    if (!option) {
        pc_fail(&setter->ctx, PC_E_USAGE, "unknown option %s", name ? name : "(null)");
    } else if (option->info.value && !value) {
        pc_fail(&setter->ctx, PC_E_USAGE, "%s needs a value: %s", name, option->info.value);
    } else {
        const char *wanted = set_field(setter, option, value);
        if (wanted)
            pc_fail(&setter->ctx, PC_E_USAGE, "%s takes %s, not '%s'", name, wanted, value ? value : "");
    }
}
