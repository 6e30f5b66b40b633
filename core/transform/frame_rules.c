#include "core/transform/frame_rules.h"

#include "core/base/text.h"
#include "core/transform/art_frames.h"
#include "core/transform/frame_edits.h"
#include "core/transform/frame_roles.h"
#include "core/transform/frames.h"

/* An entry is the frame to show, or 0 for none, above the role. An entry of 0 is yet to be made. */
enum { ROLE_BITS = 4, MAX_FRAME = UINT32_MAX >> ROLE_BITS };

static enum pc_role role_of(uint32_t entry) {
    return (enum pc_role)(entry & ((1u << ROLE_BITS) - 1));
}

static bool is_art(enum pc_role role) {
    return role & PC_ROLE_ART;
}

struct rules {
    struct pc_arena arena;
    struct pc_frame_rules handle;
    struct pc_job *job;
    bool defaults, has_edits;
    struct pc_frame_edits edits;
    struct pc_frame_roles roles;

    /* These are of one input. */
    size_t input_count;
    const struct pc_recording *recording;
    pc_u32_vec entries;   // By frame.
    pc_u64_vec untouched; // A bit for each plain frame that is shown as it is.

    struct pc_buffer scratch;
};

/* ---- One frame ---- */

static uint32_t make_entry(struct rules *rules, uint32_t id) {
    struct pc_profile *profile = rules->job->profile;
    struct pc_frame frame = profile->frames.at[id];
    enum pc_role role = rules->defaults ? pc_frame_role(&rules->roles, id, &frame) : PC_ROLE_PLAIN;
    uint32_t shown = id;
    if (rules->has_edits)
        shown = pc_frame_edits_apply(&rules->edits, frame);
    else if (frame.mapping != profile->frames.at[id].mapping)
        shown = pc_profile_frame(profile, &frame);
    if (shown > MAX_FRAME)
        pc_fail(rules->job->ctx, PC_E_LIMIT, "more than %u distinct frames", (unsigned)MAX_FRAME);
    if (role == PC_ROLE_PLAIN && shown == id)
        rules->untouched.at[id / 64] |= UINT64_C(1) << id % 64;
    return shown << ROLE_BITS | role;
}

/* ---- One stack ---- */

/** The short cut for most native stacks. One bit a frame stays in the CPU's cache, as the entries do not. */
static bool all_untouched(const uint64_t *untouched, const uint32_t *frames, size_t depth) {
    while (depth && untouched[frames[depth - 1] / 64] >> frames[depth - 1] % 64 & 1)
        depth--;
    return depth == 0;
}

/** Makes the frames' entries, and gives their roles. It goes from the root, so that an input without stored
 * symbols shows a method before the JIT code that the method enters. */
static void look_up(struct rules *rules, const uint32_t *frames, size_t depth, uint8_t *restrict roles) {
    uint32_t *entries = rules->entries.at;
    for (size_t i = depth; i-- > 0;) {
        uint32_t entry = entries[frames[i]];
        if (!entry)
            entry = entries[frames[i]] = make_entry(rules, frames[i]);
        roles[i] = (uint8_t)role_of(entry);
    }
}

static size_t depth_before_end(const uint8_t *roles, size_t depth) {
    // A leaf at 0 is a call through a null pointer.
    const uint8_t *end = memchr(roles + 1, PC_ROLE_END, depth - 1);
    return end ? (size_t)(end - roles) : depth;
}

static bool is_interpreter_or_bridge(struct pc_bytes name) {
    enum { SEARCHED_BYTES = 256 }; // It is asked for each frame of each stack.
    return pc_text_contains(pc_bytes_first(name, SEARCHED_BYTES), "terp") ||
           pc_bytes_starts(name, "art_quick_") || pc_bytes_starts(name, "Execute") ||
           pc_bytes_ends(name, "jni_trampoline");
}

/** An input that is no recording may have had its ART frames hidden already, and what is left next to Java
 *  then are native methods. So a run of ART's frames stays unless it has one that clearly is machinery. */
static void spare_native_methods(const struct rules *rules, uint8_t *roles, const uint32_t *frames,
                                 size_t depth) {
    const struct pc_profile *profile = rules->job->profile;
    for (size_t start = 0, end; start < depth; start = end + 1) {
        bool machinery = false;
        for (end = start; is_art(roles[end]); end++)
            machinery = machinery ||
                        is_interpreter_or_bridge(pc_frame_name(profile, &profile->frames.at[frames[end]]));
        for (size_t i = start; i < end && !machinery; i++)
            roles[i] = PC_ROLE_PLAIN;
    }
}

/** Moves the other frames to the front, and returns their number. */
static size_t leave_out(uint32_t *frames, size_t depth, const uint8_t *hidden) {
    size_t kept = 0;
    for (size_t i = 0; i < depth; i++) {
        frames[kept] = frames[i];
        kept += 1U - hidden[i];
    }
    return kept;
}

/** Overwrites `frames` with those to show, and returns their number. */
static size_t emit(const struct rules *rules, uint32_t *frames, size_t depth, bool *shows_first) {
    const uint32_t *entries = rules->entries.at;
    size_t kept = 0;
    uint32_t entry = entries[frames[0]];
    for (size_t i = 0; i < depth; i++) {
        const bool is_last = i + 1 == depth;
        const uint32_t caller = is_last ? PC_ROLE_END : entries[frames[i + 1]];
        uint32_t shown = entry >> ROLE_BITS;
        // A method's bytecode that enters its own JIT code makes no call (JITFrameConverter in simpleperf).
        if ((role_of(entry) << ROLE_BITS | role_of(caller)) == (PC_ROLE_MERGED << ROLE_BITS | PC_ROLE_JAVA) &&
            pc_frames_share_method(&rules->roles, frames[i], frames[i + 1]))
            shown = 0;
        if (role_of(entry) == PC_ROLE_STUB && (kept || !is_last))
            shown = 0;
        if (i == 0)
            *shows_first = shown != 0;
        frames[kept] = shown;
        kept += shown != 0;
        entry = caller;
    }
    return kept;
}

