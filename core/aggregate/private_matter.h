// Lists what an input holds that its owner may not want a stranger to have. It is what --redact takes out
// (core/transform/redact.c).
#pragma once

#include "core/model/job.h"

struct pc_private_item {
    const char *code; // Stable, such as "stack-memory".
    const char *text; // It may quote the input.
};

typedef PC_VEC(struct pc_private_item) pc_private_items;

/** For a job that has read one input. Filters change nothing, since the file holds what it holds. */
pc_private_items pc_list_private_matter(const struct pc_job *job, struct pc_arena *arena);
