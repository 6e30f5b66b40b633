#include "core/model/identity_matching.h"

#include "core/base/text.h"
#include "core/model/identity_paths.h"

/** The home of symbols that a comparison cannot tell apart. No match of a path has this value. */
#define POOLED (PC_SEVERAL - 1)

struct matcher {
    struct pc_arena arena;
    struct pc_symbol_set *set;
    struct pc_matched_symbol *symbols;
    struct pc_map recording_of_home; // Or PC_SEVERAL.
    // Most names occur once, and need no rule. These are the others, and their uses.
    pc_u32_vec contested;
    PC_VEC(struct pc_symbol_use) uses;
    uint32_t *groups;       // By symbol: equal for those of one stem and home, and not 0.
    uint32_t *file_matches; // By symbol.
};

static void find_contested(struct matcher *m) {
    const struct pc_symbol_set *set = m->set;
    uint8_t *counts = pc_arena_array(&m->arena, set->strings->rows.count + 1, sizeof *counts);
    if (!counts)
        return;
    for (uint32_t id = 0; id < set->symbols.count; id++) {
        m->symbols[id].first = id;
        counts[m->symbols[id].stem] = counts[m->symbols[id].stem] ? 2 : 1;
    }
    for (uint32_t id = 0; id < set->symbols.count; id++)
        if (counts[m->symbols[id].stem] > 1)
            PC_VEC_PUSH(&m->arena, &m->contested, id);
    for (size_t i = 0; i < set->uses.count; i++)
        if (counts[m->symbols[set->uses.at[i].symbol].stem] > 1)
            PC_VEC_PUSH(&m->arena, &m->uses, set->uses.at[i]);
}

/* ---- Homes ---- */

/** Versions that occur together in one recording, as libgtk-3.so and libgtk-4.so may, are different files. */
static void keep_versions_apart(struct matcher *m) {
    const struct pc_symbol_set *set = m->set;
    struct pc_map versions = {0}, has_several = {0};
    for (size_t i = 0; i < set->uses.count; i++) {
        const struct pc_matched_symbol *symbol = &m->symbols[set->uses.at[i].symbol];
        if (symbol->versioned_path &&
            pc_map_agree(&m->arena, &versions, symbol->module_path, set->uses.at[i].recording,
                         symbol->versioned_path) == PC_SEVERAL)
            pc_map_put(&m->arena, &has_several, symbol->module_path, 0, 1);
    }
    for (size_t id = 0; has_several.count && id < set->symbols.count; id++)
        if (m->symbols[id].versioned_path && pc_map_get(&has_several, m->symbols[id].module_path, 0))
            m->symbols[id].module_path = m->symbols[id].versioned_path;
}

static void match_modules(struct matcher *m) {
    const struct pc_symbol_set *set = m->set;
    PC_VEC(struct pc_path_use) paths = {0};
    struct pc_map listed = {0}, homes = {0};
    for (size_t i = 0; i < set->uses.count; i++) {
        struct pc_path_use use = {.path = m->symbols[set->uses.at[i].symbol].module_path,
                                  .recording = set->uses.at[i].recording};
        if (!pc_map_get(&listed, use.path, use.recording) &&
            pc_map_put(&m->arena, &listed, use.path, use.recording, 1))
            PC_VEC_PUSH(&m->arena, &paths, use);
    }
    pc_match_paths(m->arena.ctx, set->strings, paths.at, paths.count, set->is_comparison);
    for (size_t i = 0; i < paths.count; i++) {
        pc_map_put(&m->arena, &homes, paths.at[i].path, 0, paths.at[i].match);
        pc_map_agree(&m->arena, &m->recording_of_home, paths.at[i].match, 0, paths.at[i].recording);
    }
    for (size_t id = 0; id < set->symbols.count; id++)
        m->symbols[id].home = pc_map_get(&homes, m->symbols[id].module_path, 0);
}

/** Two builds may have two names, such as app-old and app-new. So a comparison joins a function whose module
 *  only the base has with its namesake in a module that only the new side has. */
static void join_renamed_modules(struct matcher *m) {
    struct pc_map homes = {0}; // By stem and side.
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < m->contested.count; i++) {
            struct pc_matched_symbol *symbol = &m->symbols[m->contested.at[i]];
            uint32_t side = pc_map_get(&m->recording_of_home, symbol->home, 0);
            if (side == PC_SEVERAL || !(symbol->place & (PC_PLACE_NATIVE | PC_PLACE_BYTECODE)))
                continue;
            if (pass == 0)
                pc_map_put(&m->arena, &homes, symbol->stem, side, symbol->home);
            else if (pc_map_get(&homes, symbol->stem, 1) && pc_map_get(&homes, symbol->stem, 2))
                symbol->home = pc_map_get(&homes, symbol->stem, 1);
        }
    }
}

