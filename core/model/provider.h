// Asks the library's caller for a file, such as a binary by its build id.
//
// The caller answers within its callback, with any input, and that is read at once. So nothing of the
// caller's has to outlive the callback, which a binding to another language could hardly arrange.
#pragma once

#include "core/model/job.h"

struct pc_question {
    struct pc_request request; // Its strings may be NULL.
    struct pc_arena *arena;    // For the answer. Its context fails if that cannot be read.
    /** Whether an answer of this size is to be taken. NULL leaves that to the budget. */
    bool (*can_afford)(struct pc_context *ctx, uint64_t size);
    bool takes_path; // A plain file need not be copied, since the asker can read it where it is.
};

struct pc_answer {
    const char *name; // For messages; NULL if there is no answer.
    bool is_path;     // `name` is a file to read, and there is no `content`.
    struct pc_bytes content;
};

/** There is no answer if the job has no provider. A provider's failure fails the job. */
struct pc_answer pc_ask_provider(struct pc_job *job, struct pc_question question);
