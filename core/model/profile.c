#include "core/model/profile.h"

#include "core/base/text.h"

struct pc_profile_indexes {
    struct pc_index modules, mappings, functions, inlined, frames, chains, stacks, threads, labels;
    struct pc_map events;
    struct pc_map module_of_build_id; // Of the inputs before the current one.
    size_t modules_of_earlier_inputs, inputs_seen;
};

struct pc_profile *pc_profile_create(struct pc_context *ctx) {
    struct pc_profile *p = pc_arena_create(ctx, sizeof *p);
    if (!p)
        return NULL;
    struct pc_arena *arena = &p->arena;
    p->indexes = PC_NEW(arena, struct pc_profile_indexes);
    static const uint32_t no_frames[1];
    if (p->indexes && PC_VEC_RESIZE(arena, &p->modules, 1) && PC_VEC_RESIZE(arena, &p->mappings, 1) &&
        PC_VEC_RESIZE(arena, &p->functions, 1) && PC_VEC_RESIZE(arena, &p->inlined, 1) &&
        PC_VEC_RESIZE(arena, &p->frames, 1) &&
        PC_VEC_PUSH(arena, &p->chains, (struct pc_chain){.frames = no_frames}) &&
        PC_VEC_RESIZE(arena, &p->stacks, 1) && PC_VEC_RESIZE(arena, &p->labels, 1) &&
        PC_VEC_RESIZE(arena, &p->events, 1) &&
        PC_VEC_PUSH(arena, &p->threads, (struct pc_thread){.pid = PC_NO_ID, .tid = PC_NO_ID}))
        return p;
    pc_arena_destroy(p);
    return NULL;
}

void pc_profile_destroy(struct pc_profile *profile) {
    pc_arena_destroy(profile);
}

/** A block of the arena with the same content; NULL for none, and on failure. */
static void *copy_block(struct pc_arena *arena, const void *items, size_t count, size_t item_bytes) {
    void *copy = items && count ? pc_arena_resize(arena, NULL, count, item_bytes) : NULL;
    return copy ? memcpy(copy, items, count * item_bytes) : NULL;
}

// These two give a vector or a hash table that was copied as a struct a block of its own.
#define OWN_ROWS(arena, vec) \
    ((vec).capacity = (vec).count, (vec).at = copy_block(arena, (vec).at, (vec).count, sizeof *(vec).at))
#define OWN_SLOTS(arena, table) \
    ((table).slots = copy_block(arena, (table).slots, (size_t)(table).mask + 1, sizeof *(table).slots))

struct pc_profile *pc_profile_copy(struct pc_context *ctx, const struct pc_profile *original) {
    struct pc_profile *p = pc_arena_create(ctx, sizeof *p);
    if (!p)
        return NULL;
    struct pc_arena *arena = &p->arena, own_arena = p->arena;
    *p = *original;
    p->arena = own_arena;
    OWN_ROWS(arena, p->strings.rows);
    OWN_SLOTS(arena, p->strings.index);
    OWN_ROWS(arena, p->modules);
    OWN_ROWS(arena, p->mappings);
    OWN_ROWS(arena, p->loads);
    OWN_ROWS(arena, p->functions);
    OWN_ROWS(arena, p->inlined);
    OWN_ROWS(arena, p->frames);
    OWN_ROWS(arena, p->chains);
    OWN_ROWS(arena, p->stacks);
    OWN_ROWS(arena, p->threads);
    OWN_ROWS(arena, p->labels);
    OWN_ROWS(arena, p->events);
    OWN_ROWS(arena, p->inputs);
    OWN_ROWS(arena, p->comments);
    struct pc_profile_indexes *x = p->indexes = copy_block(arena, original->indexes, 1, sizeof *x);
    if (x) {
        struct pc_index *indexes[] = {&x->modules, &x->mappings, &x->functions, &x->inlined,
                                      &x->frames,  &x->threads,  &x->labels};
        for (size_t i = 0; i < PC_COUNT(indexes); i++)
            OWN_SLOTS(arena, *indexes[i]);
        OWN_SLOTS(arena, x->events);
        OWN_SLOTS(arena, x->module_of_build_id);
    }
    if (pc_ok(ctx))
        return p;
    pc_arena_destroy(p);
    return NULL;
}

void pc_profile_trim(struct pc_profile *profile) {
    struct pc_index *indexes[] = {&profile->indexes->chains, &profile->indexes->stacks};
    for (size_t i = 0; i < PC_COUNT(indexes); i++) {
        pc_arena_free(&profile->arena, indexes[i]->slots);
        *indexes[i] = (struct pc_index){0};
    }
}

