#include "core/symbols/locate/loans.h"

#include "core/symbols/locate/side_context.h"

enum { EMPTY_BINARY_BYTES = 8 << 10 };

struct pc_loan_use {
    bool has_failed;   // In this input's own turn.
    size_t paid_bytes; // See pc_side_context_begin_turn().
    size_t used_at_lock;
    uint64_t expanded_at_lock;
};

struct pc_symdir_loan {
    struct pc_cache_entry *entry;
    struct pc_symdir_user user;
};

/* ---- The two kinds of entry ---- */

static void *create_binary(struct pc_context *ctx, const void *files, struct pc_scratch_file *scratch) {
    (void)scratch;
    return pc_binary_create(ctx, files);
}

static size_t bytes_of_binary(void *binary) {
    return sizeof(struct pc_binary) + atomic_load(&((struct pc_binary *)binary)->ctx.used_bytes);
}

static void destroy_binary(void *binary) {
    pc_binary_destroy(binary);
}

static void *create_symdir(struct pc_context *ctx, const void *path, struct pc_scratch_file *scratch) {
    struct pc_symdir *symdir = pc_symdir_create(path, scratch);
    if (!symdir)
        pc_fail(ctx, PC_E_NOMEM, "out of memory");
    return symdir;
}

static size_t bytes_of_symdir(void *symdir) {
    return pc_symdir_bytes(symdir);
}

static void destroy_symdir(void *symdir) {
    pc_symdir_destroy(symdir);
}

static const struct pc_cache_kind binary_kind = {
    .create = create_binary, .bytes = bytes_of_binary, .destroy = destroy_binary};
static const struct pc_cache_kind symdir_kind = {
    .create = create_symdir, .bytes = bytes_of_symdir, .destroy = destroy_symdir};

/* ---- Borrowing ---- */

void pc_loans_init(struct pc_loans *loans, struct pc_job *job, struct pc_arena *arena,
                   struct pc_binary_cache *cache) {
    *loans = (struct pc_loans){.job = job,
                               .arena = arena,
                               .cache = cache,
                               .scratch = pc_binary_cache_enter(cache),
                               .budget = pc_symbols_budget(&job->ctx->limits)};
}

void pc_loans_deinit(struct pc_loans *loans) {
    for (size_t i = 0; i < loans->binaries.count; i++) {
        pc_binary_cache_give_back(loans->cache, loans->binaries.at[i]->entry);
        pc_budget_refund(loans->job->ctx, loans->binaries.at[i]->use->paid_bytes);
    }
    for (size_t i = 0; i < loans->symdirs.count; i++) { // Last, so that they are the last to be dropped.
        pc_binary_cache_give_back(loans->cache, loans->symdirs.at[i]->entry);
        pc_budget_refund(loans->job->ctx, loans->symdirs.at[i]->user.paid_bytes);
    }
    pc_binary_cache_trim(loans->cache, loans->budget);
    pc_binary_cache_leave(loans->cache, &loans->job->ctx->limits);
}

/** Within one input, an image in memory is known by its address. For the cache it has to be known by its
 * content. */
static struct pc_buffer key_of(struct pc_arena *arena, const struct pc_binary_files *files, uint64_t variant,
                               bool for_cache) {
    const struct pc_byte_range *const ranges[] = {&files->elf, &files->debug, &files->supplement,
                                                  &files->breakpad};
    struct pc_buffer key = {.arena = arena};
    pc_buffer_le64(&key, variant);
    for (size_t i = 0; i < PC_COUNT(ranges); i++) {
        const struct pc_byte_range *range = ranges[i];
        pc_byte_range_key(&key, range);
        pc_buffer_char(&key, range->path ? 'f' : 'm');
        if (range->path)
            pc_buffer_add(&key, range->path, strlen(range->path) + 1);
        else if (for_cache && range->size)
            pc_buffer_add(&key, range->memory + range->offset, (size_t)range->size);
        else
            pc_buffer_le64(&key, (uintptr_t)range->memory);
    }
    return key;
}

static bool is_unsettled(const struct pc_binary_files *files) {
    return pc_file_is_unsettled(&files->elf.identity) || pc_file_is_unsettled(&files->debug.identity) ||
           pc_file_is_unsettled(&files->supplement.identity) ||
           pc_file_is_unsettled(&files->breakpad.identity);
}

static bool charge(struct pc_loans *loans, uint64_t bytes, uint64_t most) {
    if (bytes && pc_saturating_add(loans->charged, bytes) > most) {
        atomic_fetch_or(&loans->job->ctx->went_without, PC_WITHOUT_TOO_LARGE);
        return false;
    }
    loans->charged += bytes;
    return true;
}

/** Lines leave a quarter of the budget to the names of the binaries that are still to come. */
static void charge_for(struct pc_loans *loans, struct pc_loan *loan, struct pc_binary_cost cost) {
    loan->names_fit = charge(loans, pc_saturating_add(cost.names, EMPTY_BINARY_BYTES), loans->budget);
    loan->lines_fit =
        loan->names_fit && pc_loans_want_lines(loans) && charge(loans, cost.lines, loans->budget / 4 * 3);
    if (loan->lines_fit && cost.lines)
        atomic_fetch_or(&loans->job->ctx->has_used, PC_OPTIONAL_LINES);
}

