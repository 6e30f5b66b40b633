#include "core/model/identity.h"

#include "core/base/text.h"
#include "core/model/identity_paths.h"
#include "core/model/identity_symbols.h"

/** A frame's part of `functions`. */
struct span {
    uint32_t first, count;
};

/** Remembers which recordings have visited each frame, chain or symbol. Mostly there is only one. */
struct visits {
    pc_u32_vec first;
    struct pc_map others;
};

struct frame_visit {
    uint32_t frame, recording;
};

struct pc_identity_state {
    struct pc_job *job;
    struct pc_profile *profile;
    struct pc_arena *arena;
    enum pc_identity_rule rule;
    struct pc_symbol_describer describer;

    PC_VEC(struct span) spans; // By frame.
    pc_u32_vec functions;      // Rows of the identities; while matching, symbols.
    struct pc_map unmatched;   // Rows, by module and name.

    /* Only for matching. */
    struct pc_symbol_set set;
    PC_VEC(struct pc_identity) descriptions; // Beside the set's symbols.
    struct pc_map symbol_ids;                // Plus 1.
    struct visits chains, frames, symbols;
    PC_VEC(struct frame_visit) new_visits;
};

static struct pc_bytes text_of(const struct pc_identity_state *s, uint32_t string) {
    return pc_profile_text(s->profile, string);
}

/* ---- From a frame to its functions ---- */

/** The function under its whole name. */
static struct pc_identity identity_of(struct pc_identity_state *s, struct pc_found_function found) {
    const struct pc_function function = s->profile->functions.at[found.function];
    return (struct pc_identity){.name = found.function ? function.name
                                                       : pc_unnamed_code_string(&s->describer, found.module),
                                .module = found.module,
                                .function = found.function,
                                .file = function.file,
                                .category = found.category,
                                .is_label = found.is_label};
}

static uint32_t add_symbol(struct pc_identities *identities, struct pc_found_function found) {
    struct pc_identity_state *s = identities->state;
    uint64_t key = (uint64_t)found.module << 32 | found.function;
    uint32_t subkey = (uint32_t)found.category << 1 | found.is_label;
    uint32_t known = pc_map_get(&s->symbol_ids, key, subkey);
    if (known)
        return known - 1;
    const struct pc_matched_symbol symbol = pc_describe_symbol(&s->describer, found);
    struct pc_identity description = identity_of(s, found);
    description.name = pc_names_of_function(&s->describer, found).without_tier_mark;
    description.file = symbol.file;
    if (!PC_VEC_PUSH(s->arena, &s->descriptions, description) ||
        !PC_VEC_PUSH(s->arena, &s->set.symbols, symbol))
        return 0;
    pc_map_put(s->arena, &s->symbol_ids, key, subkey, (uint32_t)s->set.symbols.count);
    return (uint32_t)s->set.symbols.count - 1;
}

/** Code without a module differs by category too, so that an unknown kernel address stays the kernel's. A
 *  comparison of whole names goes by the name alone. */
static uint32_t add_unmatched(struct pc_identities *identities, struct pc_found_function found) {
    struct pc_identity_state *s = identities->state;
    struct pc_identity identity = identity_of(s, found);
    if (s->rule != PC_BY_WHOLE_NAME)
        identity.name = pc_names_of_function(&s->describer, found).plain;
    uint32_t module = s->set.is_comparison ? 0 : found.module;
    uint64_t key = (uint64_t)module << 32 | identity.name;
    uint32_t subkey = module || s->set.is_comparison ? 0 : found.category;
    uint32_t row = pc_map_get(&s->unmatched, key, subkey);
    if (row)
        return row;
    identity.label = identity.name;
    identity.home = found.module;
    if (!PC_VEC_PUSH(s->arena, &identities->rows, identity))
        return 0;
    row = (uint32_t)identities->rows.count - 1;
    pc_map_put(s->arena, &s->unmatched, key, subkey, row);
    return row;
}