struct pc_frame *pc_profile_room_for_frames(struct pc_profile *profile, size_t count) {
    return PC_VEC_RESERVE(&profile->arena, &profile->frames, profile->frames.count + count)
               ? profile->frames.at + profile->frames.count
               : NULL;
}

uint32_t pc_profile_string(struct pc_profile *profile, struct pc_bytes text) {
    struct pc_context *ctx = profile->arena.ctx;
    if (text.size > ctx->limits.name_bytes && !pc_within_limit(ctx, PC_LIMIT_NAME, text.size, PC_NO_OFFSET))
        return 0;
    return pc_profile_own_string(profile, text);
}

uint32_t pc_profile_own_string(struct pc_profile *profile, struct pc_bytes text) {
    return pc_strings_intern(&profile->arena, &profile->strings, text);
}

// Adds a row to a table and its index, and gives its id.
#define ADD_ROW(p, table, hash, row) \
    (PC_VEC_PUSH(&(p)->arena, &(p)->table, row) && \
             pc_index_add(&(p)->arena, &(p)->indexes->table, hash, (uint32_t)(p)->table.count - 1) \
         ? (uint32_t)(p)->table.count - 1 \
         : 0)

// The body of a function that interns a row by its bytes.
#define RETURN_INTERNED(p, table, row) \
    if (memcmp(&(p)->table.at[0], &(row), sizeof(row)) == 0) \
        return 0; \
    uint64_t hash = pc_hash_bytes((p)->arena.ctx->seed, &(row), sizeof(row)); \
    struct pc_probe probe = pc_index_probe(&(p)->indexes->table, hash); \
    for (uint32_t id; (id = pc_probe_next(&probe));) \
        if (memcmp(&(p)->table.at[id], &(row), sizeof(row)) == 0) \
            return id; \
    return ADD_ROW(p, table, hash, row)

/** Some recorders fill build ids up with zeros, so those at the end do not count. */
static uint32_t significant_build_id(struct pc_profile *p, uint32_t build_id) {
    struct pc_bytes id = pc_profile_text(p, build_id);
    if (id.size > PC_BUILD_ID_MAX_DIGITS)
        return build_id;
    while (id.size && id.data[id.size - 1] == '0')
        id.size--;
    return pc_profile_string(p, id);
}

static uint64_t build_and_file_name(struct pc_profile *p, uint32_t build_id, uint32_t path) {
    return (uint64_t)pc_profile_own_string(p, pc_text_basename(pc_profile_text(p, path))) << 32 | build_id;
}

/** Two files with equal code have one build id even if their symbols differ, so a namesake comes first. */
static uint32_t module_of_earlier_input(struct pc_profile *p, const struct pc_module *module) {
    struct pc_profile_indexes *x = p->indexes;
    if (x->inputs_seen != p->inputs.count) {
        x->inputs_seen = p->inputs.count;
        for (; x->modules_of_earlier_inputs < p->modules.count; x->modules_of_earlier_inputs++) {
            struct pc_module known = p->modules.at[x->modules_of_earlier_inputs];
            uint32_t build_id = significant_build_id(p, known.build_id);
            if (!build_id)
                continue;
            const uint64_t keys[] = {build_id, build_and_file_name(p, build_id, known.path)};
            for (size_t i = 0; i < PC_COUNT(keys); i++)
                if (!pc_map_get(&x->module_of_build_id, keys[i], known.kind))
                    pc_map_put(&p->arena, &x->module_of_build_id, keys[i], known.kind,
                               (uint32_t)x->modules_of_earlier_inputs);
        }
    }
    const uint32_t build_id = x->module_of_build_id.count ? significant_build_id(p, module->build_id) : 0;
    if (!build_id)
        return 0;
    const uint32_t namesake =
        pc_map_get(&x->module_of_build_id, build_and_file_name(p, build_id, module->path), module->kind);
    return namesake ? namesake : pc_map_get(&x->module_of_build_id, build_id, module->kind);
}

uint32_t pc_profile_module(struct pc_profile *profile, struct pc_module module) {
    uint32_t earlier = module_of_earlier_input(profile, &module);
    if (earlier)
        return earlier;
    RETURN_INTERNED(profile, modules, module);
}

uint32_t pc_profile_mapping(struct pc_profile *profile, struct pc_mapping mapping) {
    RETURN_INTERNED(profile, mappings, mapping);
}

