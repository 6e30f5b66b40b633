#include "core/symbols/symbolizer.h"

#include "core/symbols/advice.h"
#include "core/symbols/code.h"
#include "core/symbols/functions.h"
#include "core/symbols/locate/side_context.h"
#include "core/symbols/lookup.h"
#include "core/symbols/symdir_use.h"

/** Where a mapping's latest name came from, and so its next most likely will. */
struct likely_table {
    const struct pc_table *table; // Or NULL. One that is shared with other jobs no longer changes.
    uint64_t shift;               // Added to a run-time address, it gives the table's.
};

struct pc_symbolizer {
    struct pc_arena arena;
    struct pc_job *job;
    struct pc_finder finder;
    struct pc_name_sources sources;
    struct pc_functions functions;
    struct pc_map unnamed;                     // The addresses that were counted, by offset and module.
    PC_VEC(struct likely_table) likely_tables; // By mapping.
};

struct pc_symbolizer *pc_symbolizer_create(struct pc_job *job, struct pc_binary_cache *binaries,
                                           const struct pc_recording *recording, const char *input_path) {
    struct pc_symbolizer *s = binaries ? pc_arena_create(job->ctx, sizeof *s) : NULL;
    if (!s)
        return NULL;
    s->job = job;
    pc_finder_init(&s->finder, job, binaries, recording, input_path);
    pc_name_sources_init(&s->sources, &s->arena, &s->finder);
    pc_functions_init(&s->functions, job, &s->arena, s->sources.quirks);
    return s;
}

void pc_symbolizer_destroy(struct pc_symbolizer *symbolizer) {
    if (symbolizer)
        pc_finder_deinit(&symbolizer->finder);
    pc_arena_destroy(symbolizer);
}

/* ---- What happens in the recording ---- */

uint32_t pc_symbolizer_add_mapping(struct pc_symbolizer *symbolizer, int32_t pid,
                                   const struct pc_map_event *map) {
    struct pc_known_mapping *mapping = pc_modules_add(&symbolizer->sources.modules, pid, map);
    if (!mapping)
        return 0;
    pc_jit_notice_mapping(&symbolizer->sources.jit, pid, mapping);
    pc_huge_pages_notice_mapping(&symbolizer->sources.huge_pages, pid, mapping);
    return mapping->id;
}

void pc_symbolizer_fork(struct pc_symbolizer *symbolizer, int32_t parent_pid, int32_t child_pid) {
    pc_huge_pages_fork(&symbolizer->sources.huge_pages, parent_pid, child_pid);
}

void pc_symbolizer_exec(struct pc_symbolizer *symbolizer, int32_t pid) {
    pc_huge_pages_exec(&symbolizer->sources.huge_pages, pid);
}

void pc_symbolizer_note_time(struct pc_symbolizer *symbolizer, uint64_t time_ns) {
    symbolizer->finder.first_sample_ns = time_ns;
}

uint32_t pc_symbolizer_next_code_load(struct pc_symbolizer *symbolizer, int32_t pid, uint64_t time_ns) {
    return pc_jit_next_code_load(&symbolizer->sources.jit, pid, time_ns);
}

bool pc_symbolizer_has_code_loads(const struct pc_symbolizer *symbolizer, int32_t pid) {
    return pc_jit_has_dump(&symbolizer->sources.jit, pid);
}

/* ---- Lines ---- */

struct split_search {
    struct pc_symbolizer *symbolizer;
    const struct pc_known_module *module;
};

static void find_split_dwarf(void *user, const struct pc_dwarf_request *request) {
    const struct split_search *search = user;
    struct pc_finder *finder = &search->symbolizer->finder;
    const struct pc_known_module *module = search->module;
    if (pc_find_split_dwarf(finder, &module->wanted, &module->found, request))
        return;
    pc_loans_withdraw(&finder->loans, module->found.binary.loan->binary);
    pc_report_note(
        finder->job->report, PC_NOTE_WARNING, "split-dwarf-missing", 0,
        "Inlined calls in %s are missing: give the folder of its .dwo files or its .dwp file with --symdir.",
        module->wanted.path);
}

static void add_lines_of_file(struct pc_symbolizer *s, const struct pc_lookup_result *result, uint64_t back,
                              struct pc_frame *frame) {
    const struct pc_known_module *module = result->mapping->code;
    const struct pc_code_place place = {.binary = 2 * module->id + (result->lines == module->found.breakpad),
                                        .vaddr = result->lines_address - back};
    struct pc_binary *binary = result->lines->binary;
    if (pc_functions_recall_lines(&s->functions, place, frame) || !pc_loans_lock(&s->finder.loans, binary))
        return;
    struct split_search search = {.symbolizer = s, .module = module};
    struct pc_source_frame sources[PC_MAX_SOURCE_FRAMES];
    const size_t count = pc_binary_frames(
        binary, &(struct pc_dwarf_finder){.find = find_split_dwarf, .user = &search}, place.vaddr, sources);
    if (pc_loans_unlock(&s->finder.loans, binary))
        pc_functions_add_lines(&s->functions, &place, sources, count, frame);
}