/** Gives the symbols of the place `vague` the home of their namesakes in `places`. */
static void adopt(struct matcher *m, enum pc_place vague, unsigned places) {
    struct pc_map homes = {0}, has_vague = {0};
    for (size_t i = 0; i < m->contested.count; i++) {
        const struct pc_matched_symbol *symbol = &m->symbols[m->contested.at[i]];
        if (symbol->place == vague)
            pc_map_put(&m->arena, &has_vague, symbol->stem, 0, 1);
        else if (symbol->place & places)
            pc_map_agree(&m->arena, &homes, symbol->stem, 0, symbol->home);
    }
    for (size_t i = 0; has_vague.count && i < m->contested.count; i++) {
        struct pc_matched_symbol *symbol = &m->symbols[m->contested.at[i]];
        uint32_t home = pc_map_get(&homes, symbol->stem, 0);
        if (!home || !(symbol->place & (places | vague)) || !pc_map_get(&has_vague, symbol->stem, 0))
            continue;
        if (home != PC_SEVERAL)
            symbol->home = home;
        else if (m->set->is_comparison)
            symbol->home = POOLED;
    }
}

static void settle_homes(struct matcher *m) {
    if (m->set->is_comparison)
        join_renamed_modules(m);
    adopt(m, PC_PLACE_GENERATED, PC_PLACE_BYTECODE);
    adopt(m, PC_PLACE_SOMEWHERE_IN_KERNEL, PC_PLACE_KERNEL);

    // Where folded stacks mark the kernel's functions, one without the mark is not the kernel's.
    unsigned places = PC_PLACE_NATIVE | PC_PLACE_BYTECODE | PC_PLACE_GENERATED | PC_PLACE_KERNEL;
    for (size_t i = 0; i < m->contested.count; i++)
        if (m->symbols[m->contested.at[i]].place == PC_PLACE_SOMEWHERE_IN_KERNEL)
            places &= ~(unsigned)PC_PLACE_KERNEL;
    adopt(m, PC_PLACE_UNKNOWN, places);

    struct pc_map groups = {0};
    for (size_t i = 0; i < m->contested.count; i++) {
        uint32_t id = m->contested.at[i];
        m->groups[id] = pc_map_get(&groups, m->symbols[id].stem, m->symbols[id].home);
        if (!m->groups[id])
            pc_map_put(&m->arena, &groups, m->symbols[id].stem, m->symbols[id].home, m->groups[id] = id + 1);
    }
}

/* ---- Files. The symbols of one function form a tree, in which `first` leads to the earliest. ---- */

static uint32_t first_of(struct matcher *m, uint32_t id) {
    while (m->symbols[id].first != id)
        id = m->symbols[id].first = m->symbols[m->symbols[id].first].first;
    return id;
}

static void join(struct matcher *m, uint32_t a, uint32_t b) {
    a = first_of(m, a);
    b = first_of(m, b);
    m->symbols[PC_MAX(a, b)].first = PC_MIN(a, b);
}

/** Joins the symbol with all of its group that were given the same key. */
static void join_by_key(struct matcher *m, struct pc_map *map, uint32_t id, uint32_t key) {
    uint32_t other = pc_map_get(map, m->groups[id], key);
    if (other)
        join(m, id, other - 1);
    else
        pc_map_put(&m->arena, map, m->groups[id], key, id + 1);
}

/** Lists the file of each use. A comparison also lists it for the other side if any function there has it,
 *  which shows that another file of that name is no mere copy in another build folder. */
static void match_files(struct matcher *m) {
    const struct pc_symbol_set *set = m->set;
    struct pc_map has_file = {0}, builds = {0}, joined = {0};
    for (size_t i = 0; set->is_comparison && i < set->uses.count; i++)
        pc_map_put(&m->arena, &has_file, m->symbols[set->uses.at[i].symbol].file, set->uses.at[i].recording,
                   1);

    PC_VEC(struct pc_path_use) paths = {0};
    pc_u32_vec owners = {0};
    for (size_t i = 0; i < m->uses.count; i++) {
        uint32_t id = m->uses.at[i].symbol, recording = m->uses.at[i].recording;
        struct pc_path_use use = {
            .group = m->groups[id], .path = m->symbols[id].file, .recording = recording};
        if (!use.path)
            continue;
        // One merged profile may hold two builds of a module, each with its own build folder.
        if (!set->is_comparison && !(use.recording = pc_map_get(&builds, recording, m->symbols[id].build_id)))
            pc_map_put(&m->arena, &builds, recording, m->symbols[id].build_id,
                       use.recording = builds.count + 1);
        PC_VEC_PUSH(&m->arena, &paths, use);
        PC_VEC_PUSH(&m->arena, &owners, id);
        use.recording = 3 - recording;
        if (pc_map_get(&has_file, use.path, use.recording) && PC_VEC_PUSH(&m->arena, &paths, use))
            PC_VEC_PUSH(&m->arena, &owners, id);
    }
    pc_match_paths(m->arena.ctx, set->strings, paths.at, paths.count, set->is_comparison);
    for (size_t i = 0; i < paths.count && pc_ok(m->arena.ctx); i++) {
        m->file_matches[owners.at[i]] = paths.at[i].match;
        join_by_key(m, &joined, owners.at[i], paths.at[i].match);
    }
}

