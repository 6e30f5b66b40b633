#include "formats/perfetto/read/frames.h"

#include "core/base/text.h"
#include "core/symbols/demangle/demangle.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define UNKNOWN_LOAD_BIAS INT64_MAX

struct pc_perfetto_known_module {
    bool is_known;
    uint32_t module;  // Of the profile.
    uint32_t symbols; // Of the symbol packets.
};

/** What the frame rules made of these callers under the last leaf. It holds for any leaf of that kind. */
struct pc_perfetto_known_chain {
    uint32_t kind;
    uint32_t result; // The profile's chain if the leaf is shown, else the whole stack.
    bool is_known, shows_leaf, is_incomplete;
};

enum root { ROOT_CODE = 1, ROOT_ERROR, ROOT_NO_STACK };

bool pc_perfetto_framer_init(struct pc_perfetto_framer *framer, struct pc_feed *feed, struct pc_arena *arena,
                             struct pc_perfetto_frames_input from) {
    const struct pc_perfetto_stacks *stacks = from.stacks;
    struct pc_perfetto_framer *f = framer;
    *f = (struct pc_perfetto_framer){.feed = feed, .arena = arena, .from = from, .text.arena = arena};
    f->modules = pc_arena_array(arena, stacks->mappings.rows.count + 1, 2 * sizeof *f->modules);
    f->functions = pc_arena_array(arena, stacks->strings.rows.count + 1, sizeof *f->functions);
    f->leaves = pc_arena_array(arena, stacks->frames.rows.count + 1, sizeof *f->leaves);
    f->callers = feed->job->plan.exact_addresses
                     ? pc_arena_array(arena, stacks->frames.rows.count + 1, sizeof *f->callers)
                     : f->leaves;
    f->roots = pc_arena_array(arena, stacks->frames.rows.count + 1, sizeof *f->roots);
    f->chains = pc_arena_array(arena, stacks->chains.rows.count + 1, sizeof *f->chains);
    f->stacks = pc_arena_array(arena, stacks->rows.count, sizeof *f->stacks);
    return pc_ok(arena->ctx);
}

static struct pc_bytes text_of(const struct pc_perfetto_framer *f, uint32_t string) {
    return pc_perfetto_text(f->from.stacks, string);
}

static uint32_t profile_string(const struct pc_perfetto_framer *f, struct pc_bytes text) {
    return pc_expand_if_large(f->arena->ctx, text.size) ? pc_profile_string(f->feed->job->profile, text) : 0;
}

/* ---- Modules ---- */

/** Perfetto splits every path at its slashes and puts one before each part, also where there was none. */
static struct pc_bytes respelled(struct pc_bytes path) {
    if (pc_bytes_is(path, "/") || pc_bytes_is(path, "/ERROR"))
        return pc_bytes_str("");
    return pc_bytes_is(path, "/kernel") ? pc_bytes_str(KERNEL_PATH)
                                        : pc_bytes_after(path, pc_bytes_starts(path, "/["));
}

/** An APK holds both native code and Java, so only the frame can say which it is. */
static bool is_java_in_container(struct pc_bytes path, struct pc_bytes name) {
    return (pc_bytes_ends(path, ".apk") || pc_bytes_starts(path, "[anon:dalvik-")) &&
           !pc_bytes_starts(name, "_Z") && pc_text_contains(pc_bytes_first(name, 256), ".");
}

static enum pc_module_kind kind_of(struct pc_bytes path, bool is_java) {
    if (pc_bytes_starts(path, "/memfd:jit-") || pc_bytes_starts(path, "/memfd:/jit-") ||
        pc_bytes_starts(path, "[anon:dalvik-jit-"))
        return PC_MODULE_JAVA_JIT;
    return is_java ? PC_MODULE_DEX : pc_module_kind_of_path(path);
}

