#include "core/model/identity_paths.h"

#include "core/base/text.h"

enum { LEVELS = 12, WHOLE = LEVELS - 1 };
/** Marks a match of leftovers, so that it equals no ending. */
#define LEFTOVERS (UINT32_C(1) << 31)

/** Level 0 is the base name, level 1 has one folder before it, and the last level is the whole path. */
struct endings {
    uint32_t at[LEVELS];
};

struct use_state {
    uint32_t endings; // A row of the matcher's.
    uint32_t level;   // At which it was matched.
};

struct matcher {
    struct pc_arena arena;
    struct pc_path_use *uses;
    struct use_state *states;
    size_t count;
    struct pc_strings texts;
    PC_VEC(struct endings) endings;
    struct pc_map row_of_path; // The row of `endings` plus 1.
    struct pc_buffer text;
    PC_VEC(size_t) starts; // Of the components in `text`.
};

/** Fills `text` with the components, each after a slash, and resolves "." and "..". */
static void normalize(struct matcher *m, struct pc_bytes path) {
    m->text.size = m->starts.count = 0;
    while (path.size) {
        size_t size = 0;
        while (size < path.size && path.data[size] != '/' && path.data[size] != '\\')
            size++;
        struct pc_bytes component = pc_bytes_first(path, size);
        path = pc_bytes_after(path, size + 1);
        if (pc_bytes_is(component, "..")) {
            m->text.size = m->starts.count ? m->starts.at[--m->starts.count] : 0;
        } else if (size && !pc_bytes_is(component, ".") && PC_VEC_PUSH(&m->arena, &m->starts, m->text.size)) {
            pc_buffer_char(&m->text, '/');
            pc_buffer_bytes(&m->text, component);
        }
    }
    pc_buffer_char(&m->text, '/'); // So that no ending is empty.
}

static uint32_t endings_of(struct matcher *m, const struct pc_strings *strings, uint32_t path) {
    uint32_t row = pc_map_get(&m->row_of_path, path, 0);
    if (row)
        return row - 1;
    normalize(m, pc_strings_get(strings, path));
    struct endings endings;
    for (size_t level = 0; level < LEVELS; level++) {
        size_t start =
            level < WHOLE && level < m->starts.count ? m->starts.at[m->starts.count - 1 - level] : 0;
        endings.at[level] =
            pc_strings_intern(&m->arena, &m->texts, pc_bytes_after(pc_buffer_view(&m->text), start));
    }
    if (!PC_VEC_PUSH(&m->arena, &m->endings, endings))
        return 0;
    pc_map_put(&m->arena, &m->row_of_path, path, 0, (uint32_t)m->endings.count);
    return (uint32_t)m->endings.count - 1;
}

static uint32_t ending(const struct matcher *m, size_t use, uint32_t level) {
    return m->endings.at[m->states[use].endings].at[level];
}

static uint64_t key_of(const struct matcher *m, size_t use, uint32_t text) {
    return (uint64_t)m->uses[use].group << 32 | text;
}

/** Matches the paths whose ending at this level no recording has twice. Returns whether any are left. */
static bool match_by_ending(struct matcher *m, uint32_t level) {
    struct pc_map paths = {0}, ambiguous = {0};
    for (size_t i = 0; i < m->count; i++) {
        uint64_t key = key_of(m, i, ending(m, i, level));
        if (!m->uses[i].match &&
            pc_map_agree(&m->arena, &paths, key, m->uses[i].recording, ending(m, i, WHOLE)) == PC_SEVERAL)
            pc_map_put(&m->arena, &ambiguous, key, 0, 1);
    }
    for (size_t i = 0; i < m->count; i++) {
        if (!m->uses[i].match && !pc_map_get(&ambiguous, key_of(m, i, ending(m, i, level)), 0)) {
            m->uses[i].match = ending(m, i, level);
            m->states[i].level = level;
        }
    }
    pc_arena_free(&m->arena, paths.slots);
    return ambiguous.count > 0;
}

/** A leftover needed a folder to be told apart, and then found no partner. That folder may be the build
 *  folder itself: /ci/1/util.c and /ci/2/util.c, beside net/util.c. But not if another file of that name has
 *  the same whole path in two recordings, which shows that they were built in one place. */
static void find_leftovers(struct matcher *m, bool *is_leftover) {
    struct pc_map recording_of_match = {0}, recording_of_path = {0}, built_in_one_place = {0};
    for (size_t i = 0; i < m->count; i++) {
        if (m->states[i].level == 0)
            continue;
        pc_map_agree(&m->arena, &recording_of_match, key_of(m, i, m->uses[i].match), 0, m->uses[i].recording);
        if (pc_map_agree(&m->arena, &recording_of_path, key_of(m, i, ending(m, i, WHOLE)), 0,
                         m->uses[i].recording) == PC_SEVERAL)
            pc_map_put(&m->arena, &built_in_one_place, key_of(m, i, ending(m, i, 0)), 0, 1);
    }
    for (size_t i = 0; i < m->count; i++)
        is_leftover[i] = m->states[i].level > 0 &&
                         pc_map_get(&recording_of_match, key_of(m, i, m->uses[i].match), 0) != PC_SEVERAL &&
                         !pc_map_get(&built_in_one_place, key_of(m, i, ending(m, i, 0)), 0);
}

static void match_leftovers(struct matcher *m, bool is_comparison) {
    bool *is_leftover = pc_arena_array(&m->arena, m->count, sizeof *is_leftover);
    if (!is_leftover)
        return;
    find_leftovers(m, is_leftover);
    struct pc_map matches = {0}, recordings = {0}, ambiguous = {0};
    for (size_t i = 0; i < m->count; i++) {
        if (!is_leftover[i])
            continue;
        uint64_t key = key_of(m, i, ending(m, i, m->states[i].level - 1));
        pc_map_agree(&m->arena, &recordings, key, 0, m->uses[i].recording);
        if (pc_map_agree(&m->arena, &matches, key, m->uses[i].recording, m->uses[i].match) == PC_SEVERAL &&
            !is_comparison)
            pc_map_put(&m->arena, &ambiguous, key, 0, 1);
    }
    for (size_t i = 0; i < m->count; i++) {
        uint32_t shared = is_leftover[i] ? ending(m, i, m->states[i].level - 1) : 0;
        uint64_t key = key_of(m, i, shared);
        if (shared && pc_map_get(&recordings, key, 0) == PC_SEVERAL && !pc_map_get(&ambiguous, key, 0))
            m->uses[i].match = shared | LEFTOVERS;
    }
}

void pc_match_paths(struct pc_context *ctx, const struct pc_strings *strings, struct pc_path_use *uses,
                    size_t count, bool is_comparison) {
    struct matcher m = {.arena = {.ctx = ctx}, .uses = uses, .count = count};
    m.text.arena = &m.arena;
    m.states = pc_arena_array(&m.arena, count, sizeof *m.states);
    for (size_t i = 0; m.states && i < count && pc_ok(ctx); i++) {
        uses[i].match = 0;
        m.states[i].endings = endings_of(&m, strings, uses[i].path);
    }
    uint32_t level = 0;
    while (m.states && level < LEVELS && pc_poll(ctx) && match_by_ending(&m, level))
        level++;
    if (level > 0 && pc_ok(ctx))
        match_leftovers(&m, is_comparison);
    pc_arena_release(&m.arena);
}
