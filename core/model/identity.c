#include "core/model/identity.h"

#include "core/base/text.h"
#include "core/model/identity_matching.h"
#include "core/model/identity_names.h"
#include "core/model/identity_paths.h"

/** What a symbol's name comes to. All are strings. */
struct names {
    uint32_t plain, without_tier_mark, stem, file;
};

/** A frame's part of `functions`. */
struct span {
    uint32_t first, count;
};

/** Remembers which recordings have visited each frame, chain or symbol. Mostly there is only one. */
struct visits {
    pc_u32_vec first;
    struct pc_map others;
};

struct pc_identity_state {
    struct pc_job *job;
    struct pc_profile *profile;
    struct pc_arena *arena;
    enum pc_identity_rule rule;
    struct pc_buffer text;

    PC_VEC(struct span) spans; // By frame.
    pc_u32_vec functions;      // Rows of the identities; while matching, symbols.
    struct pc_map unmatched;   // Rows, by module and name.

    PC_VEC(struct names) names;
    struct pc_map names_by_symbol; // The row of `names` plus 1.
    struct pc_map packages;        // Whether a string stands before a dot in some name.
    bool has_packages;
    struct pc_map module_strings; // By path and purpose.

    /* Only for matching. */
    struct pc_symbol_set set;
    PC_VEC(struct pc_identity) descriptions; // Beside the set's symbols.
    struct pc_map symbol_ids;                // Plus 1.
    struct pc_map path_of_build_id;
    struct visits chains, frames, symbols;
};

static struct pc_bytes text_of(const struct pc_identity_state *s, uint32_t string) {
    return pc_profile_text(s->profile, string);
}

/** Interns the scratch text, and empties it. */
static uint32_t take_text(struct pc_identity_state *s) {
    uint32_t string = pc_profile_own_string(s->profile, pc_buffer_view(&s->text));
    s->text.size = 0;
    return string;
}

static uint32_t constant(struct pc_identity_state *s, const char *text) {
    return pc_profile_own_string(s->profile, pc_bytes_str(text));
}

/* ---- Names ---- */

bool pc_dots_are_scopes(const struct pc_profile *profile, uint32_t function, enum pc_category category) {
    return category == PC_CATEGORY_JAVA || category == PC_CATEGORY_JIT || category == PC_CATEGORY_SCRIPT ||
           pc_bytes_ends(pc_profile_text(profile, profile->functions.at[function].file), ".go");
}

static struct names parse_name(struct pc_identity_state *s, uint32_t symbol, bool dots_are_scopes) {
    uint32_t row = pc_map_get(&s->names_by_symbol, symbol, dots_are_scopes);
    if (row)
        return s->names.at[row - 1];
    struct pc_plain_name parts = pc_plain_name(text_of(s, symbol), dots_are_scopes, &s->text);
    struct pc_bytes plain = pc_buffer_view(&s->text);
    struct names names = {.plain = symbol, .without_tier_mark = symbol, .stem = symbol};
    if (parts.stem_size != plain.size || !pc_bytes_equal(plain, text_of(s, symbol))) {
        struct pc_bytes unmarked = pc_bytes_first(plain, plain.size - parts.tier_mark_size);
        // Lines move from one build to the next, so a comparison sums the anonymous functions of a file.
        unmarked.size -= s->set.is_comparison ? PC_MIN(parts.position_size, unmarked.size) : 0;
        bool is_told_by_position = parts.position_size && !s->set.is_comparison;
        names.plain = pc_profile_own_string(s->profile, plain);
        names.without_tier_mark = pc_profile_own_string(s->profile, unmarked);
        names.stem = pc_profile_own_string(
            s->profile, is_told_by_position ? unmarked : pc_bytes_first(plain, parts.stem_size));
        names.file = pc_profile_own_string(s->profile, parts.file);
    }
    s->text.size = 0;
    if (PC_VEC_PUSH(s->arena, &s->names, names))
        pc_map_put(s->arena, &s->names_by_symbol, symbol, dots_are_scopes, (uint32_t)s->names.count);
    return names;
}