/** Chrome gives the id of a Breakpad file as text, where the others give the ELF's bytes. */
static uint32_t build_id_of(struct pc_perfetto_framer *f, struct pc_bytes id) {
    enum { BREAKPAD_ID_DIGITS = 33 };
    uint64_t digit = 0;
    bool is_text = id.size == BREAKPAD_ID_DIGITS;
    for (size_t i = 0; i < id.size && is_text; i++)
        is_text = pc_text_number(pc_bytes_of(id.data + i, 1), 16, &digit);
    f->text.size = 0;
    for (size_t i = 0; i < id.size && is_text; i++)
        pc_buffer_char(&f->text, (char)(id.data[i] | 0x20)); // Lower case; the digits have that bit.
    if (!is_text)
        pc_buffer_hex(&f->text, id);
    return profile_string(f, pc_buffer_view(&f->text));
}

static const struct pc_perfetto_known_module *module_of(struct pc_perfetto_framer *f,
                                                        const struct pc_perfetto_frame *frame,
                                                        const struct pc_perfetto_mapping *mapping) {
    const struct pc_bytes path = respelled(text_of(f, mapping->path)),
                          build_id = text_of(f, mapping->build_id);
    const bool is_java = !build_id.size && is_java_in_container(path, text_of(f, frame->name));
    struct pc_perfetto_known_module *known = &f->modules[2 * (size_t)frame->mapping + is_java];
    if (known->is_known)
        return known;
    known->is_known = true;
    known->symbols = pc_perfetto_symbols_module(f->from.symbols, text_of(f, mapping->path), build_id);
    if (path.size) {
        struct pc_module module = {.path = profile_string(f, path), .kind = kind_of(path, is_java)};
        module.build_id = build_id_of(f, build_id);
        known->module = pc_profile_module(f->feed->job->profile, module);
    }
    return known;
}

/* ---- Addresses ---- */

static uint32_t add_mapping(struct pc_profile *profile, struct pc_mapping mapping, uint64_t bias) {
    const uint32_t id = pc_profile_mapping(profile, mapping);
    if (mapping.flags & PC_MAPPING_RECORDED_BIAS && id && PC_VEC_COVER(&profile->arena, &profile->loads, id))
        profile->loads.at[id].bias = bias;
    return id;
}

/** libunwindstack makes rel_pc of an address by adding the load bias and the mapping's offset within the ELF,
 * and taking off its start (Elf::GetRelPc). This undoes that. Where the result is not in the mapping, as with
 * the kernel or without the offsets of later versions, rel_pc is all that is known. */
static struct pc_frame place(struct pc_perfetto_framer *f, uint32_t module,
                             const struct pc_perfetto_mapping *from, uint64_t rel_pc) {
    struct pc_profile *profile = f->feed->job->profile;
    if (!module)
        return (struct pc_frame){.address = rel_pc};
    const uint32_t kind = profile->modules.at[module].kind;
    const bool in_kernel = kind == PC_MODULE_KERNEL || kind == PC_MODULE_KERNEL_MODULE;
    const uint64_t bias = (from->load_bias == UNKNOWN_LOAD_BIAS ? 0 : from->load_bias) - from->start_offset;
    const uint64_t pgoff = PC_MAX(from->exact_offset, from->start_offset);
    const uint64_t address = rel_pc - bias - pgoff + from->start;
    if (!in_kernel && address >= from->start && address < from->end) {
        const struct pc_mapping mapping = {.start = from->start,
                                           .end = from->end,
                                           .pgoff = pgoff,
                                           .module = module,
                                           .flags = PC_MAPPING_RECORDED_BIAS};
        return (struct pc_frame){.address = address, .mapping = add_mapping(profile, mapping, bias)};
    }
    const struct pc_mapping mapping = {.end = UINT64_MAX,
                                       .module = module,
                                       .flags = PC_MAPPING_MADE_UP | (in_kernel ? PC_MAPPING_KERNEL : 0U)};
    return (struct pc_frame){.address = rel_pc,
                             .mapping = add_mapping(profile, mapping, 0),
                             .flags = in_kernel ? PC_FRAME_KERNEL : 0U};
}

