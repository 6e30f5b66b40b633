// Holds a stream so that it can be read again or patched, as a pipe or a compressed input cannot be.
//
// The bytes stay in memory while they are few or files are forbidden. Beyond that they go into a temporary
// file whose name is removed at once, so that it cannot be left behind. Errors fail the context.
#pragma once

#include "core/base/bytes.h"
#include "core/base/context.h"

struct pc_spool;

struct pc_spool *pc_spool_create(struct pc_context *ctx);
void pc_spool_destroy(struct pc_spool *spool);
uint64_t pc_spool_size(const struct pc_spool *spool);
bool pc_spool_append(struct pc_spool *spool, struct pc_bytes data);
/** The range must lie within the spool, for both. */
bool pc_spool_patch(struct pc_spool *spool, uint64_t offset, struct pc_bytes data);
bool pc_spool_read(struct pc_spool *spool, uint64_t offset, void *data, size_t size);