uint32_t pc_profile_mapping_twin(struct pc_profile *profile, uint32_t mapping) {
    const struct pc_mapping row = profile->mappings.at[mapping];
    return mapping && PC_VEC_PUSH(&profile->arena, &profile->mappings, row)
               ? (uint32_t)profile->mappings.count - 1
               : 0;
}

uint32_t pc_profile_function(struct pc_profile *profile, struct pc_function function) {
    if (function.system_name == function.name)
        function.system_name = 0;
    RETURN_INTERNED(profile, functions, function);
}

uint32_t pc_profile_inlined(struct pc_profile *profile, struct pc_inlined inlined) {
    inlined.depth = inlined.function || inlined.inner ? profile->inlined.at[inlined.inner].depth + 1 : 0;
    profile->most_inlined = PC_MAX(profile->most_inlined, inlined.depth);
    RETURN_INTERNED(profile, inlined, inlined);
}

uint32_t pc_profile_thread(struct pc_profile *profile, struct pc_thread thread) {
    RETURN_INTERNED(profile, threads, thread);
}

uint32_t pc_profile_label(struct pc_profile *profile, struct pc_label label) {
    RETURN_INTERNED(profile, labels, label);
}

/** What makes two frames the same. */
struct frame_key {
    uint64_t address;
    uint32_t owner, function, line, inlined, flags, column;
};

static struct frame_key key_of(const struct pc_profile *p, const struct pc_frame *f) {
    struct frame_key key = {.address = f->address,
                            .owner = f->mapping,
                            .function = f->function,
                            .line = f->line,
                            .inlined = f->inlined,
                            .flags = f->flags,
                            .column = f->column};
    if (!p->exact_addresses) {
        key.address = pc_frame_file_offset(p, f);
        key.owner = pc_frame_module(p, f);
        key.flags &= ~(uint32_t)PC_FRAME_CALLER;
    }
    return key;
}

/** The row that a search for this hash will compare first, or 0. */
static uint32_t likely_row(const struct pc_index *index, uint64_t hash) {
    struct pc_probe probe = pc_index_probe(index, hash);
    return pc_probe_next(&probe);
}

static inline uint64_t hash_of_frame(const struct pc_profile *profile, const struct pc_frame *frame) {
    const struct frame_key key = key_of(profile, frame);
    uint64_t hash = pc_hash_word(profile->arena.ctx->seed, key.address);
    hash = pc_hash_word(hash, (uint64_t)key.owner << 32 | key.function);
    hash = pc_hash_word(hash, (uint64_t)key.line << 32 | key.inlined);
    return pc_hash_word(hash, (uint64_t)key.flags << 32 | key.column);
}

static uint32_t intern_frame(struct pc_profile *profile, const struct pc_frame *frame, uint64_t hash) {
    struct pc_probe probe = pc_index_probe(&profile->indexes->frames, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));) {
        const struct frame_key key = key_of(profile, frame), other = key_of(profile, &profile->frames.at[id]);
        if (memcmp(&other, &key, sizeof key) == 0)
            return id;
    }
    struct pc_frame copy = *frame; // `frame` may be a row, and rows move.
    return ADD_ROW(profile, frames, hash, copy);
}

uint32_t pc_profile_frame(struct pc_profile *profile, const struct pc_frame *frame) {
    return intern_frame(profile, frame, hash_of_frame(profile, frame));
}

void pc_profile_frames(struct pc_profile *profile, const struct pc_frame *frames, size_t count,
                       uint32_t *out) {
    uint64_t hashes[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of_frame(profile, &frames[i]);
        pc_index_prefetch(&profile->indexes->frames, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct pc_frame *row = &profile->frames.at[likely_row(&profile->indexes->frames, hashes[i])];
        __builtin_prefetch(&row->address);
        __builtin_prefetch(&row->column);
    }
    for (size_t i = 0; i < count; i++)
        out[i] = intern_frame(profile, &frames[i], hashes[i]);
}

void pc_profile_frames_in_room(struct pc_profile *profile, size_t count, uint32_t *out) {
    const struct pc_frame *room = profile->frames.at + profile->frames.count;
    pc_index_reserve(&profile->arena, &profile->indexes->frames, count);
    for (size_t i = 0; i < count && pc_ok(profile->arena.ctx); i += PC_GROUP_ROWS)
        pc_profile_frames(profile, room + i, PC_MIN(count - i, PC_GROUP_ROWS), out + i);
}

static uint64_t hash_of_chain(const struct pc_profile *profile, struct pc_chain chain) {
    return pc_hash_bytes(profile->arena.ctx->seed, chain.frames, chain.depth * sizeof *chain.frames);
}

static uint32_t intern_chain(struct pc_profile *profile, struct pc_chain chain, uint64_t hash) {
    if (chain.depth == 0)
        return 0;
    const size_t bytes = chain.depth * sizeof *chain.frames;
    struct pc_probe probe = pc_index_probe(&profile->indexes->chains, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));)
        if (profile->chains.at[id].depth == chain.depth &&
            memcmp(profile->chains.at[id].frames, chain.frames, bytes) == 0)
            return id;
    chain.frames = pc_arena_copy_array(&profile->arena, chain.frames, chain.depth, sizeof *chain.frames);
    if (!chain.frames)
        return 0;
    return ADD_ROW(profile, chains, hash, chain);
}