static void look_up(struct pc_perfetto_framer *f, struct pc_frame *frame, bool is_file_offset) {
    struct pc_feed *feed = f->feed;
    struct pc_profile *profile = feed->job->profile;
    const uint32_t own = frame->mapping;
    struct pc_mapping mapping = profile->mappings.at[own];
    if (!feed->name_frame || !own || !frame->address || mapping.flags & PC_MAPPING_KERNEL)
        return;
    if (mapping.flags & PC_MAPPING_MADE_UP) {
        // No made-up mapping is looked up, so another stands in for it. As one of data, it keeps the
        // symbolizer from inferring a bias from its range.
        mapping.flags = is_file_offset ? PC_MAPPING_DATA : PC_MAPPING_RECORDED_BIAS;
        frame->mapping = add_mapping(profile, mapping, 0);
    }
    feed->name_frame(feed->name_frame_user, frame);
    frame->mapping = own;
}

/* ---- Names ---- */

static struct pc_function function_named(struct pc_perfetto_framer *f, struct pc_bytes name) {
    const struct pc_job *job = f->feed->job;
    const uint32_t as_recorded = profile_string(f, name);
    f->text.size = 0;
    if (!as_recorded || !job->plan.demangles ||
        !(job->plan.exact_names ? pc_demangle(&f->text, name) : pc_demangle_for_reading(&f->text, name)))
        return (struct pc_function){.name = as_recorded};
    return (struct pc_function){
        .name = profile_string(f, pc_bytes_first(pc_buffer_view(&f->text), job->ctx->limits.name_bytes)),
        .system_name = as_recorded};
}

static uint32_t in_file(struct pc_perfetto_framer *f, struct pc_function function, struct pc_bytes file) {
    function.file = f->feed->job->plan.lines ? profile_string(f, file) : 0;
    return function.name ? pc_profile_function(f->feed->job->profile, function) : 0;
}

static void name_by_symbols(struct pc_perfetto_framer *f, struct pc_perfetto_list lines,
                            struct pc_frame *frame) {
    const struct pc_job *job = f->feed->job;
    struct pc_frame named = *frame;
    for (struct pc_perfetto_line line; pc_perfetto_next_line(&lines, &line);) {
        if (named.function && job->plan.lines && job->plan.adds_frames)
            named.inlined = pc_profile_inlined(
                job->profile,
                (struct pc_inlined){.function = named.function, .line = named.line, .inner = named.inlined});
        named.function = in_file(f, function_named(f, line.function), line.file);
        named.line = job->plan.lines ? line.line : 0;
    }
    if (named.function)
        *frame = named;
}

static void name_as_recorded(struct pc_perfetto_framer *f, const struct pc_perfetto_frame *from,
                             struct pc_frame *frame) {
    const struct pc_job *job = f->feed->job;
    uint32_t *function = &f->functions[from->name];
    if (!*function)
        *function = in_file(f, function_named(f, text_of(f, from->name)), pc_bytes_str(""));
    frame->function =
        from->file ? in_file(f, job->profile->functions.at[*function], text_of(f, from->file)) : *function;
    frame->line = job->plan.lines ? from->line : 0;
}

/** The viewer needs a name for every frame, so perfconv's own traces call code without a symbol "[unknown]"
 * or
 * "[libfoo.so]". Their mappings have no range. */
static bool stands_for_no_name(struct pc_bytes name, const struct pc_perfetto_mapping *mapping,
                               struct pc_bytes path) {
    if (mapping->end || !pc_bytes_starts(name, "[") || !pc_bytes_ends(name, "]"))
        return false;
    return pc_bytes_is(name, "[unknown]") || pc_bytes_equal(name, path) ||
           pc_bytes_equal(pc_bytes_of(name.data + 1, name.size - 2), pc_text_basename(path));
}

