#include "core/symbols/bulk.h"

#include "core/base/parallel.h"
#include "core/base/sort.h"
#include "core/model/import.h"
#include "core/symbols/code.h"
#include "core/symbols/stored.h"

/* Work is counted in frames. */
enum {
    LOADING_WORK = 10000, // What it takes to read debug information, or a large table of symbols.
    LEAST_TASK_WORK = 1000,
    LEAST_DIVIDED_WORK = 24000,
    FRAMES_BETWEEN_POLLS = 4096,
};

struct run {
    struct pc_frame_run given;
    struct pc_known_mapping *mapping; // NULL if its addresses mean nothing.
    uint32_t task;
    uint32_t next;                // Of the same task: the index plus 1, or 0.
    struct pc_lookup_result load; // For pc_note_load(), if it has a mapping.
};

struct task {
    uint64_t work;
    uint32_t first_run;                 // The index plus 1.
    const struct pc_known_module *code; // NULL for the task of all the others, which is the first.
    struct pc_profile *profile;
};

struct bulk {
    struct pc_arena arena;
    struct pc_namer *namer;
    struct pc_modules *modules;
    struct run *runs;
    size_t run_count;
    PC_VEC(struct task) tasks;
    PC_VEC(struct pc_keyed) order; // Of the tasks that run: the first, and then the largest.
};

/* ---- Dividing the work ---- */

/** Whether all its names are in the recording or in its binary. */
static bool stands_alone(const struct pc_known_mapping *mapping) {
    const enum pc_module_kind kind = mapping->module->kind;
    return (kind == PC_MODULE_NATIVE || kind == PC_MODULE_DEX || kind == PC_MODULE_SCRIPT) &&
           !mapping->module->owner && !mapping->function && !mapping->moved_from;
}

static uint64_t loading_work(const struct pc_job *job, const struct pc_found *found) {
    enum { SYMBOL_BYTES_LIKE_A_FRAME = 24 };
    const struct pc_elf_section *symbols = pc_elf_find(found->binary.elf, ".symtab");
    return (job->plan.lines && found->has_lines ? LOADING_WORK : 0) +
           (symbols ? PC_MIN(symbols->size / SYMBOL_BYTES_LIKE_A_FRAME, LOADING_WORK) : 0);
}

/** Finds the binaries, in the order of the runs, and gives each module that stands alone a task. It gets one
 * only once, since a task starts without caches, and would work through its long names again. */
static void make_tasks(struct bulk *b) {
    struct pc_map task_of_module = {0};
    for (struct run *run = b->runs; run < b->runs + b->run_count && pc_poll(b->arena.ctx); run++) {
        run->mapping = pc_modules_mapping(b->modules, run->given.mapping);
        if (run->mapping && stands_alone(run->mapping)) {
            pc_stored_prepare(b->modules, run->mapping->module);
            const struct pc_found *found = pc_code_find(b->modules, run->mapping);
            struct pc_known_module *code = run->mapping->code;
            run->task = pc_map_get(&task_of_module, code->id, 0);
            const bool is_new = !code->was_named_in_bulk;
            code->was_named_in_bulk = true;
            if (is_new &&
                PC_VEC_PUSH(&b->arena, &b->tasks,
                            (struct task){.work = loading_work(b->modules->job, found), .code = code}))
                pc_map_put(&b->arena, &task_of_module, code->id, 0, run->task = (uint32_t)b->tasks.count - 1);
        }
        b->tasks.at[run->task].work += run->given.count;
    }
}

/** A task that has little to do is not worth its own profile, and leaves its runs to the first. */
static void choose_tasks(struct bulk *b) {
    uint64_t work = 0;
    for (size_t i = 0; i < b->tasks.count; i++)
        work += b->tasks.at[i].work;
    const uint64_t least = work >= LEAST_DIVIDED_WORK ? LEAST_TASK_WORK : UINT64_MAX;
    for (size_t i = 0; i < b->tasks.count; i++)
        if (i == 0 || b->tasks.at[i].work >= least)
            PC_VEC_PUSH(&b->arena, &b->order,
                        (struct pc_keyed){.key = i ? ~b->tasks.at[i].work : 0, .value = i});
    pc_sort_keyed(&b->arena, b->order.at, b->order.count);
    for (size_t i = b->run_count; i-- > 0;) {
        struct task *task = &b->tasks.at[b->tasks.at[b->runs[i].task].work >= least ? b->runs[i].task : 0];
        b->runs[i].next = task->first_run;
        task->first_run = (uint32_t)i + 1;
    }
}