/** Whether some function is called NAME.SOMETHING, where that is no compiler's suffix. */
static bool is_package(struct pc_identity_state *s, uint32_t name) {
    struct pc_map seen = {0};
    for (size_t id = 1; !s->has_packages && id < s->profile->functions.count && pc_ok(s->job->ctx); id++) {
        uint32_t symbol = s->profile->functions.at[id].name;
        if (pc_map_get(&seen, symbol, 0) || !pc_map_put(s->arena, &seen, symbol, 0, 1))
            continue;
        struct pc_bytes rest = text_of(s, parse_name(s, symbol, false).stem);
        struct pc_bytes package = pc_text_split(&rest, '.');
        if (rest.size)
            pc_map_put(s->arena, &s->packages, pc_profile_own_string(s->profile, package), 0, 1);
    }
    s->has_packages = true;
    return pc_map_get(&s->packages, name, 0);
}

static struct names names_of(struct pc_identity_state *s, uint32_t function, enum pc_category category) {
    uint32_t symbol = s->profile->functions.at[function].name;
    bool dots_are_scopes = pc_dots_are_scopes(s->profile, function, category);
    struct names names = parse_name(s, symbol, dots_are_scopes);
    // Folded stacks do not say which language "main.cold" is from. A "main.main" beside it does.
    if (!dots_are_scopes && pc_bytes_ends(text_of(s, symbol), ".cold") && is_package(s, names.stem))
        names = parse_name(s, symbol, true);
    if (!s->job->plan.demangles) // The user wants to see symbols as they are. They are still matched.
        names.plain = names.without_tier_mark = symbol;
    return names;
}

/* ---- Modules ---- */

enum module_string { UNNAMED_CODE, UNNAMED_STEM, BUILDLESS_PATH, PACKAGE, MODULE_NAME };

static bool is_in_brackets(struct pc_bytes name) {
    return pc_bytes_starts(name, "[") && pc_bytes_ends(name, "]") && !pc_bytes_ends(name, "_[k]");
}

/** The code without symbols of "libz.so.1" and of "libz.so.2" is one. */
static uint32_t unnamed_stem(struct pc_identity_state *s, struct pc_bytes module_name) {
    pc_buffer_char(&s->text, '[');
    pc_file_name_without_version(module_name, &s->text);
    pc_buffer_char(&s->text, ']');
    return take_text(s);
}

static uint32_t make_module_string(struct pc_identity_state *s, uint32_t module, enum module_string purpose) {
    struct pc_bytes path = text_of(s, s->profile->modules.at[module].path);
    struct pc_bytes name = pc_module_name(s->profile, module);
    switch (purpose) {
    case UNNAMED_CODE:
        return pc_unnamed_code_name(s->job, s->arena, module);
    case UNNAMED_STEM:
        if (!name.size || pc_bytes_starts(name, "["))
            return pc_unnamed_code_name(s->job, s->arena, module);
        return unnamed_stem(s, name);
    case BUILDLESS_PATH:
        pc_path_without_install_folder(path, &s->text);
        s->text.size -= PC_MIN(s->text.size, pc_text_basename(path).size);
        pc_file_name_without_version(pc_text_basename(path), &s->text);
        break;
    case PACKAGE:
        pc_buffer_bytes(&s->text, pc_android_package(path));
        break;
    case MODULE_NAME:
        pc_buffer_bytes(&s->text, name);
        break;
    }
    return take_text(s);
}

static uint32_t module_string(struct pc_identity_state *s, uint32_t module, enum module_string purpose) {
    uint32_t path = s->profile->modules.at[module].path;
    uint32_t known = pc_map_get(&s->module_strings, path, purpose);
    if (known)
        return known - 1;
    uint32_t string = make_module_string(s, module, purpose);
    pc_map_put(s->arena, &s->module_strings, path, purpose, string + 1);
    return string;
}