static uint32_t make_frame(struct pc_perfetto_framer *f, uint32_t id, bool is_caller) {
    const struct pc_perfetto_frame from = pc_perfetto_frame_at(f->from.stacks, id);
    const struct pc_perfetto_mapping mapping = pc_perfetto_mapping_at(f->from.stacks, from.mapping);
    const struct pc_perfetto_known_module *module = module_of(f, &from, &mapping);
    const struct pc_bytes name = text_of(f, from.name), path = respelled(text_of(f, mapping.path));
    struct pc_frame frame = place(f, module->module, &mapping, from.rel_pc);
    // libunwindstack moves each caller's address back into its call (GetPcAdjustment in its Regs.cpp).
    if (is_caller && f->feed->job->profile->mappings.at[frame.mapping].flags & PC_MAPPING_RECORDED_BIAS)
        frame.flags |= PC_FRAME_CALLER;

    const struct pc_bytes original =
        pc_perfetto_deobfuscate(f->from.symbols, name, path, pc_perfetto_uid(f->from.threads, mapping.pid));
    const bool is_our_own = stands_for_no_name(name, &mapping, path);
    if (original.size)
        frame.function = in_file(f, function_named(f, original), pc_bytes_str(""));
    else
        name_by_symbols(f, pc_perfetto_lines(f->from.symbols, module->symbols, from.rel_pc), &frame);
    if (!frame.function && name.size && !is_our_own)
        name_as_recorded(f, &from, &frame);
    if (!frame.function) // Without a binary, perfconv knew no load bias, and wrote the offset in the file.
        look_up(f, &frame, is_our_own && !mapping.has_load_bias);
    return pc_profile_frame(f->feed->job->profile, &frame);
}

/* ---- Stacks ---- */

static inline uint32_t frame_of(struct pc_perfetto_framer *f, uint32_t *known, uint32_t id) {
    if (!known[id])
        known[id] = make_frame(f, id, known != f->leaves);
    return known[id];
}

static bool is_label(const struct pc_perfetto_framer *f, uint32_t id, const char *start) {
    const struct pc_perfetto_frame frame = pc_perfetto_frame_at(f->from.stacks, id);
    return pc_bytes_starts(text_of(f, frame.name), start) &&
           respelled(text_of(f, pc_perfetto_mapping_at(f->from.stacks, frame.mapping).path)).size == 0;
}

/** Where unwinding fails, Perfetto's profilers add a root such as "ERROR INVALID_MAP". perfconv writes an
 * empty stack as "[no stack]". */
static enum root root_of(struct pc_perfetto_framer *f, uint32_t id) {
    if (!f->roots[id])
        f->roots[id] = is_label(f, id, "ERROR ")       ? ROOT_ERROR
                       : is_label(f, id, "[no stack]") ? ROOT_NO_STACK
                                                       : ROOT_CODE;
    return (enum root)f->roots[id];
}

static uint32_t chain_frame(struct pc_bytes chain, size_t index) {
    return pc_load32(chain.data + index * sizeof(uint32_t), PC_HOST_BIG_ENDIAN);
}

static struct pc_leaf classify(struct pc_perfetto_framer *f, uint32_t frame) {
    struct pc_leaf leaf = {0};
    pc_feed_leaves(f->feed, &frame, 1, &leaf);
    return leaf;
}

