#include "core/symbols/symbolizer.h"

#include "core/symbols/advice.h"
#include "core/symbols/code.h"
#include "core/symbols/locate/side_context.h"
#include "core/symbols/symdir_use.h"

struct pc_symbolizer {
    struct pc_arena arena;
    struct pc_job *job;
    struct pc_finder finder;
    struct pc_name_sources sources;
    struct pc_namer namer;
};

struct pc_symbolizer *pc_symbolizer_create(struct pc_job *job, struct pc_binary_cache *binaries,
                                           const struct pc_recording *recording, const char *input_path) {
    struct pc_symbolizer *s = binaries ? pc_arena_create(job->ctx, sizeof *s) : NULL;
    if (!s)
        return NULL;
    s->job = job;
    pc_finder_init(&s->finder, job, binaries, recording, input_path);
    pc_name_sources_init(&s->sources, &s->arena, &s->finder);
    pc_namer_init(&s->namer, &s->sources, job->profile, &s->arena);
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

uint32_t pc_symbolizer_origin(struct pc_symbolizer *symbolizer, uint32_t mapping) {
    struct pc_modules *modules = &symbolizer->sources.modules;
    struct pc_known_mapping *known =
        symbolizer->job->plan.exact_addresses ? NULL : pc_modules_mapping(modules, mapping);
    return known && !pc_huge_pages_could_hold(known) ? pc_modules_origin(modules, known) : 0;
}

void pc_symbolizer_prepare_process(struct pc_symbolizer *symbolizer, int32_t pid) {
    if (!symbolizer->job->plan.exact_names)
        pc_huge_pages_find_originals(&symbolizer->sources.huge_pages, pid);
}

bool pc_symbolizer_has_own_names(struct pc_symbolizer *symbolizer, int32_t pid) {
    const struct pc_plan *plan = &symbolizer->job->plan;
    return !plan->exact_names && !plan->exact_addresses && pc_jit_has_names(&symbolizer->sources.jit, pid);
}

void pc_symbolizer_before_changes(struct pc_symbolizer *symbolizer, void (*call)(void *user), void *user) {
    symbolizer->sources.modules.before_change = call;
    symbolizer->sources.modules.before_change_user = user;
}

void pc_symbolizer_fork(struct pc_symbolizer *symbolizer, int32_t parent_pid, int32_t child_pid) {
    pc_symbolizer_prepare_process(symbolizer, parent_pid); // Once, not for each child.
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

/* ---- Names ---- */

static void note_arch(struct pc_modules *modules) {
    modules->arch = modules->recording ? pc_metadata_arch(&modules->recording->metadata) : PC_ARCH_UNKNOWN;
}

void pc_symbolizer_name(struct pc_symbolizer *symbolizer, int32_t pid, struct pc_frame *frame) {
    struct pc_known_mapping *mapping = pc_modules_mapping(&symbolizer->sources.modules, frame->mapping);
    note_arch(&symbolizer->sources.modules);
    if (mapping)
        pc_namer_name(&symbolizer->namer, mapping, pid, frame);
}

void pc_symbolizer_name_runs(struct pc_symbolizer *symbolizer, const struct pc_frame_run *runs,
                             size_t count) {
    note_arch(&symbolizer->sources.modules);
    pc_name_in_bulk(&symbolizer->namer, runs, count);
    if (!pc_ok(&symbolizer->finder.ctx))
        pc_side_context_report(&symbolizer->finder.ctx, symbolizer->job->ctx);
}

/* ---- The report ---- */

static bool report_damage(struct pc_symbolizer *s, const struct pc_loan *loan) {
    struct pc_buffer what = {.arena = &s->arena};
    if (!pc_loans_lock(&s->finder.loans, loan))
        return false;
    const bool is_damaged = pc_binary_damage(loan->binary, &what);
    pc_loans_unlock(&s->finder.loans, loan);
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
        has_named_damage |= report_damage(symbolizer, loans->binaries.at[i]);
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

struct pc_mapped_binary pc_symbolizer_binary(struct pc_symbolizer *symbolizer, uint32_t mapping) {
    struct pc_known_mapping *known = pc_modules_mapping(&symbolizer->sources.modules, mapping);
    if (!known || known->function)
        return (struct pc_mapped_binary){0};
    known = known->moved_from ? known->moved_from : known;
    const struct pc_loan *loan = pc_code_find(&symbolizer->sources.modules, known)->binary.loan;
    return (struct pc_mapped_binary){
        .binary = loan ? loan->binary : NULL, .mapping = known, .loans = &symbolizer->finder.loans};
}

bool pc_mapped_binary_lock(const struct pc_mapped_binary *mapped, uint64_t address, uint64_t *vaddr_out) {
    const struct pc_found_file *file = mapped->binary ? &mapped->mapping->code->found.binary : NULL;
    return file && pc_code_vaddr(mapped->mapping, file, address, vaddr_out) &&
           pc_loans_lock(mapped->loans, file->loan);
}

void pc_mapped_binary_unlock(const struct pc_mapped_binary *mapped) {
    pc_loans_unlock(mapped->loans, mapped->mapping->code->found.binary.loan);
}