bool pc_is_included_file(struct pc_bytes path) {
    static const char *const extensions[] = {".h",   ".hh",  ".hpp", ".hxx", ".inc", ".def", ".inl",
                                             ".ipp", ".tcc", ".y",   ".l",   ".rl",  ".rs"};
    for (size_t i = 0; i < PC_COUNT(extensions); i++)
        if (pc_bytes_ends(path, extensions[i]))
            return true;
    return !pc_text_contains(pc_text_basename(path), "."); // As C++'s standard headers.
}

/** C++ and Rust allow only one function of such a name in a module. */
static bool is_qualified(struct pc_bytes name) {
    name = pc_bytes_first(name, 1024);
    return pc_text_contains(name, "::") && !pc_text_contains(name, "(anonymous namespace)");
}

/** A frame's file is that of its line, as in addr2line, and compilers give a function some lines of the
 *  headers and macros that it uses. Such symbols agree in their start line, if they have one. */
static void join_lines_of_included_files(struct matcher *m) {
    const struct pc_strings *strings = m->set->strings;
    struct pc_map own_files = {0}, joined = {0};
    for (size_t i = 0; i < m->contested.count; i++) {
        uint32_t id = m->contested.at[i];
        if (m->symbols[id].file && !pc_is_included_file(pc_strings_get(strings, m->symbols[id].file)))
            pc_map_agree(&m->arena, &own_files, m->groups[id], m->symbols[id].start_line,
                         m->file_matches[id]);
    }
    for (size_t i = 0; i < m->contested.count; i++) {
        uint32_t id = m->contested.at[i];
        const struct pc_matched_symbol *symbol = &m->symbols[id];
        uint32_t own_file = pc_map_get(&own_files, m->groups[id], symbol->start_line);
        bool is_one = own_file ? own_file != PC_SEVERAL : is_qualified(pc_strings_get(strings, symbol->stem));
        if (symbol->file && is_one)
            join_by_key(m, &joined, id, symbol->start_line);
    }
}

static void join_symbols_without_file(struct matcher *m) {
    struct pc_map functions = {0}, has_files = {0}, pooled = {0}, joined = {0};
    for (size_t i = 0; i < m->uses.count; i++) {
        uint32_t id = m->uses.at[i].symbol;
        if (m->symbols[id].file) {
            pc_map_agree(&m->arena, &functions, m->groups[id], 0, first_of(m, id) + 1);
            pc_map_put(&m->arena, &has_files, m->groups[id], m->uses.at[i].recording, 1);
        }
    }
    for (size_t i = 0; m->set->is_comparison && i < m->uses.count; i++) {
        uint32_t group = m->groups[m->uses.at[i].symbol];
        if (!pc_map_get(&has_files, group, m->uses.at[i].recording))
            pc_map_put(&m->arena, &pooled, group, 0, 1);
    }
    for (size_t i = 0; i < m->contested.count; i++) {
        uint32_t id = m->contested.at[i];
        bool is_ambiguous = pc_map_get(&functions, m->groups[id], 0) == PC_SEVERAL;
        if (!m->symbols[id].file || !is_ambiguous || pc_map_get(&pooled, m->groups[id], 0))
            join_by_key(m, &joined, id, 0);
    }
}

void pc_match_symbols(struct pc_context *ctx, struct pc_symbol_set *set) {
    struct matcher m = {.arena = {.ctx = ctx}, .set = set, .symbols = set->symbols.at};
    m.groups = pc_arena_array(&m.arena, set->symbols.count, sizeof *m.groups);
    m.file_matches = pc_arena_array(&m.arena, set->symbols.count, sizeof *m.file_matches);
    static void (*const steps[])(struct matcher *) = {
        find_contested,
        keep_versions_apart,
        match_modules,
        settle_homes,
        match_files,
        join_lines_of_included_files,
        join_symbols_without_file,
    };
    for (size_t i = 0; m.groups && m.file_matches && i < PC_COUNT(steps) && pc_poll(ctx); i++)
        steps[i](&m);
    for (size_t i = 0; i < m.contested.count && pc_ok(ctx); i++)
        m.symbols[m.contested.at[i]].first = first_of(&m, m.contested.at[i]);
    pc_arena_release(&m.arena);
}