/** Only the `depth` frames nearest to the leaf are used. */
static uint32_t apply_rules(struct pc_perfetto_framer *f, struct pc_perfetto_stack from, size_t depth,
                            bool is_incomplete) {
    struct pc_profile *profile = f->feed->job->profile;
    struct pc_perfetto_known_chain *known = &f->chains[from.callers];
    const uint32_t leaf = frame_of(f, f->leaves, from.leaf);
    if (known->is_known && known->is_incomplete == is_incomplete && pc_ok(f->arena->ctx)) {
        const struct pc_leaf as_leaf = classify(f, leaf);
        if (as_leaf.kind == known->kind)
            return known->shows_leaf ? pc_profile_stack(profile, as_leaf.shown, known->result)
                                     : known->result;
    }
    // A long chain of callers can be gone through again for each of many leaves.
    const struct pc_bytes chain = pc_strings_get(&f->from.stacks->chains, from.callers);
    if (!pc_expand_if_large(f->arena->ctx, chain.size) || !PC_VEC_RESERVE(f->arena, &f->scratch, depth))
        return 0;
    uint32_t *frames = f->scratch.at;
    frames[0] = leaf;
    for (size_t i = 1; i < depth; i++)
        frames[i] = frame_of(f, f->callers, chain_frame(chain, chain.size / sizeof(uint32_t) - i));
    if (!pc_ok(f->arena->ctx))
        return 0;
    const struct pc_edited_stack edited =
        pc_feed_edit(f->feed, frames, depth, is_incomplete ? PC_SAMPLE_INCOMPLETE : 0);
    const uint32_t stack = edited.depth ? pc_profile_stack_of(profile, frames, edited.depth) : edited.stack;
    *known = (struct pc_perfetto_known_chain){.kind = classify(f, leaf).kind,
                                              .result = edited.shows_leaf ? profile->stacks.at[stack].callers
                                                                          : stack,
                                              .is_known = true,
                                              .shows_leaf = edited.shows_leaf,
                                              .is_incomplete = is_incomplete};
    return stack;
}

static void make_stack(struct pc_perfetto_framer *f, uint32_t id, bool is_incomplete) {
    const struct pc_perfetto_stack from = f->from.stacks->rows.at[id];
    const struct pc_bytes chain = pc_strings_get(&f->from.stacks->chains, from.callers);
    const size_t callers = chain.size / sizeof(uint32_t);
    const enum root root = id ? root_of(f, callers ? chain_frame(chain, 0) : from.leaf) : ROOT_NO_STACK;
    const bool hides_root =
        callers ? root == ROOT_ERROR && f->feed->job->plan.viewer_defaults : root == ROOT_NO_STACK;
    const size_t depth = callers + 1 - hides_root;
    struct pc_perfetto_known_stack *known = &f->stacks[id];
    known->ends_in_error = root == ROOT_ERROR;
    known->is_incomplete = is_incomplete || known->ends_in_error;
    uint32_t no_frames = 0;
    known->stack = depth ? apply_rules(f, from, depth, known->is_incomplete)
                         : pc_feed_stack(f->feed, &no_frames, 0, is_incomplete ? PC_SAMPLE_INCOMPLETE : 0);
}

void pc_perfetto_make_stacks(struct pc_perfetto_framer *framer) {
    enum { AHEAD = 8, POLL_STACKS = 4096 };
    const struct pc_perfetto_stacks *stacks = framer->from.stacks;
    const struct pc_perfetto_stack *rows = stacks->rows.at;
    struct pc_context *ctx = framer->arena->ctx;
    for (size_t id = 0; id < stacks->rows.count && (id % POLL_STACKS ? pc_ok(ctx) : pc_poll(ctx)); id++) {
        // The chains are all over memory, so first the row of one is asked for, and then its root.
        if (id + AHEAD + AHEAD < stacks->rows.count && stacks->chains.rows.count) {
            __builtin_prefetch(&stacks->chains.rows.at[rows[id + AHEAD + AHEAD].callers]);
            __builtin_prefetch(&framer->chains[rows[id + AHEAD + AHEAD].callers]);
            __builtin_prefetch(stacks->chains.rows.at[rows[id + AHEAD].callers].data);
        }
        make_stack(framer, (uint32_t)id, false);
    }
}

void pc_perfetto_set_stack(struct pc_perfetto_framer *framer, uint32_t stack, struct pc_sample *sample) {
    const struct pc_perfetto_known_stack *known = &framer->stacks[stack];
    const bool is_incomplete = sample->flags & PC_SAMPLE_INCOMPLETE || known->ends_in_error;
    if (is_incomplete != known->is_incomplete)
        make_stack(framer, stack, is_incomplete);
    sample->stack = known->stack;
    sample->flags = is_incomplete ? PC_SAMPLE_INCOMPLETE : 0;
}