/* ---- A task ---- */

static struct run *run_at(const struct bulk *b, uint32_t id) {
    return id ? &b->runs[id - 1] : NULL;
}

static bool goes_on(struct pc_context *ctx, size_t frame) {
    return (frame + 1) % FRAMES_BETWEEN_POLLS ? pc_ok(ctx) : pc_poll(ctx);
}

/** In the job's profile. */
static void name_the_unnamed(struct bulk *b, const struct run *run) {
    for (size_t i = 0; run->mapping && i < run->given.count && goes_on(b->arena.ctx, i); i++)
        if (!run->given.frames[i].function)
            pc_namer_name(b->namer, run->mapping, run->given.pid, &run->given.frames[i]);
}

static bool may_look_for_files(struct bulk *b, const struct pc_found *found) {
    struct pc_loans *loans = &b->modules->finder->loans;
    const struct pc_loan *loan = found->binary.loan;
    if (!b->modules->job->plan.lines || !found->has_lines || !loan || !loan->lines_fit ||
        !pc_loans_lock(loans, loan))
        return false;
    const bool is_split = pc_binary_has_split_dwarf(loan->binary);
    return pc_loans_unlock(loans, loan) && is_split;
}

/** No perf map is asked, so a frame that gets no name here is tried again later. */
static void name_apart(struct bulk *b, struct task *task) {
    struct pc_arena arena = {.ctx = b->arena.ctx};
    if (may_look_for_files(b, &task->code->found) || !(task->profile = pc_profile_create(arena.ctx)))
        return;
    struct pc_namer namer;
    pc_namer_init(&namer, b->namer->sources, task->profile, &arena);
    for (struct run *run = run_at(b, task->first_run); run; run = run_at(b, run->next)) {
        for (size_t i = 0; i < run->given.count && goes_on(arena.ctx, i); i++) {
            const struct pc_lookup_result result =
                pc_namer_fill_in(&namer, run->mapping, PC_NO_ID, &run->given.frames[i]);
            if (i == 0 || (result.has_vaddr && !run->load.has_vaddr))
                run->load = result;
        }
    }
    pc_arena_release(&arena);
}

static void run_task(void *user, size_t index) {
    struct bulk *b = user;
    struct task *task = &b->tasks.at[b->order.at[index].value];
    if (task->code)
        name_apart(b, task);
    else
        for (const struct run *run = run_at(b, task->first_run); run; run = run_at(b, run->next))
            name_the_unnamed(b, run);
}

static void merge_task(struct bulk *b, struct task *task) {
    const struct pc_job *job = b->modules->job;
    struct pc_import import;
    pc_import_init(&import, job->profile, task->profile);
    for (const struct run *run = run_at(b, task->first_run); run && pc_ok(job->ctx);
         run = run_at(b, run->next)) {
        for (size_t i = 0; task->profile && i < run->given.count; i++)
            pc_import_names(&import, &run->given.frames[i]);
        name_the_unnamed(b, run);
        if (run->load.mapping)
            pc_note_load(job, &run->load);
    }
    pc_import_deinit(&import);
    pc_profile_destroy(task->profile);
}

void pc_name_in_bulk(struct pc_namer *namer, const struct pc_frame_run *runs, size_t count) {
    struct pc_context *ctx = namer->sources->modules.job->ctx;
    struct bulk b = {
        .arena.ctx = ctx, .namer = namer, .modules = &namer->sources->modules, .run_count = count};
    b.runs = pc_arena_array(&b.arena, count, sizeof *b.runs);
    if (b.runs && PC_VEC_RESIZE(&b.arena, &b.tasks, 1)) {
        for (size_t i = 0; i < count; i++)
            b.runs[i].given = runs[i];
        make_tasks(&b);
        choose_tasks(&b);
    }
    if (pc_ok(ctx)) {
        pc_for_each(ctx->pool, b.order.count, run_task, &b);
        for (size_t i = 1; i < b.order.count; i++)
            merge_task(&b, &b.tasks.at[b.order.at[i].value]);
    }
    pc_arena_release(&b.arena);
}