/** The path without what differs between builds and installations. Copies of one build share the first's. */
static uint32_t path_to_match(struct pc_identity_state *s, uint32_t id) {
    const struct pc_module module = s->profile->modules.at[id];
    if (module.kind == PC_MODULE_KERNEL)
        return constant(s, "[kernel]");
    uint32_t path = pc_map_get(&s->path_of_build_id, module.build_id, 0);
    if (!path) {
        path = module_string(s, id, BUILDLESS_PATH);
        if (module.build_id)
            pc_map_put(s->arena, &s->path_of_build_id, module.build_id, 0, path);
    }
    return path ? path : constant(s, "[unknown]");
}

/** All tiers of an app's Java methods (base.apk, base.vdex, base.odex) have the app's package for a module.
 */
static void locate(struct pc_identity_state *s, const struct pc_identity *found,
                   struct pc_matched_symbol *symbol) {
    const struct pc_module module = s->profile->modules.at[found->module];
    const enum pc_category category = found->function ? found->category : PC_CATEGORY_NATIVE;
    const bool is_kernel = found->category == PC_CATEGORY_KERNEL;
    if (found->is_label) {
        symbol->place = PC_PLACE_LABEL;
        symbol->module_path = constant(s, "[label]");
    } else if (!module.path) {
        symbol->place = is_kernel ? PC_PLACE_SOMEWHERE_IN_KERNEL : PC_PLACE_UNKNOWN;
        symbol->module_path = constant(s, is_kernel ? "[kernel]" : "[unknown]");
    } else if (category == PC_CATEGORY_JAVA && module_string(s, found->module, PACKAGE)) {
        symbol->place = PC_PLACE_BYTECODE;
        symbol->module_path = module_string(s, found->module, PACKAGE);
    } else if (category == PC_CATEGORY_JIT ||
               (category == PC_CATEGORY_JAVA && module.kind != PC_MODULE_DEX) ||
               (category == PC_CATEGORY_SCRIPT && pc_bytes_starts(text_of(s, module.path), "["))) {
        symbol->place = PC_PLACE_GENERATED;
        symbol->module_path = constant(s, "[generated]");
    } else {
        bool is_bytecode = category == PC_CATEGORY_JAVA || category == PC_CATEGORY_SCRIPT;
        symbol->place = is_kernel ? PC_PLACE_KERNEL : is_bytecode ? PC_PLACE_BYTECODE : PC_PLACE_NATIVE;
        symbol->module_path = path_to_match(s, found->module);
        symbol->build_id = module.build_id;
    }
}

/* ---- From a frame to its functions ---- */

/** A function of a frame as the profile has it, under its whole name. */
static struct pc_identity describe(struct pc_identity_state *s, const struct pc_frame *frame,
                                   uint32_t function, enum pc_category category) {
    struct pc_identity found = {.name = s->profile->functions.at[function].name,
                                .module = pc_frame_module(s->profile, frame),
                                .category = category,
                                .is_label = frame->flags & PC_FRAME_PSEUDO};
    if (found.name) {
        found.function = function;
        found.file = s->profile->functions.at[function].file;
    } else {
        found.name = module_string(s, found.module, UNNAMED_CODE);
    }
    return found;
}

static uint32_t add_symbol(struct pc_identities *identities, struct pc_identity found) {
    struct pc_identity_state *s = identities->state;
    uint64_t key = (uint64_t)found.module << 32 | found.function;
    uint32_t subkey = (uint32_t)found.category << 1 | found.is_label;
    uint32_t known = pc_map_get(&s->symbol_ids, key, subkey);
    if (known)
        return known - 1;

    struct pc_matched_symbol symbol = {.stem = found.name};
    if (!found.function) {
        symbol.stem = module_string(s, found.module, UNNAMED_STEM);
    } else if (!found.module &&
               is_in_brackets(text_of(s, found.name))) { // Folded stacks' code without a symbol.
        struct pc_bytes name = text_of(s, found.name);
        symbol.stem = unnamed_stem(s, pc_bytes_of(name.data + 1, name.size - 2));
    } else if (!found.is_label) {
        struct names names = names_of(s, found.function, found.category);
        found.name = names.without_tier_mark;
        found.file = names.file ? names.file : found.file;
        symbol.stem = names.stem;
        symbol.start_line = s->profile->functions.at[found.function].start_line;
    }
    symbol.file = found.file;
    locate(s, &found, &symbol);
    if (!PC_VEC_PUSH(s->arena, &s->descriptions, found) || !PC_VEC_PUSH(s->arena, &s->set.symbols, symbol))
        return 0;
    pc_map_put(s->arena, &s->symbol_ids, key, subkey, (uint32_t)s->set.symbols.count);
    return (uint32_t)s->set.symbols.count - 1;
}

