#include "core/symbols/symbolizer.h"

#include "core/symbols/advice.h"
#include "core/symbols/code.h"
#include "core/symbols/functions.h"
#include "core/symbols/jit.h"
#include "core/symbols/kernel.h"
#include "core/symbols/stored.h"

struct pc_symbolizer {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_quirks *quirks;
    struct pc_search_paths search_paths;
    struct pc_modules modules;
    struct pc_functions functions;
    struct pc_kernel kernel;
    struct pc_jit jit;
    struct pc_map unnamed; // The search_paths that were counted, by offset and module.
};

/** What is known about one address. */
struct lookup {
    struct pc_known_mapping *mapping;
    uint64_t address;
    struct pc_symbol_match match;
    struct pc_binary *binary; // If its idea of the address agrees with `match`.
    uint64_t vaddr;
};

struct pc_symbolizer *pc_symbolizer_create(struct pc_job *job, struct pc_binary_cache *binaries,
                                           const struct pc_recording *recording, const char *input_path) {
    static const struct pc_quirks no_quirks = {0};
    struct pc_symbolizer *s = pc_arena_create(job->ctx, sizeof *s);
    if (!s)
        return NULL;
    s->job = job;
    s->quirks = recording ? &recording->quirks : &no_quirks;
    s->search_paths = (struct pc_search_paths){.job = job,
                                               .arena = &s->arena,
                                               .metadata = recording ? &recording->metadata : NULL,
                                               .input_path = input_path};
    s->modules = (struct pc_modules){.job = job,
                                     .arena = &s->arena,
                                     .recording = recording,
                                     .search_paths = &s->search_paths,
                                     .binaries = binaries};
    s->functions = (struct pc_functions){
        .job = job, .arena = &s->arena, .quirks = s->quirks, .text = {.arena = &s->arena}};
    return s;
}

void pc_symbolizer_destroy(struct pc_symbolizer *symbolizer) {
    if (!symbolizer)
        return;
    pc_search_paths_deinit(&symbolizer->search_paths);
    pc_arena_destroy(symbolizer);
}

uint32_t pc_symbolizer_add_mapping(struct pc_symbolizer *symbolizer, int32_t pid,
                                   const struct pc_map_event *map) {
    const struct pc_known_mapping *mapping = pc_modules_add(&symbolizer->modules, pid, map);
    if (!mapping)
        return 0;
    pc_jit_notice_mapping(&symbolizer->jit, &symbolizer->modules, pid, mapping);
    return mapping->id;
}

static bool is_of_kernel(const struct pc_known_mapping *mapping) {
    return mapping->module->kind == PC_MODULE_KERNEL || mapping->module->kind == PC_MODULE_KERNEL_MODULE;
}

/** The recording's own name stands unless the binary knows a symbol that starts nearer. The kernel's always
 *  does, as we cannot always be sure where its image was loaded. */
static void ask_binary(struct pc_symbolizer *s, struct lookup *l, struct pc_binary *binary,
                       bool may_improve) {
    if (!binary || !pc_code_vaddr(l->mapping, binary, l->address, &l->vaddr))
        return;
    struct pc_symbol_match match = pc_binary_symbol(binary, l->vaddr, s->quirks->plt_is_one_symbol);
    if (match.name && (!l->match.name || (may_improve && match.offset < l->match.offset)))
        l->match = match;
    if (match.name ? match.offset == l->match.offset : !is_of_kernel(l->mapping))
        l->binary = binary;
}

static void ask_files(struct pc_symbolizer *s, struct lookup *l) {
    const struct pc_found *found = pc_code_find(&s->modules, l->mapping);
    if (!l->match.name)
        ask_binary(s, l, found->stub, false);
    l->binary = NULL;
    ask_binary(s, l, found->binary, !found->stub && !is_of_kernel(l->mapping));
}

static void look_up_in_kernel(struct pc_symbolizer *s, struct lookup *l) {
    if (!l->match.name)
        l->match = pc_kernel_recorded_symbol(&s->kernel, &s->modules, l->mapping, l->address);
    // A list knows where a module's sections were put; its file only lets us guess.
    bool list_first =
        l->mapping->module->kind == PC_MODULE_KERNEL_MODULE && !pc_code_find(&s->modules, l->mapping)->stub;
    if (!l->match.name && list_first)
        l->match = pc_kernel_outside_symbol(&s->kernel, &s->modules, l->mapping, l->address);
    ask_files(s, l);
    if (!l->match.name)
        l->match = pc_kernel_outside_symbol(&s->kernel, &s->modules, l->mapping, l->address);
}

static struct lookup look_up(struct pc_symbolizer *s, struct pc_known_mapping *mapping, int32_t pid,
                             uint64_t address) {
    struct lookup l = {.mapping = mapping, .address = address};
    const struct pc_mapping *range = &mapping->range;
    if (mapping->function) {
        l.match = (struct pc_symbol_match){
            .name = mapping->function, .offset = address - range->start, .size = range->end - range->start};
        return l;
    }
    l.match = pc_stored_symbol(&s->modules, mapping, address);
    if (is_of_kernel(mapping)) {
        look_up_in_kernel(s, &l);
        return l;
    }
    ask_files(s, &l);
    if (!l.match.name)
        l.match = pc_jit_symbol(&s->jit, &s->modules, mapping, pid, address);
    return l;
}