/** Has `add` number the frame's functions, unless that was done before. Empty after a failure. */
static struct span span_of(struct pc_identities *identities, uint32_t id,
                           uint32_t (*add)(struct pc_identities *identities,
                                           struct pc_found_function found)) {
    struct pc_identity_state *s = identities->state;
    if (!PC_VEC_COVER(s->arena, &s->spans, id))
        return (struct span){0};
    if (s->spans.at[id].count)
        return s->spans.at[id];
    const struct pc_frame frame = s->profile->frames.at[id];
    struct pc_found_function found = {.module = pc_frame_module(s->profile, &frame),
                                      .category = pc_frame_category(s->profile, &frame),
                                      .is_label = frame.flags & PC_FRAME_PSEUDO};
    size_t first = s->functions.count;
    for (struct pc_inlined call = {.function = frame.function, .inner = frame.inlined};;
         call = s->profile->inlined.at[call.inner]) {
        found.function = s->profile->functions.at[call.function].name ? call.function : 0;
        uint32_t number = add(identities, found);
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

/** The frame's symbols are looked at later, with those of others. */
static void visit_frame(struct pc_identity_state *s, uint32_t frame, uint32_t recording) {
    if (is_first_visit(s, &s->frames, frame, recording) &&
        PC_VEC_PUSH(s->arena, &s->new_visits, (struct frame_visit){.frame = frame, .recording = recording})) {
        __builtin_prefetch(&s->profile->frames.at[frame].mapping);
        __builtin_prefetch(&s->profile->frames.at[frame].flags);
        __builtin_prefetch(&s->spans.at[frame]);
    }
}

static void visit_symbols(struct pc_identities *identities) {
    struct pc_identity_state *s = identities->state;
    for (size_t at = 0; at < s->new_visits.count; at++) {
        const struct frame_visit visit = s->new_visits.at[at];
        const struct span span = span_of(identities, visit.frame, add_symbol);
        for (uint32_t i = 0; i < span.count; i++) {
            struct pc_symbol_use use = {.symbol = s->functions.at[span.first + i],
                                        .recording = visit.recording};
            if (is_first_visit(s, &s->symbols, use.symbol, visit.recording))
                PC_VEC_PUSH(s->arena, &s->set.uses, use);
        }
    }
    s->new_visits.count = 0;
}

/** A group at a time, so that the waits for memory overlap. */
static void visit_stacks(struct pc_identities *identities, const uint32_t *ids, const uint32_t *recordings,
                         size_t count) {
    struct pc_identity_state *s = identities->state;
    const uint32_t *first_visits = s->frames.first.at;
    struct pc_stack stacks[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; i++) {
        stacks[i] = s->profile->stacks.at[ids[i]];
        __builtin_prefetch(&s->chains.first.at[stacks[i].callers]);
        __builtin_prefetch(&first_visits[stacks[i].leaf]);
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t recording = recordings[i];
        if (s->chains.first.at[stacks[i].callers] != recording &&
            is_first_visit(s, &s->chains, stacks[i].callers, recording)) {
            const struct pc_chain callers = s->profile->chains.at[stacks[i].callers];
            for (uint32_t k = callers.depth; k-- > 0;)
                if (first_visits[callers.frames[k]] != recording)
                    visit_frame(s, callers.frames[k], recording);
        }
        if (stacks[i].leaf && first_visits[stacks[i].leaf] != recording)
            visit_frame(s, stacks[i].leaf, recording);
    }
    visit_symbols(identities);
}

/** `is_base` is as pc_find_base_labels() gives it, for a difference that is read as one profile. */
static void visit_samples(struct pc_identities *identities, size_t base_totals, const bool *is_base) {
    struct pc_identity_state *s = identities->state;
    const struct pc_profile *profile = s->profile;
    if (!PC_VEC_COVER(s->arena, &s->frames.first, profile->frames.count) ||
        !PC_VEC_COVER(s->arena, &s->spans, profile->frames.count) ||
        !PC_VEC_COVER(s->arena, &s->chains.first, profile->chains.count))
        return;
    uint32_t stacks[PC_GROUP_ROWS], recordings[PC_GROUP_ROWS];
    size_t count = profile->totals.count + profile->timeline.count;
    for (size_t i = 0; i < count && (i % 4096 || pc_poll(s->job->ctx)); i++) {
        struct pc_total total = {0};
        if (i < profile->totals.count) {
            total = profile->totals.at[i];
        } else {
            const struct pc_sample *sample = &profile->timeline.at[i - profile->totals.count];
            total =
                (struct pc_total){.thread = sample->thread, .stack = sample->stack, .labels = sample->labels};
        }
        uint32_t recording = profile->threads.at[total.thread].recording;
        if (s->set.is_comparison)
            recording = is_base ? !is_base[total.labels] : i >= base_totals;
        const size_t place = i % PC_GROUP_ROWS;
        stacks[place] = total.stack;
        recordings[place] = recording + 1;
        if (place + 1 == PC_GROUP_ROWS || i + 1 == count)
            visit_stacks(identities, stacks, recordings, place + 1);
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
    struct pc_buffer text = {.arena = s->arena};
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
        pc_map_agree(s->arena, &homes_by_module_name, row->name,
                     pc_module_name_string(&s->describer, row->module), row->home);
    }
    for (uint32_t id = 1; homes.count && id < identities->rows.count; id++) {
        struct pc_identity *row = &identities->rows.at[id];
        row->name_is_in_modules = pc_map_get(&homes, row->name, 0) == PC_SEVERAL;
        if (row->name_is_in_modules &&
            pc_map_get(&homes_by_module_name, row->name, pc_module_name_string(&s->describer, row->module)) ==
                PC_SEVERAL)
            row->needs_module_path = true;
        if (!row->file || pc_map_get(&by_home, row->name, row->home) != PC_SEVERAL)
            continue;
        uint32_t file = file_name_of(s, row);
        file = pc_map_get(&by_file_name, (uint64_t)row->name << 32 | file, row->home) == PC_SEVERAL
                   ? row->file
                   : file;
        if (!pc_expand_if_large(s->job->ctx, text_of(s, row->name).size + text_of(s, file).size))
            return;
        pc_buffer_bytes(&text, text_of(s, row->name));
        pc_buffer_str(&text, " (");
        pc_buffer_bytes(&text, text_of(s, file));
        pc_buffer_char(&text, ')');
        row->label = pc_profile_own_string(s->profile, pc_buffer_view(&text));
        text.size = 0;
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
        .set = {.strings = &job->profile->strings, .is_comparison = base_totals != NULL}};
    const bool *is_base =
        base_totals || s->rule != PC_BY_IDENTITY ? NULL : pc_find_base_labels(job->profile, arena);
    s->set.is_comparison |= is_base != NULL;
    pc_symbol_describer_init(&s->describer, job, arena, s->set.is_comparison);
    if (s->rule != PC_BY_IDENTITY)
        return;
    visit_samples(identities, base_totals ? *base_totals : 0, is_base);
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