/** Code without a module differs by category too, so that an unknown kernel address stays the kernel's. A
 *  comparison of whole names goes by the name alone. */
static uint32_t add_unmatched(struct pc_identities *identities, struct pc_identity found) {
    struct pc_identity_state *s = identities->state;
    if (s->rule != PC_BY_WHOLE_NAME && found.function && !found.is_label)
        found.name = names_of(s, found.function, found.category).plain;
    uint32_t module = s->set.is_comparison ? 0 : found.module;
    uint64_t key = (uint64_t)module << 32 | found.name;
    uint32_t subkey = module || s->set.is_comparison ? 0 : found.category;
    uint32_t row = pc_map_get(&s->unmatched, key, subkey);
    if (row)
        return row;
    found.label = found.name;
    found.home = found.module;
    if (!PC_VEC_PUSH(s->arena, &identities->rows, found))
        return 0;
    row = (uint32_t)identities->rows.count - 1;
    pc_map_put(s->arena, &s->unmatched, key, subkey, row);
    return row;
}

/** Has `add` number the frame's functions, unless that was done before. Empty after a failure. */
static struct span span_of(struct pc_identities *identities, uint32_t id,
                           uint32_t (*add)(struct pc_identities *identities, struct pc_identity found)) {
    struct pc_identity_state *s = identities->state;
    if (!PC_VEC_COVER(s->arena, &s->spans, id))
        return (struct span){0};
    if (s->spans.at[id].count)
        return s->spans.at[id];
    const struct pc_frame frame = s->profile->frames.at[id];
    const enum pc_category category = pc_frame_category(s->profile, &frame);
    size_t first = s->functions.count;
    for (struct pc_inlined call = {.function = frame.function, .inner = frame.inlined};;
         call = s->profile->inlined.at[call.inner]) {
        uint32_t number = add(identities, describe(s, &frame, call.function, category));
        PC_VEC_PUSH(s->arena, &s->functions, number);
        if (!call.inner)
            break;
    }
    if (s->functions.count > UINT32_MAX - 1)
        pc_fail(s->job->ctx, PC_E_LIMIT, "the frames have too many inlined calls");
    if (pc_ok(s->job->ctx))
        s->spans.at[id] =
            (struct span){.first = (uint32_t)first, .count = (uint32_t)(s->functions.count - first)};
    return s->spans.at[id];
}

struct pc_frame_functions pc_functions_of_frame(struct pc_identities *identities, uint32_t frame) {
    struct span span = identities->state ? span_of(identities, frame, add_unmatched) : (struct span){0};
    return (struct pc_frame_functions){.at = span.count ? identities->state->functions.at + span.first : NULL,
                                       .count = span.count};
}

/* ---- Finding the symbols that each recording has ---- */

static bool is_first_visit(struct pc_identity_state *s, struct visits *visits, uint32_t id,
                           uint32_t recording) {
    if (!PC_VEC_COVER(s->arena, &visits->first, id) || visits->first.at[id] == recording)
        return false;
    if (!visits->first.at[id]) {
        visits->first.at[id] = recording;
        return true;
    }
    return !pc_map_get(&visits->others, id, recording) &&
           pc_map_put(s->arena, &visits->others, id, recording, 1);
}