uint32_t pc_profile_chain(struct pc_profile *profile, const uint32_t *frames, size_t depth) {
    const struct pc_chain chain = {.frames = frames, .depth = (uint32_t)depth};
    return intern_chain(profile, chain, hash_of_chain(profile, chain));
}

void pc_profile_chains(struct pc_profile *profile, const struct pc_chain *chains, size_t count,
                       uint32_t *out) {
    uint64_t hashes[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of_chain(profile, chains[i]);
        pc_index_prefetch(&profile->indexes->chains, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        out[i] = likely_row(&profile->indexes->chains, hashes[i]);
        __builtin_prefetch(&profile->chains.at[out[i]]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(profile->chains.at[out[i]].frames);
    for (size_t i = 0; i < count; i++)
        out[i] = intern_chain(profile, chains[i], hashes[i]);
}

static uint64_t hash_of_stack(const struct pc_profile *profile, struct pc_stack stack) {
    return pc_hash_word(profile->arena.ctx->seed, (uint64_t)stack.leaf << 32 | stack.callers);
}

/** Indexes the stacks that pc_profile_distinct_stack() has added. */
static void index_stacks(struct pc_profile *profile) {
    struct pc_index *index = &profile->indexes->stacks;
    if (index->count + 1 == profile->stacks.count ||
        !pc_index_reserve(&profile->arena, index, profile->stacks.count - 1 - index->count))
        return;
    for (uint32_t id = index->count + 1; id < profile->stacks.count; id++)
        pc_index_add(&profile->arena, index, hash_of_stack(profile, profile->stacks.at[id]), id);
}

static uint32_t find_stack(const struct pc_profile *profile, struct pc_stack stack, uint64_t hash) {
    struct pc_probe probe = pc_index_probe(&profile->indexes->stacks, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));)
        if (profile->stacks.at[id].leaf == stack.leaf && profile->stacks.at[id].callers == stack.callers)
            return id;
    return 0;
}

static uint32_t intern_stack(struct pc_profile *profile, struct pc_stack stack, uint64_t hash) {
    const uint32_t known = stack.leaf ? find_stack(profile, stack, hash) : 0;
    return known || !stack.leaf ? known : ADD_ROW(profile, stacks, hash, stack);
}

uint32_t pc_profile_stack(struct pc_profile *profile, uint32_t leaf, uint32_t callers) {
    const struct pc_stack stack = {.leaf = leaf, .callers = callers};
    index_stacks(profile);
    return intern_stack(profile, stack, hash_of_stack(profile, stack));
}

size_t pc_profile_begin_distinct_stacks(struct pc_profile *profile) {
    index_stacks(profile);
    return profile->stacks.count;
}

uint32_t pc_profile_distinct_stack(struct pc_profile *profile, size_t begun_at, struct pc_stack stack) {
    if (profile->indexes->stacks.count >= begun_at) // Somebody else has interned one meanwhile.
        return pc_profile_stack(profile, stack.leaf, stack.callers);
    const uint32_t known = begun_at > 1 ? find_stack(profile, stack, hash_of_stack(profile, stack)) : 0;
    return known || !PC_VEC_PUSH(&profile->arena, &profile->stacks, stack)
               ? known
               : (uint32_t)profile->stacks.count - 1;
}

void pc_profile_stacks(struct pc_profile *profile, const struct pc_stack *stacks, size_t count,
                       uint32_t *out) {
    uint64_t hashes[PC_GROUP_ROWS];
    index_stacks(profile);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of_stack(profile, stacks[i]);
        pc_index_prefetch(&profile->indexes->stacks, hashes[i]);
    }
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&profile->stacks.at[likely_row(&profile->indexes->stacks, hashes[i])]);
    for (size_t i = 0; i < count; i++)
        out[i] = intern_stack(profile, stacks[i], hashes[i]);
}