static const struct pc_loan *borrow(struct pc_loans *loans, const struct pc_binary_files *files,
                                    uint64_t variant, struct pc_binary_cost cost) {
    struct pc_arena *arena = loans->arena;
    struct pc_loan *loan = PC_NEW(arena, struct pc_loan);
    if (!loan || !(loan->use = PC_NEW(arena, struct pc_loan_use)))
        return NULL;
    charge_for(loans, loan, cost);
    // The job pays for all that the binary holds, so it must not get one with tables that it cannot afford.
    struct pc_buffer key = key_of(arena, files, variant, true);
    pc_buffer_char(&key, (char)(loan->names_fit + (loan->lines_fit && cost.lines)));
    if (PC_VEC_RESERVE(arena, &loans->binaries, loans->binaries.count + 1) && pc_ok(arena->ctx))
        loan->entry =
            pc_binary_cache_borrow(loans->cache, arena->ctx, &binary_kind, pc_buffer_view(&key), files);
    pc_arena_free(arena, key.data);
    if (!loan->entry)
        return NULL;
    loan->binary = pc_cache_entry_item(loan->entry);
    loans->binaries.at[loans->binaries.count++] = loan;
    if (is_unsettled(files))
        pc_binary_cache_withdraw(loans->cache, loan->entry);
    return loan;
}

const struct pc_loan *pc_loans_binary(struct pc_loans *loans, const struct pc_binary_files *files,
                                      uint64_t variant, struct pc_binary_cost cost) {
    const struct pc_buffer key = key_of(loans->arena, files, variant, false);
    const uint32_t id = pc_strings_intern(loans->arena, &loans->keys, pc_buffer_view(&key));
    pc_arena_free(loans->arena, key.data);
    if (!pc_ok(loans->arena->ctx))
        return NULL;
    const struct pc_loan *loan =
        id <= loans->binaries.count ? loans->binaries.at[id - 1] : borrow(loans, files, variant, cost);
    // Reading the headers may have failed.
    if (!loan || !pc_loans_lock(loans, loan) || !pc_loans_unlock(loans, loan))
        return NULL;
    return loan->binary->elf || files->breakpad.size ? loan : NULL;
}

struct pc_symdir_user *pc_loans_symdir(struct pc_loans *loans, const char *path) {
    struct pc_symdir_loan *loan = PC_NEW(loans->arena, struct pc_symdir_loan);
    if (!loan || !PC_VEC_RESERVE(loans->arena, &loans->symdirs, loans->symdirs.count + 1) ||
        !(loan->entry = pc_binary_cache_borrow(loans->cache, loans->arena->ctx, &symdir_kind,
                                               pc_bytes_str(path), path)))
        return NULL;
    loans->symdirs.at[loans->symdirs.count++] = loan;
    loan->user = (struct pc_symdir_user){.symdir = pc_cache_entry_item(loan->entry), .job = loans->job};
    pc_symdir_update(&loan->user, pc_binary_cache_checks_files(loans->cache));
    return &loan->user;
}

/* ---- Using a binary ---- */

void pc_loans_withdraw(struct pc_loans *loans, const struct pc_loan *loan) {
    pc_binary_cache_withdraw(loans->cache, loan->entry);
}

bool pc_loans_lock(struct pc_loans *loans, const struct pc_loan *loan) {
    struct pc_binary *binary = loan->binary;
    struct pc_context *ctx = &binary->ctx;
    struct pc_loan_use *use = loan->use;
    if (!pc_ok(loans->job->ctx))
        return false;
    pc_os_lock(&binary->lock);
    // Another job has run out of memory in it. A binary of this job's own may well fit, and a second try has
    // one.
    if (!use->has_failed && use->paid_bytes &&
        atomic_load_explicit(&ctx->passed_budget, memory_order_relaxed))
        pc_budget_fail(loans->job->ctx);
    const uint64_t used = atomic_load_explicit(&loans->used, memory_order_relaxed) +
                          atomic_load_explicit(&loans->arena->ctx->used_bytes, memory_order_relaxed);
    use->used_at_lock = atomic_load_explicit(&ctx->used_bytes, memory_order_relaxed);
    ctx->limits = loans->job->ctx->limits;
    ctx->limits.memory_bytes = use->used_at_lock + (loans->budget - PC_MIN(used, loans->budget));
    use->expanded_at_lock = atomic_load_explicit(&loans->job->ctx->expanded_bytes, memory_order_relaxed);
    atomic_store_explicit(&ctx->expanded_bytes, use->expanded_at_lock, memory_order_relaxed);
    pc_side_context_begin_turn(ctx, loans->job->ctx, &use->paid_bytes);
    if (pc_ok(ctx) && pc_ok(loans->job->ctx))
        return true;
    pc_loans_unlock(loans, loan);
    return false;
}

bool pc_loans_unlock(struct pc_loans *loans, const struct pc_loan *loan) {
    struct pc_binary *binary = loan->binary;
    struct pc_loan_use *use = loan->use;
    struct pc_context *ctx = &binary->ctx;
    const size_t used = atomic_load_explicit(&ctx->used_bytes, memory_order_relaxed);
    if (used > use->used_at_lock)
        atomic_fetch_add(&loans->used, used - use->used_at_lock);
    pc_side_context_end_turn(ctx, loans->job->ctx, &use->paid_bytes);
    use->has_failed = !pc_ok(ctx);
    const uint64_t expanded =
        atomic_load_explicit(&ctx->expanded_bytes, memory_order_relaxed) - use->expanded_at_lock;
    const bool ok = pc_side_context_report(ctx, loans->job->ctx);
    if (!ok || atomic_load_explicit(&ctx->went_without, memory_order_relaxed))
        pc_loans_withdraw(loans, loan); // The next job may have more memory, or a descriptor to spare.
    pc_os_unlock(&binary->lock);
    if (expanded) // It was the input that asked for this work.
        pc_expand(loans->job->ctx, 1, expanded);
    return ok;
}