static void visit_frame(struct pc_identities *identities, uint32_t frame, uint32_t recording) {
    struct pc_identity_state *s = identities->state;
    if (!is_first_visit(s, &s->frames, frame, recording))
        return;
    struct span span = span_of(identities, frame, add_symbol);
    for (uint32_t i = 0; i < span.count; i++) {
        struct pc_symbol_use use = {.symbol = s->functions.at[span.first + i], .recording = recording};
        if (is_first_visit(s, &s->symbols, use.symbol, recording))
            PC_VEC_PUSH(s->arena, &s->set.uses, use);
    }
}

static void visit_stack(struct pc_identities *identities, uint32_t id, uint32_t recording) {
    struct pc_identity_state *s = identities->state;
    const struct pc_stack stack = s->profile->stacks.at[id];
    if (is_first_visit(s, &s->chains, stack.callers, recording)) {
        const struct pc_chain callers = s->profile->chains.at[stack.callers];
        for (uint32_t i = callers.depth; i-- > 0;)
            if (callers.frames[i] >= s->frames.first.count ||
                s->frames.first.at[callers.frames[i]] != recording)
                visit_frame(identities, callers.frames[i], recording);
    }
    if (stack.leaf)
        visit_frame(identities, stack.leaf, recording);
}

static void visit_samples(struct pc_identities *identities, size_t base_totals) {
    const struct pc_identity_state *s = identities->state;
    const struct pc_profile *profile = s->profile;
    size_t count = profile->totals.count + profile->timeline.count;
    for (size_t i = 0; i < count && (i % 4096 || pc_poll(s->job->ctx)); i++) {
        bool is_total = i < profile->totals.count;
        size_t row = is_total ? i : i - profile->totals.count;
        uint32_t thread = is_total ? profile->totals.at[row].thread : profile->timeline.at[row].thread;
        uint32_t recording = s->set.is_comparison ? i >= base_totals : profile->threads.at[thread].recording;
        visit_stack(identities, is_total ? profile->totals.at[row].stack : profile->timeline.at[row].stack,
                    recording + 1);
    }
}

/* ---- From matched symbols to rows ---- */

/** A function is described by the symbol that says most about where it comes from. */
static int rank_of(const struct pc_identity_state *s, uint32_t id) {
    const struct pc_matched_symbol *symbol = &s->set.symbols.at[id];
    bool has_module = symbol->place & (PC_PLACE_NATIVE | PC_PLACE_KERNEL | PC_PLACE_BYTECODE);
    int file = !symbol->file ? 0 : pc_is_included_file(text_of(s, symbol->file)) ? 1 : 2;
    return has_module * 3 + file;
}

static bool make_rows(struct pc_identities *identities) {
    struct pc_identity_state *s = identities->state;
    size_t count = s->set.symbols.count;
    uint32_t *row_of = pc_arena_array(s->arena, count, sizeof *row_of);
    uint32_t *symbol_of = pc_arena_array(s->arena, count + 1, sizeof *symbol_of);
    if (!row_of || !symbol_of)
        return false;
    uint32_t rows = 1;
    for (uint32_t id = 0; id < count; id++) {
        uint32_t first = s->set.symbols.at[id].first;
        row_of[id] = first == id ? rows++ : row_of[first];
        if (first == id || rank_of(s, id) > rank_of(s, symbol_of[row_of[id]]))
            symbol_of[row_of[id]] = id;
    }
    if (!PC_VEC_RESIZE(s->arena, &identities->rows, rows))
        return false;
    for (uint32_t row = 1; row < rows; row++) {
        identities->rows.at[row] = s->descriptions.at[symbol_of[row]];
        identities->rows.at[row].home = s->set.symbols.at[symbol_of[row]].home;
    }
    for (size_t i = 0; i < s->functions.count; i++)
        s->functions.at[i] = row_of[s->functions.at[i]];
    return true;
}

static uint32_t file_name_of(struct pc_identity_state *s, const struct pc_identity *row) {
    return pc_profile_own_string(s->profile, pc_text_basename(text_of(s, row->file)));
}