static void add_lines(struct pc_symbolizer *s, const struct pc_lookup_result *result,
                      struct pc_frame *frame) {
    // With `exact_names`, a return address has the symbol that it lies in, but the line of its call. If the
    // call ended the function before, that line is not the symbol's.
    const uint64_t back = frame->flags & PC_FRAME_RETURN_ADDRESS && result->address == frame->address;
    const struct pc_code_load *load = result->mapping->code_load;
    if (!s->job->plan.lines || (back && result->match.offset == 0))
        return;
    if (load && load->file && frame->function) {
        const struct pc_source_frame source = {.file = load->file,
                                               .line = pc_code_load_line(load, result->match.offset - back)};
        pc_functions_add_lines(&s->functions, NULL, &source, 1, frame);
    } else if (result->lines && result->lines->lines_fit && result->mapping->code->found.has_lines) {
        add_lines_of_file(s, result, back, frame);
    }
}

/* ---- Names ---- */

static void count_unnamed(struct pc_symbolizer *s, const struct pc_known_mapping *mapping, uint64_t address) {
    struct pc_known_module *module = mapping->code ? mapping->code : mapping->module;
    uint64_t offset = address - mapping->range.start + mapping->range.pgoff;
    if (!pc_map_get(&s->unnamed, offset, module->id) &&
        pc_map_put(&s->arena, &s->unnamed, offset, module->id, 1))
        module->unnamed++;
}

static void note_load(struct pc_symbolizer *s, const struct pc_lookup_result *result) {
    struct pc_profile *profile = s->job->profile;
    const struct pc_known_mapping *mapping = result->mapping;
    const struct pc_stored_file *stored = mapping->module->stored;
    if (!PC_VEC_COVER(&profile->arena, &profile->loads, mapping->id))
        return;
    struct pc_load *load = &profile->loads.at[mapping->id];
    if (result->has_vaddr) {
        const struct pc_found *found = &mapping->code->found;
        load->bias = result->vaddr - (result->address - mapping->range.start + mapping->range.pgoff);
        load->base = found->binary.elf ? pc_elf_base_address(found->binary.elf) : 0;
        load->has_debug_info = found->has_lines;
    } else if (stored && stored->rule == PC_SYMBOLS_BY_FILE_OFFSET) {
        load->bias = stored->bias;
    } else if (stored && stored->rule == PC_SYMBOLS_BY_MAP_OFFSET) {
        load->bias = stored->bias - mapping->range.pgoff;
    }
    if (s->job->plan.translates && mapping->anchor && !load->anchor)
        load->anchor = pc_profile_string(profile, pc_bytes_str(mapping->anchor));
}

void pc_symbolizer_name(struct pc_symbolizer *symbolizer, int32_t pid, struct pc_frame *frame) {
    struct pc_symbolizer *s = symbolizer;
    const struct pc_plan *plan = &s->job->plan;
    struct pc_known_mapping *mapping = pc_modules_mapping(&s->sources.modules, frame->mapping);
    if (!mapping)
        return;
    const struct pc_lookup_result result = frame->flags & PC_FRAME_RETURN_ADDRESS && !plan->exact_names
                                               ? pc_look_up_call(&s->sources, mapping, pid, frame->address)
                                               : pc_look_up(&s->sources, mapping, pid, frame->address);
    if (result.match.table && PC_VEC_COVER(&s->arena, &s->likely_tables, frame->mapping))
        s->likely_tables.at[frame->mapping] = (struct likely_table){
            .table = result.match.table, .shift = result.match.start + result.match.offset - result.address};
    frame->mapping = result.mapping->id;
    if (result.match.name) {
        struct pc_symbol_match match = result.match;
        match.offset += frame->address - result.address;
        pc_functions_name(&s->functions, &match, mapping->module->kind == PC_MODULE_SCRIPT, frame);
        frame->flags |= plan->translates && result.origin != PC_NAME_OF_RECORDING ? PC_FRAME_OUTSIDE_NAME : 0;
    }
    add_lines(s, &result, frame);
    note_load(s, &result);
    if (!frame->function)
        count_unnamed(s, result.mapping, frame->address);
    if (!pc_ok(&s->finder.ctx))
        pc_side_context_report(&s->finder.ctx, s->job->ctx);
}