/** What a frame becomes depends on its input's symbols, though inputs share frames. */
static void begin_input(struct rules *rules, const struct pc_recording *recording) {
    pc_frame_roles_begin_input(&rules->roles, recording);
    pc_frame_edits_begin_input(&rules->edits);
    rules->recording = recording;
    rules->input_count = rules->job->profile->inputs.count;
    rules->entries.count = 0;
    rules->untouched.count = 0;
}

/** Makes the tables fit the current input and the profile's frames. */
static bool cover_frames(struct rules *rules) {
    if (rules->input_count != rules->job->profile->inputs.count)
        begin_input(rules, rules->recording);
    size_t frames = rules->job->profile->frames.count;
    return PC_VEC_COVER(&rules->arena, &rules->entries, frames) &&
           PC_VEC_COVER(&rules->arena, &rules->untouched, frames / 64);
}

static struct pc_edited_stack edit(struct pc_frame_rules *handle, uint32_t *frames, size_t depth,
                                   struct pc_buffer *scratch) {
    struct rules *rules = PC_OUTER(handle, struct rules, handle);
    uint8_t *roles = pc_buffer_reserve(scratch, 2 * (depth + PC_ART_PADDING));
    if (!roles || !cover_frames(rules))
        return (struct pc_edited_stack){0};
    if (all_untouched(rules->untouched.at, frames, depth))
        return (struct pc_edited_stack){.depth = (uint32_t)depth, .shows_leaf = true};

    uint8_t *hidden = roles + depth + PC_ART_PADDING;
    look_up(rules, frames, depth, roles);
    depth = depth_before_end(roles, depth);
    memset(roles + depth, 0, PC_ART_PADDING);
    if (!rules->recording)
        spare_native_methods(rules, roles, frames, depth);
    if (pc_find_hidden_art(roles, depth, hidden))
        depth = leave_out(frames, depth, hidden);
    bool shows_first = false;
    depth = emit(rules, frames, depth, &shows_first);
    return (struct pc_edited_stack){.depth = (uint32_t)depth, .shows_leaf = shows_first && !hidden[0]};
}

static uint32_t apply(struct pc_frame_rules *handle, uint32_t *frames, size_t depth) {
    struct rules *rules = PC_OUTER(handle, struct rules, handle);
    return pc_profile_stack_of(rules->job->profile, frames,
                               edit(handle, frames, depth, &rules->scratch).depth);
}

/** What becomes of the callers depends only on the leaf's role, on whether an edit has removed it, and for
 * JIT code on its method. Without a recording, the name of one of ART's frames counts too. */
static void classify_leaves(struct pc_frame_rules *handle, const uint32_t *frames, size_t count,
                            struct pc_leaf *out) {
    struct rules *rules = PC_OUTER(handle, struct rules, handle);
    if (!cover_frames(rules)) {
        memset(out, 0, count * sizeof *out);
        return;
    }
    uint32_t *entries = rules->entries.at;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&entries[frames[i]]);
    for (size_t i = 0; i < count; i++) {
        const uint32_t frame = frames[i];
        if (!entries[frame])
            entries[frame] = make_entry(rules, frame);
        const uint32_t shown = entries[frame] >> ROLE_BITS;
        uint32_t detail = shown != 0;
        if (role_of(entries[frame]) == PC_ROLE_MERGED && shown)
            detail += frame < rules->roles.methods.count ? rules->roles.methods.at[frame] : 0;
        else if (!rules->recording && is_art(role_of(entries[frame])))
            detail = frame;
        out[i] = (struct pc_leaf){.kind = detail << ROLE_BITS | role_of(entries[frame]), .shown = shown};
    }
    cover_frames(rules); // Those that were just added too, so that edit() has nothing to change.
}

static void set_recording(struct pc_frame_rules *handle, const struct pc_recording *recording) {
    begin_input(PC_OUTER(handle, struct rules, handle), recording);
}

struct pc_frame_rules *pc_frame_rules_create(struct pc_job *job, bool defaults) {
    struct rules *rules = pc_arena_create(job->ctx, sizeof *rules);
    if (!rules)
        return NULL;
    rules->handle = (struct pc_frame_rules){
        .apply = apply, .edit = edit, .classify_leaves = classify_leaves, .set_recording = set_recording};
    rules->job = job;
    rules->scratch.arena = &rules->arena;
    rules->defaults = defaults;
    rules->has_edits = pc_frame_edits_requested(job->options);
    pc_frame_roles_init(&rules->roles, job, &rules->arena);
    pc_frame_edits_init(&rules->edits, job, &rules->arena);
    begin_input(rules, NULL);
    return &rules->handle;
}

void pc_frame_rules_destroy(struct pc_frame_rules *handle) {
    if (!handle)
        return;
    struct rules *rules = PC_OUTER(handle, struct rules, handle);
    pc_frame_edits_deinit(&rules->edits);
    pc_frame_roles_deinit(&rules->roles);
    pc_arena_destroy(rules);
}

void pc_frame_rules_report(struct pc_frame_rules *handle) {
    pc_frame_edits_report(&PC_OUTER(handle, struct rules, handle)->edits);
}