/** A return address is just past its call. If the call ended its function, the lines before it are not those
 *  of the symbol at the address; where there is none, they can give a name, though not one as recorded. */
static void add_lines(struct pc_symbolizer *s, const struct lookup *l, struct pc_frame *frame) {
    bool returns_here = frame->flags & PC_FRAME_RETURN_ADDRESS;
    bool past_the_end = returns_here && l->match.offset == 0 && (l->match.name || s->job->plan.exact_names);
    if (!l->binary || !s->job->plan.lines || past_the_end)
        return;
    struct pc_dwarf *dwarf = pc_binary_dwarf(l->binary);
    if (dwarf)
        pc_functions_locate(&s->functions, dwarf, l->mapping->code->id, l->vaddr - returns_here, frame);
}

static void count_unnamed(struct pc_symbolizer *s, const struct pc_known_mapping *mapping, uint64_t address) {
    struct pc_known_module *module = mapping->code ? mapping->code : mapping->module;
    uint64_t offset = address - mapping->range.start + mapping->range.pgoff;
    if (!pc_map_get(&s->unnamed, offset, module->id) &&
        pc_map_put(&s->arena, &s->unnamed, offset, module->id, 1))
        module->unnamed++;
}

static void note_load(struct pc_symbolizer *s, const struct lookup *l) {
    struct pc_profile *profile = s->job->profile;
    const struct pc_known_mapping *mapping = l->mapping;
    const struct pc_stored_file *stored = mapping->module->stored;
    if (!PC_VEC_COVER(&profile->arena, &profile->loads, mapping->id))
        return;
    struct pc_load *load = &profile->loads.at[mapping->id];
    if (l->binary)
        load->bias = l->vaddr - (l->address - mapping->range.start + mapping->range.pgoff);
    else if (stored && stored->rule == PC_SYMBOLS_BY_FILE_OFFSET)
        load->bias = stored->bias;
    if (s->job->plan.translates && mapping->anchor && !load->anchor)
        load->anchor = pc_profile_string(profile, pc_bytes_str(mapping->anchor));
}

void pc_symbolizer_name(struct pc_symbolizer *symbolizer, int32_t pid, struct pc_frame *frame) {
    struct pc_symbolizer *s = symbolizer;
    struct pc_known_mapping *mapping = pc_modules_mapping(&s->modules, frame->mapping);
    if (!mapping)
        return;
    struct lookup l = look_up(s, mapping, pid, frame->address);
    if (!l.match.name && mapping->module->kind == PC_MODULE_KERNEL_MODULE &&
        s->quirks->modules_fall_back_to_kernel && s->modules.kernel) {
        l = look_up(s, s->modules.kernel, pid, frame->address);
        frame->mapping = l.match.name ? l.mapping->id : frame->mapping;
    }
    if (l.match.name)
        pc_functions_name(&s->functions, &l.match, mapping->module->kind == PC_MODULE_SCRIPT, frame);
    add_lines(s, &l, frame);
    note_load(s, &l);
    if (!frame->function)
        count_unnamed(s, mapping, frame->address);
}

uint32_t pc_symbolizer_next_code_load(struct pc_symbolizer *symbolizer, int32_t pid, uint64_t time_ns) {
    return pc_jit_next_code_load(&symbolizer->jit, &symbolizer->modules, pid, time_ns);
}

bool pc_symbolizer_has_code_loads(const struct pc_symbolizer *symbolizer, int32_t pid) {
    return pc_jit_has_dump(&symbolizer->jit, pid);
}

struct pc_binary *pc_symbolizer_binary(struct pc_symbolizer *symbolizer, uint32_t mapping) {
    struct pc_known_mapping *known = pc_modules_mapping(&symbolizer->modules, mapping);
    return known && !known->function ? pc_code_find(&symbolizer->modules, known)->binary : NULL;
}

bool pc_symbolizer_vaddr(struct pc_symbolizer *symbolizer, uint32_t mapping, uint64_t address,
                         uint64_t *vaddr_out) {
    const struct pc_binary *binary = pc_symbolizer_binary(symbolizer, mapping);
    return binary &&
           pc_code_vaddr(pc_modules_mapping(&symbolizer->modules, mapping), binary, address, vaddr_out);
}

void pc_symbolizer_report(struct pc_symbolizer *symbolizer) {
    for (size_t i = 0; i < symbolizer->modules.modules.count; i++)
        pc_advise(&symbolizer->modules, symbolizer->modules.modules.at[i]);
    unsigned without = atomic_load(&symbolizer->job->ctx->went_without);
    if (without & PC_WITHOUT_UNSAFE)
        pc_report_note(symbolizer->job->report, PC_NOTE_WARNING, 0,
                       "Some debug information is malformed, so lines and inlined calls are missing.");
    if (without & PC_WITHOUT_TOO_LARGE)
        pc_report_note(symbolizer->job->report, PC_NOTE_WARNING, 0,
                       "Some symbols, lines or unwind tables were too large, and were left out; "
                       "--max-memory and --max-unpacked raise the limits.");
}