void pc_symbolizer_prefetch(const struct pc_symbolizer *symbolizer, const struct pc_frame *frames,
                            size_t count) {
    const struct pc_table *tables[PC_GROUP_ROWS];
    uint64_t addresses[PC_GROUP_ROWS];
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (frames[i].mapping >= symbolizer->likely_tables.count)
            continue;
        const struct likely_table likely = symbolizer->likely_tables.at[frames[i].mapping];
        tables[known] = likely.table;
        addresses[known] = frames[i].address + likely.shift;
        known += likely.table != NULL;
    }
    for (size_t i = 0; i < known; i++)
        pc_table_prefetch_slice(tables[i], addresses[i]);
    for (size_t i = 0; i < known; i++)
        pc_table_prefetch_rows(tables[i], addresses[i]);
    for (size_t i = 0; i < known; i++) {
        const struct pc_table_row *row = pc_table_floor(tables[i], addresses[i]);
        if (row)
            pc_functions_prefetch(&symbolizer->functions, row->name);
    }
}

/* ---- The report ---- */

static bool report_damage(struct pc_symbolizer *s, struct pc_binary *binary) {
    struct pc_buffer what = {.arena = &s->arena};
    if (!pc_loans_lock(&s->finder.loans, binary))
        return false;
    const bool is_damaged = pc_binary_damage(binary, &what);
    pc_loans_unlock(&s->finder.loans, binary);
    if (is_damaged)
        pc_report_note(s->job->report, PC_NOTE_WARNING, "debug-info-malformed", 0,
                       "%s, so some lines and inlined calls are missing.", pc_buffer_cstr(&what));
    return is_damaged;
}

void pc_symbolizer_report(struct pc_symbolizer *symbolizer) {
    struct pc_modules *modules = &symbolizer->sources.modules;
    struct pc_report *report = symbolizer->job->report;
    const struct pc_loans *loans = &symbolizer->finder.loans;
    for (size_t i = 0; i < modules->modules.count; i++)
        pc_advise(modules, modules->modules.at[i]);
    pc_count_symdir_uses(modules);
    bool has_named_damage = false;
    for (size_t i = 0; i < loans->binaries.count; i++)
        has_named_damage |= report_damage(symbolizer, loans->binaries.at[i]->binary);
    pc_side_context_report(&symbolizer->finder.ctx, symbolizer->job->ctx);
    const unsigned without = atomic_exchange(&symbolizer->job->ctx->went_without, 0);
    if (without & PC_WITHOUT_UNSAFE && !has_named_damage)
        pc_report_note(report, PC_NOTE_WARNING, "debug-info-malformed", 0,
                       "Some debug information is malformed, so lines and inlined calls are missing.");
    if (without & PC_WITHOUT_CHANGED)
        pc_report_note(
            report, PC_NOTE_WARNING, "binary-changed", 0,
            "A binary changed or could not be read after it was found, so some names or lines are missing.");
    if (without & PC_WITHOUT_TOO_LARGE)
        pc_report_note(report, PC_NOTE_WARNING, "symbols-too-large", 0,
                       "Some symbols, lines or unwind tables were too large, and were left out; "
                       "--max-memory and --max-unpacked raise the limits.");
}

/* ---- For the unwinder ---- */

static struct pc_known_mapping *mapping_of_code(struct pc_symbolizer *s, uint32_t id) {
    struct pc_known_mapping *mapping = pc_modules_mapping(&s->sources.modules, id);
    if (!mapping || mapping->function)
        return NULL;
    struct pc_known_mapping *original =
        s->job->plan.exact_names ? NULL : pc_huge_pages_original(&s->sources.huge_pages, PC_NO_ID, mapping);
    return original ? original : mapping;
}

struct pc_binary *pc_symbolizer_binary(struct pc_symbolizer *symbolizer, uint32_t mapping) {
    struct pc_known_mapping *known = mapping_of_code(symbolizer, mapping);
    const struct pc_loan *loan =
        known ? pc_code_find(&symbolizer->sources.modules, known)->binary.loan : NULL;
    return loan ? loan->binary : NULL;
}

bool pc_symbolizer_vaddr(struct pc_symbolizer *symbolizer, uint32_t mapping, uint64_t address,
                         uint64_t *vaddr_out) {
    struct pc_known_mapping *known = mapping_of_code(symbolizer, mapping);
    return known && pc_code_vaddr(known, &pc_code_find(&symbolizer->sources.modules, known)->binary, address,
                                  vaddr_out);
}

bool pc_symbolizer_lock(struct pc_symbolizer *symbolizer, struct pc_binary *binary) {
    return pc_loans_lock(&symbolizer->finder.loans, binary);
}

void pc_symbolizer_unlock(struct pc_symbolizer *symbolizer, struct pc_binary *binary) {
    pc_loans_unlock(&symbolizer->finder.loans, binary);
}
