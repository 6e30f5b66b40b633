// Memory for the command's own small jobs: an arena and a text, with a context of their own.
//
// As in the library, a lack of memory fails the context and gives harmless results, such as "". So it is
// enough to ask pc_ok() before acting on what was built.
#pragma once

#include "core/base/buffer.h"

/** It must not move. */
struct pc_cli_scratch {
    struct pc_context ctx;
    struct pc_arena arena;
    struct pc_buffer text;
};

static inline void pc_cli_scratch_init(struct pc_cli_scratch *scratch) {
    pc_context_init(&scratch->ctx, NULL);
    scratch->arena = (struct pc_arena){.ctx = &scratch->ctx};
    scratch->text = (struct pc_buffer){.arena = &scratch->arena};
}

static inline void pc_cli_scratch_deinit(struct pc_cli_scratch *scratch) {
    pc_arena_release(&scratch->arena);
}
