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

uint32_t pc_perfetto_make_frame(struct pc_perfetto_framer *f, uint32_t id, bool is_caller) {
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

static bool is_label(const struct pc_perfetto_framer *f, uint32_t id, const char *start) {
    const struct pc_perfetto_frame frame = pc_perfetto_frame_at(f->from.stacks, id);
    return pc_bytes_starts(text_of(f, frame.name), start) &&
           respelled(text_of(f, pc_perfetto_mapping_at(f->from.stacks, frame.mapping).path)).size == 0;
}

/** Where unwinding fails, Perfetto's profilers add a root such as "ERROR INVALID_MAP". perfconv writes an
 * empty stack as "[no stack]". */
enum pc_perfetto_root pc_perfetto_root_of(struct pc_perfetto_framer *f, uint32_t id) {
    if (!f->roots[id])
        f->roots[id] = is_label(f, id, "ERROR ")       ? PC_PERFETTO_ROOT_ERROR
                       : is_label(f, id, "[no stack]") ? PC_PERFETTO_ROOT_NO_STACK
                                                       : PC_PERFETTO_ROOT_CODE;
    return (enum pc_perfetto_root)f->roots[id];
}