uint32_t pc_profile_stack_of(struct pc_profile *profile, const uint32_t *frames, size_t depth) {
    return depth ? pc_profile_stack(profile, frames[0], pc_profile_chain(profile, frames + 1, depth - 1)) : 0;
}

static const char *copy_or_null(struct pc_arena *arena, const char *text) {
    size_t size = text ? strlen(text) : 0;
    return text && pc_expand_if_large(arena->ctx, size) ? pc_arena_text(arena, text, size) : NULL;
}

uint32_t pc_profile_event(struct pc_profile *profile, const struct pc_event_type *event) {
    struct pc_arena *arena = &profile->arena;
    uint32_t name = event->name ? event->name : pc_profile_string(profile, pc_bytes_str("unknown"));
    uint64_t key = (uint64_t)name << 32 | event->unit;
    uint32_t id = pc_map_get(&profile->indexes->events, key, event->counted);
    struct pc_counter *first = &profile->events.at[id].counter;
    first->intervals_differ |= id && (first->interval != event->counter.interval ||
                                      first->by_frequency != event->counter.by_frequency);
    if (id || !pc_within_limit(arena->ctx, PC_LIMIT_EVENTS, profile->events.count, PC_NO_OFFSET))
        return id;
    struct pc_event_type copy = *event;
    copy.name = name;
    copy.counter.tracepoint_system = copy_or_null(arena, copy.counter.tracepoint_system);
    copy.counter.tracepoint_format = copy_or_null(arena, copy.counter.tracepoint_format);
    id = (uint32_t)profile->events.count;
    return PC_VEC_PUSH(arena, &profile->events, copy) &&
                   pc_map_put(arena, &profile->indexes->events, key, copy.counted, id)
               ? id
               : 0;
}

void pc_profile_prefetch_frames(const struct pc_profile *profile, const uint32_t *stacks, size_t count) {
    enum { FRAMES_IN_CACHE_LINE = 16, MOST_FRAMES = 128 };
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&profile->chains.at[profile->stacks.at[stacks[i]].callers]);
    for (size_t i = 0; i < count; i++) {
        const struct pc_chain chain = profile->chains.at[profile->stacks.at[stacks[i]].callers];
        for (size_t at = 0; at < PC_MIN(chain.depth, MOST_FRAMES); at += FRAMES_IN_CACHE_LINE)
            __builtin_prefetch(chain.frames + at);
    }
}

bool pc_stack_frames(const struct pc_profile *profile, uint32_t stack, struct pc_arena *arena,
                     pc_u32_vec *out) {
    struct pc_stack row = profile->stacks.at[stack];
    struct pc_chain callers = profile->chains.at[row.callers];
    out->count = 0;
    if (!PC_VEC_RESERVE(arena, out, (size_t)callers.depth + 1))
        return false;
    out->at[0] = row.leaf;
    memcpy(out->at + 1, callers.frames, callers.depth * sizeof *out->at);
    out->count = row.leaf ? (size_t)callers.depth + 1 : 0;
    return true;
}

static uint64_t kept_from_ns(const struct pc_input_info *input) {
    return PC_MIN(PC_MAX(input->first_ns, input->window_start_ns), input->last_ns);
}

uint64_t pc_input_duration_ns(const struct pc_input_info *input) {
    if (!input->has_times)
        return input->metadata.duration_ns;
    const uint64_t end_ns =
        input->window_end_ns ? PC_MIN(input->window_end_ns, input->last_ns) : input->last_ns;
    return end_ns - PC_MIN(end_ns, kept_from_ns(input));
}

uint64_t pc_input_wall_start_ns(const struct pc_input_info *input) {
    const struct pc_metadata *metadata = &input->metadata;
    const uint64_t whole_ns = input->has_times ? input->last_ns - input->first_ns : metadata->duration_ns;
    uint64_t start_ns = metadata->wall_start_ns;
    // No machine has been up for 31 years, so such times are those of the wall clock, as with `-k realtime`.
    if (!start_ns && input->has_times && input->first_ns >= UINT64_C(1000000000000000000) &&
        input->first_ns <= INT64_MAX)
        start_ns = input->first_ns;
    if (!start_ns && metadata->wall_end_ns > whole_ns)
        start_ns = metadata->wall_end_ns - whole_ns;
    return start_ns && input->has_times ? pc_saturating_add(start_ns, kept_from_ns(input) - input->first_ns)
                                        : start_ns;
}
