// What one input has borrowed from the binary cache, and its budget for that.
//
// Symbols may take half of the job's memory. When that is short, lines are given up before names. Which are
// given up must not depend on what other jobs have left in the cache, or on what other threads are doing. So
// each binary is charged, when the input first needs it, what its section headers say that it will take,
// whether or not it is loaded already. Only a file that takes far more than its headers promise is stopped by
// what it really uses.
#pragma once

#include "core/base/strings.h"
#include "core/symbols/binary/binary.h"
#include "core/symbols/locate/binary_cache.h"
#include "core/symbols/locate/symdir.h"

struct pc_loan {
    struct pc_cache_entry *entry;
    struct pc_binary *binary;
    bool names_fit, lines_fit; // In the budget.
    struct pc_loan_use *use;   // Guarded by the binary's lock.
};

struct pc_loans {
    struct pc_job *job;
    struct pc_arena *arena;
    struct pc_binary_cache *cache;
    struct pc_scratch_file *scratch;

    uint64_t budget;
    uint64_t charged;      // By the headers.
    _Atomic uint64_t used; // By what this input's lookups have really added to binaries.

    PC_VEC(struct pc_loan *) binaries;
    struct pc_strings keys; // Of the binaries, in the same order.
    PC_VEC(struct pc_symdir_loan *) symdirs;
};

/** `arena` is in the side context that the input's other files of symbols use, and shares the budget. */
void pc_loans_init(struct pc_loans *loans, struct pc_job *job, struct pc_arena *arena,
                   struct pc_binary_cache *cache);
/** Gives everything back. */
void pc_loans_deinit(struct pc_loans *loans);

static inline bool pc_loans_want_lines(const struct pc_loans *loans) {
    return loans->job->plan.lines && !(loans->job->ctx->does_without & PC_OPTIONAL_LINES);
}

/** The binary that is made of these files. `variant` keeps apart jobs that could find different split DWARF
 * for it. NULL on failure. */
const struct pc_loan *pc_loans_binary(struct pc_loans *loans, const struct pc_binary_files *files,
                                      uint64_t variant, struct pc_binary_cost cost);
/** The index of a --symdir, brought up to date. Call it once for each. NULL on failure. */
struct pc_symdir_user *pc_loans_symdir(struct pc_loans *loans, const char *path);

/* Several threads may call the next three, each for one binary at a time. Every binary that is locked may
 * then take all that is left of the budget for symbols, so only the job's own budget bounds their sum. */

/** False, with nothing locked, if the binary has failed. */
bool pc_loans_lock(struct pc_loans *loans, const struct pc_loan *loan);
/** False if the binary failed meanwhile, so that what it gave must not be used. */
bool pc_loans_unlock(struct pc_loans *loans, const struct pc_loan *loan);
/** Keeps later jobs from getting the binary, as they might find what it lacks. */
void pc_loans_withdraw(struct pc_loans *loans, const struct pc_loan *loan);
