// The tables that recordings share: modules, frames and stacks.
//
// A warehouse joins outputs that were converted apart, so an id cannot be a row number. It is a hash of the
// row's content: the same frame has the same id in every output. A row is written once, just before the first
// row that refers to it.
#pragma once

#include "core/io/json.h"
#include "core/model/job.h"

struct pc_jsonl_stack_id {
    uint64_t high, low;
};

/** A frame's part of `frame_ids`. */
struct pc_jsonl_span {
    size_t start, count;
};

struct pc_jsonl_catalog {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    struct pc_json *json;
    bool keeps_paths_whole;
    struct pc_buffer text;
    struct pc_buffer content; // The bytes that the next id is the hash of.

    struct pc_map written;
    pc_u64_vec module_ids;
    pc_u64_vec frame_ids; // Of each frame of the profile: those inlined into it, then its own.
    PC_VEC(struct pc_jsonl_span) frame_spans;
    PC_VEC(struct pc_jsonl_stack_id) stack_ids;
    pc_u32_vec frames, calls;
};

void pc_jsonl_catalog_init(struct pc_jsonl_catalog *catalog, const struct pc_job *job, struct pc_arena *arena,
                           struct pc_json *json);
/** Writes the rows that the stack needs and that are still missing. No other row may be open. */
struct pc_jsonl_stack_id pc_jsonl_stack(struct pc_jsonl_catalog *catalog, uint32_t stack);
void pc_jsonl_add_stack_id(struct pc_json *json, const char *key, struct pc_jsonl_stack_id id);

void pc_jsonl_begin_row(struct pc_json *json, const char *table);
void pc_jsonl_end_row(struct pc_json *json);
/** An empty text gives null. */
void pc_jsonl_add_text(struct pc_json *json, const char *key, struct pc_bytes text);
