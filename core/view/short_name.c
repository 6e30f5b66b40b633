#include "core/view/short_name.h"

#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/model/identity_paths.h"

#include <stdlib.h>

enum { LONGEST_HINT_WIDTH = 24, LEAST_WIDTH = 6 };

/** One name at one width. */
struct entry {
    struct pc_bytes name;
    size_t width;
    uint32_t id, shown; // Strings: the name, and what is shown for it.
};

struct shortener {
    struct pc_arena arena;
    enum pc_name_kind kind;
    struct pc_strings strings;
    PC_VEC(struct entry) entries;
    struct pc_map owners;  // The name that a text stands for, or PC_SEVERAL.
    struct pc_map numbers; // The last that was put after a text.
    struct pc_buffer text, suffix;
};

/** The name's fullest form that leaves room for the suffix, and the suffix. */
static uint32_t fit(struct shortener *s, const struct entry *entry) {
    const size_t suffix_width = pc_text_width(pc_buffer_view(&s->suffix));
    const size_t width = PC_MAX(entry->width - PC_MIN(entry->width, suffix_width), LEAST_WIDTH);
    s->text.size = 0;
    pc_fit_name(&s->text, s->kind, entry->name, entry->width ? width : 0);
    pc_buffer_bytes(&s->text, pc_buffer_view(&s->suffix));
    s->suffix.size = 0;
    return pc_strings_intern(&s->arena, &s->strings, pc_buffer_view(&s->text));
}

/** Takes the text for the entry, unless it stands for another name. */
static bool claim(struct shortener *s, struct entry *entry, uint32_t text) {
    const uint32_t owner = pc_map_get(&s->owners, text, 0);
    if (owner && owner != entry->id)
        return false;
    pc_map_put(&s->arena, &s->owners, text, 0, entry->id);
    entry->shown = text;
    return true;
}

static size_t common_size(struct pc_bytes a, struct pc_bytes b) {
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size])
        size++;
    return size;
}

/** The word of `name` that has the byte `at`, or else the next one. Of a long word, the part from there on.
 */
static struct pc_bytes word_at(struct pc_bytes name, size_t at, size_t width) {
    while (at < name.size && !pc_is_word_byte(name.data[at]))
        at++;
    if (at == name.size)
        return pc_bytes_str("");
    size_t start = at, end = at;
    while (start && pc_is_word_byte(name.data[start - 1]))
        start--;
    while (end < name.size && pc_is_word_byte(name.data[end]))
        end++;
    if (at - start >= width)
        start = PC_MIN(at, end - width);
    while (start && (name.data[start] & 0xc0) == 0x80)
        start--;
    return pc_first_columns(pc_bytes_of(name.data + start, end - start), width);
}

/** `differs_at` is where its name parts from the most similar of those that looked alike. */
static void tell_apart(struct shortener *s, struct entry *entry, size_t differs_at) {
    const size_t hint_width =
        entry->width ? PC_MIN(entry->width / 3, LONGEST_HINT_WIDTH) : LONGEST_HINT_WIDTH;
    const struct pc_bytes hint = word_at(entry->name, differs_at, hint_width);
    if (hint.size && (!entry->width || entry->width >= LEAST_WIDTH + hint_width + strlen(" []"))) {
        pc_buffer_str(&s->suffix, " [");
        pc_buffer_bytes(&s->suffix, hint);
        pc_buffer_char(&s->suffix, ']');
        if (claim(s, entry, fit(s, entry)))
            return;
    }
    pc_buffer_str(&s->suffix, " #");
    const uint32_t stem = fit(s, entry);
    uint32_t number = pc_map_get(&s->numbers, stem, 0);
    do
        pc_buffer_printf(&s->suffix, " #%u", (unsigned)++number);
    while (!claim(s, entry, fit(s, entry)) && pc_ok(s->arena.ctx));
    pc_map_put(&s->arena, &s->numbers, stem, 0, number);
}

static int by_shown_and_name(const void *left, const void *right) {
    const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
    if (a->shown != b->shown)
        return a->shown < b->shown ? -1 : 1;
    const int order = memcmp(a->name.data, b->name.data, PC_MIN(a->name.size, b->name.size));
    if (order || a->name.size != b->name.size)
        return order ? order : a->name.size < b->name.size ? -1 : 1;
    return (a > b) - (a < b);
}

/** In sorted order, the name that is most like another stands next to it. A whole name stays as it is. */
static void resolve_clashes(struct shortener *s) {
    PC_VEC(struct entry *) clashes = {0};
    for (size_t i = 0; i < s->entries.count; i++)
        if (pc_map_get(&s->owners, s->entries.at[i].shown, 0) == PC_SEVERAL)
            PC_VEC_PUSH(&s->arena, &clashes, &s->entries.at[i]);
    if (clashes.count)
        qsort((void *)clashes.at, clashes.count, sizeof *clashes.at, by_shown_and_name);
    size_t with_previous = 0;
    for (size_t first = 0, end = 0; first < clashes.count && pc_ok(s->arena.ctx); first = end) {
        const struct entry entry = *clashes.at[first];
        while (end < clashes.count && clashes.at[end]->shown == entry.shown &&
               clashes.at[end]->id == entry.id)
            end++;
        const bool has_next = end < clashes.count && clashes.at[end]->shown == entry.shown;
        const size_t with_next = has_next ? common_size(entry.name, clashes.at[end]->name) : 0;
        for (size_t i = first; i < end && entry.shown != entry.id; i++)
            tell_apart(s, clashes.at[i], PC_MAX(with_previous, with_next));
        with_previous = with_next;
    }
}

void pc_shorten_names(struct pc_arena *arena, enum pc_name_kind kind, struct pc_short_name *names,
                      size_t count) {
    struct shortener s = {.arena = {.ctx = arena->ctx}, .kind = kind};
    s.text.arena = s.suffix.arena = &s.arena;
    struct pc_map known = {0}; // Entries plus 1, by width and name.
    uint32_t *entry_of = pc_arena_array(&s.arena, count, sizeof *entry_of);
    for (size_t i = 0; i < count && pc_ok(arena->ctx); i++) {
        struct entry entry = {.name = names[i].name, .width = names[i].width};
        entry.id = pc_strings_intern(&s.arena, &s.strings, entry.name);
        entry_of[i] = pc_map_get(&known, entry.width, entry.id);
        if (entry_of[i])
            continue;
        entry.shown = fit(&s, &entry);
        pc_map_agree(&s.arena, &s.owners, entry.shown, 0, entry.id);
        PC_VEC_PUSH(&s.arena, &s.entries, entry);
        entry_of[i] = (uint32_t)s.entries.count;
        pc_map_put(&s.arena, &known, entry.width, entry.id, entry_of[i]);
    }
    if (s.entries.count)
        resolve_clashes(&s);
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = pc_ok(arena->ctx) ? &s.entries.at[entry_of[i] - 1] : NULL;
        names[i].shown = names[i].name;
        if (entry && entry->shown != entry->id) {
            const struct pc_bytes shown = pc_strings_get(&s.strings, entry->shown);
            const void *copy = pc_arena_copy(arena, shown.data, shown.size);
            names[i].shown = copy ? pc_bytes_of(copy, shown.size) : names[i].name;
        }
    }
    pc_arena_release(&s.arena);
}
