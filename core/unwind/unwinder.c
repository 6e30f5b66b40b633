#include "core/unwind/unwinder.h"

#include "core/unwind/walk.h"

enum { MODULES_NAMED = 3 };

struct pc_unwinder {
    struct pc_arena arena;
    struct pc_job *job;
    const struct pc_recording *recording;
    bool is_ready; // `arch` and `rule_cache` are up to date.
    enum pc_arch arch;
    struct pc_rule_cache rule_cache;
    pc_u64_vec addresses;

    uint64_t ends[PC_UNWIND_ENDS];
    pc_u64_vec ends_by_module[PC_UNWIND_ENDS];
    size_t longest_dump;
};

struct pc_unwinder *pc_unwinder_create(struct pc_job *job, struct pc_symbolizer *symbolizer,
                                       const struct pc_recording *recording) {
    struct pc_unwinder *u = pc_arena_create(job->ctx, sizeof *u);
    if (!u)
        return NULL;
    u->job = job;
    u->recording = recording;
    pc_rule_cache_init(&u->rule_cache, &u->arena, job->profile, symbolizer);
    return u;
}

void pc_unwinder_destroy(struct pc_unwinder *unwinder) {
    pc_arena_destroy(unwinder);
}

void pc_unwinder_forget(struct pc_unwinder *unwinder) {
    unwinder->is_ready = false;
}

/** False if the machine is unknown, or memory is short. */
static bool prepare_walk(struct pc_unwinder *u, const struct pc_unwind_space *space,
                         const struct pc_stack_dump *dump, struct pc_walk *out) {
    pc_walk_init(out, &u->rule_cache, u->recording->pointer_auth_mask, &u->addresses);
    if (!u->is_ready) {
        u->arch = pc_metadata_arch(&u->recording->metadata);
        if (!(u->is_ready = pc_rule_cache_reset(&u->rule_cache)))
            return false;
    }
    u->rule_cache.space = space;
    u->rule_cache.machine = pc_machine_of(u->arch, dump);
    return u->rule_cache.machine;
}

static void count_end(struct pc_unwinder *u, const struct pc_walk *walk) {
    u->ends[walk->end]++;
    uint32_t module = pc_rule_cache_module(&u->rule_cache, walk->frame.mapping);
    pc_u64_vec *by_module = &u->ends_by_module[walk->end];
    if (PC_VEC_COVER(&u->arena, by_module, module))
        by_module->at[module]++;
}

struct pc_unwound pc_unwind(struct pc_unwinder *unwinder, const struct pc_unwind_space *space,
                            const struct pc_stack_dump *dump) {
    struct pc_walk walk;
    unwinder->longest_dump = PC_MAX(unwinder->longest_dump, dump->stack.size);
    if (prepare_walk(unwinder, space, dump, &walk))
        pc_walk_run(&walk, dump);
    count_end(unwinder, &walk);
    return (struct pc_unwound){
        .end = walk.end, .addresses = unwinder->addresses.at, .depth = unwinder->addresses.count};
}

uint64_t pc_unwind_leaf_caller(struct pc_unwinder *unwinder, const struct pc_unwind_space *space,
                               const struct pc_stack_dump *dump, uint64_t leaf) {
    struct pc_walk walk;
    return prepare_walk(unwinder, space, dump, &walk) ? pc_walk_leaf_caller(&walk, dump, leaf) : 0;
}

/* ---- The report ---- */

void pc_unwinder_add_counts(struct pc_unwinder *unwinder, const struct pc_unwinder *other) {
    unwinder->longest_dump = PC_MAX(unwinder->longest_dump, other->longest_dump);
    for (size_t end = 0; end < PC_UNWIND_ENDS; end++) {
        const pc_u64_vec *from = &other->ends_by_module[end];
        pc_u64_vec *to = &unwinder->ends_by_module[end];
        unwinder->ends[end] += other->ends[end];
        for (size_t module = 0; module < from->count && PC_VEC_COVER(&unwinder->arena, to, module); module++)
            to->at[module] += from->at[module];
    }
}

/** Clears the count of the module that it returns; 0 if none is left. */
static size_t take_most_frequent(pc_u64_vec *counts) {
    size_t best = 0;
    for (size_t module = 1; module < counts->count; module++)
        if (counts->at[module] > (best ? counts->at[best] : 0))
            best = module;
    if (best)
        counts->at[best] = 0;
    return best;
}

/** Such as " (libc.so, libm.so)". */
static const char *name_modules(struct pc_unwinder *u, enum pc_unwind_end end) {
    const struct pc_profile *profile = u->job->profile;
    struct pc_buffer text = {.arena = &u->arena};
    size_t module = take_most_frequent(&u->ends_by_module[end]);
    for (int named = 0; module && named < MODULES_NAMED; named++) {
        const char *path = pc_profile_cstr(profile, profile->modules.at[module].path);
        const char *slash = strrchr(path, '/');
        pc_buffer_printf(&text, "%s%.64s", named ? ", " : " (", slash ? slash + 1 : path);
        module = take_most_frequent(&u->ends_by_module[end]);
    }
    if (text.size)
        pc_buffer_str(&text, module ? " and others)" : ")");
    return pc_buffer_cstr(&text);
}

static const char *describe(struct pc_unwinder *u, enum pc_unwind_end end) {
    enum { LARGEST_DUMP = 65528, SAMPLE_OVERHEAD = 1024 };
    switch (end) {
    case PC_UNWIND_DUMP_TOO_SHORT:
        return u->longest_dump < LARGEST_DUMP - SAMPLE_OVERHEAD
                   ? "stacks cut short by the end of their dump; record larger dumps, with --call-graph "
                     "dwarf,65528"
                   : "stacks cut short by the end of the largest dump there can be; record with frame "
                     "pointers";
    case PC_UNWIND_BINARY_MISSING:
        return pc_arena_printf(&u->arena,
                               "stacks cut short by a missing binary%s; supply it with --symfs or --symdir",
                               name_modules(u, end));
    case PC_UNWIND_NO_TABLES:
        return pc_arena_printf(
            &u->arena,
            "stacks cut short by code without unwind tables%s; supply its debug file, or build "
            "it with -fasynchronous-unwind-tables",
            name_modules(u, end));
    case PC_UNWIND_BAD_FRAME:
        return pc_arena_printf(
            &u->arena,
            "stacks cut short by a frame that makes no sense%s; check that the binaries are "
            "the ones that ran",
            name_modules(u, end));
    default:
        return "stack dumps of an architecture that cannot be unwound; record with frame pointers";
    }
}

static const char *code_of(enum pc_unwind_end end) {
    static const char *const codes[PC_UNWIND_ENDS] = {[PC_UNWIND_DUMP_TOO_SHORT] = "dump-too-short",
                                                      [PC_UNWIND_BINARY_MISSING] = "binary-missing",
                                                      [PC_UNWIND_NO_TABLES] = "no-unwind-tables",
                                                      [PC_UNWIND_BAD_FRAME] = "bad-frame"};
    return codes[end] ? codes[end] : "unknown-architecture";
}

void pc_unwinder_report(struct pc_unwinder *unwinder) {
    unwinder->job->report->observed.short_dumps += unwinder->ends[PC_UNWIND_DUMP_TOO_SHORT];
    for (enum pc_unwind_end end = PC_UNWIND_COMPLETE + 1; end < PC_UNWIND_ENDS; end++) {
        if (unwinder->ends[end])
            pc_report_note(unwinder->job->report, PC_NOTE_UNWIND, code_of(end), unwinder->ends[end], "%s",
                           describe(unwinder, end));
        unwinder->ends[end] = 0;
    }
}