/** Gives functions of one name labels that tell them apart. */
static void label_rows(struct pc_identities *identities) {
    struct pc_identity_state *s = identities->state;
    struct pc_map by_name = {0}, by_home = {0}, by_file_name = {0}, homes = {0}, homes_by_module_name = {0};
    for (uint32_t id = 1; id < identities->rows.count; id++)
        pc_map_agree(s->arena, &by_name, identities->rows.at[id].name, 0, id);
    for (uint32_t id = 1; id < identities->rows.count; id++) {
        struct pc_identity *row = &identities->rows.at[id];
        row->label = row->name;
        if (pc_map_get(&by_name, row->name, 0) != PC_SEVERAL)
            continue;
        pc_map_agree(s->arena, &by_home, row->name, row->home, id);
        pc_map_agree(s->arena, &by_file_name, (uint64_t)row->name << 32 | file_name_of(s, row), row->home,
                     id);
        pc_map_agree(s->arena, &homes, row->name, 0, row->home);
        pc_map_agree(s->arena, &homes_by_module_name, row->name, module_string(s, row->module, MODULE_NAME),
                     row->home);
    }
    for (uint32_t id = 1; homes.count && id < identities->rows.count; id++) {
        struct pc_identity *row = &identities->rows.at[id];
        row->name_is_in_modules = pc_map_get(&homes, row->name, 0) == PC_SEVERAL;
        if (row->name_is_in_modules && pc_map_get(&homes_by_module_name, row->name,
                                                  module_string(s, row->module, MODULE_NAME)) == PC_SEVERAL)
            row->needs_module_path = true;
        if (!row->file || pc_map_get(&by_home, row->name, row->home) != PC_SEVERAL)
            continue;
        uint32_t file = file_name_of(s, row);
        file = pc_map_get(&by_file_name, (uint64_t)row->name << 32 | file, row->home) == PC_SEVERAL
                   ? row->file
                   : file;
        if (!pc_expand_if_large(s->job->ctx, text_of(s, row->name).size + text_of(s, file).size))
            return;
        pc_buffer_bytes(&s->text, text_of(s, row->name));
        pc_buffer_str(&s->text, " (");
        pc_buffer_bytes(&s->text, text_of(s, file));
        pc_buffer_char(&s->text, ')');
        row->label = take_text(s);
    }
}

static void start(struct pc_identities *identities, struct pc_job *job, struct pc_arena *arena,
                  enum pc_identity_rule rule, const size_t *base_totals) {
    struct pc_identity_state *s = PC_NEW(arena, struct pc_identity_state);
    *identities = (struct pc_identities){0};
    if (!s || !PC_VEC_RESIZE(arena, &identities->rows, 1))
        return;
    identities->state = s;
    *s = (struct pc_identity_state){
        .job = job,
        .profile = job->profile,
        .arena = arena,
        .rule = job->plan.exact_names ? PC_BY_WHOLE_NAME : rule,
        .text.arena = arena,
        .set = {.strings = &job->profile->strings, .is_comparison = base_totals != NULL}};
    if (s->rule != PC_BY_IDENTITY)
        return;
    visit_samples(identities, base_totals ? *base_totals : 0);
    if (pc_ok(job->ctx))
        pc_match_symbols(job->ctx, &s->set);
    if (pc_ok(job->ctx) && make_rows(identities))
        label_rows(identities);
    else
        identities->state = NULL; // Its frames still lead to symbols.
}

void pc_identities_init(struct pc_identities *identities, struct pc_job *job, struct pc_arena *arena,
                        enum pc_identity_rule rule) {
    start(identities, job, arena, rule, NULL);
}

void pc_identities_init_comparison(struct pc_identities *identities, struct pc_job *job,
                                   struct pc_arena *arena, size_t base_totals) {
    start(identities, job, arena, PC_BY_IDENTITY, &base_totals);
}

struct pc_bytes pc_identity_module_label(const struct pc_profile *profile,
                                         const struct pc_identity *identity) {
    return identity->needs_module_path ? pc_profile_text(profile, profile->modules.at[identity->module].path)
                                       : pc_module_name(profile, identity->module);
}
