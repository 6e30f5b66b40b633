#include "core/symbols/namer.h"

#include "core/symbols/locate/side_context.h"

void pc_namer_init(struct pc_namer *namer, struct pc_name_sources *sources, struct pc_profile *profile,
                   struct pc_arena *arena) {
    namer->sources = sources;
    pc_functions_init(&namer->functions, sources->modules.job, profile, arena, sources->quirks);
}

/* ---- Lines ---- */

struct split_search {
    struct pc_finder *finder;
    const struct pc_known_module *module;
};

static void find_split_dwarf(void *user, const struct pc_dwarf_request *request) {
    const struct split_search *search = user;
    struct pc_finder *finder = search->finder;
    const struct pc_known_module *module = search->module;
    if (pc_find_split_dwarf(finder, &module->wanted, &module->found, request))
        return;
    pc_loans_withdraw(&finder->loans, module->found.binary.loan);
    pc_report_note(
        finder->job->report, PC_NOTE_WARNING, "split-dwarf-missing", 0,
        "Inlined calls in %s are missing: give the folder of its .dwo files or its .dwp file with --symdir.",
        module->wanted.path);
}

static void add_lines_of_file(struct pc_namer *namer, const struct pc_lookup_result *result, uint64_t back,
                              struct pc_frame *frame) {
    struct split_search search = {.finder = namer->sources->modules.finder, .module = result->mapping->code};
    if (!pc_loans_lock(&search.finder->loans, result->lines))
        return;
    struct pc_source_frame sources[PC_MAX_SOURCE_FRAMES];
    const size_t count = pc_binary_frames(
        result->lines->binary, &(struct pc_dwarf_finder){.find = find_split_dwarf, .user = &search},
        result->lines_address - back, sources);
    if (pc_loans_unlock(&search.finder->loans, result->lines))
        pc_functions_add_lines(&namer->functions, sources, count, frame);
}

static void add_lines(struct pc_namer *namer, const struct pc_lookup_result *result, struct pc_frame *frame) {
    // With `exact_names`, a return address has the symbol that it lies in, but the line of its call. If the
    // call ended the function before, that line is not the symbol's.
    const uint64_t back = frame->flags & PC_FRAME_RETURN_ADDRESS && result->address == frame->address;
    const struct pc_code_load *load = result->mapping->code_load;
    if (back && result->match.offset == 0)
        return;
    if (load && load->file && frame->function) {
        const struct pc_source_frame source = {.file = load->file,
                                               .line = pc_code_load_line(load, result->match.offset - back)};
        pc_functions_add_lines(&namer->functions, &source, 1, frame);
    } else if (result->lines && result->lines->lines_fit && result->mapping->code->found.has_lines) {
        add_lines_of_file(namer, result, back, frame);
    }
}

/* ---- Names ---- */

struct pc_lookup_result pc_namer_fill_in(struct pc_namer *namer, struct pc_known_mapping *mapping,
                                         int32_t pid, struct pc_frame *frame) {
    const struct pc_plan *plan = &namer->functions.job->plan;
    const struct pc_lookup_result result = frame->flags & PC_FRAME_RETURN_ADDRESS && !plan->exact_names
                                               ? pc_look_up_call(namer->sources, mapping, pid, frame->address)
                                               : pc_look_up(namer->sources, mapping, pid, frame->address);
    frame->mapping = result.mapping->id;
    if (result.match.name) {
        struct pc_symbol_match match = result.match;
        match.offset += frame->address - result.address;
        pc_functions_name(&namer->functions, &match, mapping->module->kind == PC_MODULE_SCRIPT, frame);
        frame->flags |= plan->translates && result.origin != PC_NAME_OF_RECORDING ? PC_FRAME_OUTSIDE_NAME : 0;
    }
    if (plan->lines)
        add_lines(namer, &result, frame);
    return result;
}

void pc_note_load(const struct pc_job *job, const struct pc_lookup_result *result) {
    struct pc_profile *profile = job->profile;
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
    if (job->plan.translates && mapping->anchor && !load->anchor)
        load->anchor = pc_profile_string(profile, pc_bytes_str(mapping->anchor));
}

static void count_unnamed(struct pc_modules *modules, const struct pc_known_mapping *mapping,
                          uint64_t address) {
    struct pc_known_module *module = mapping->code ? mapping->code : mapping->module;
    uint64_t offset = address - mapping->range.start + mapping->range.pgoff;
    if (!pc_map_get(&modules->unnamed, offset, module->id) &&
        pc_map_put(modules->arena, &modules->unnamed, offset, module->id, 1))
        module->unnamed++;
}

void pc_namer_name(struct pc_namer *namer, struct pc_known_mapping *mapping, int32_t pid,
                   struct pc_frame *frame) {
    struct pc_modules *modules = &namer->sources->modules;
    const struct pc_lookup_result result = pc_namer_fill_in(namer, mapping, pid, frame);
    pc_note_load(modules->job, &result);
    if (!frame->function)
        count_unnamed(modules, result.mapping, frame->address);
    if (!pc_ok(&modules->finder->ctx))
        pc_side_context_report(&modules->finder->ctx, modules->job->ctx);
}
