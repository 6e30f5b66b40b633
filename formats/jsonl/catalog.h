// The tables that recordings share: modules, frames and stacks. A row is written once, when it is first
// needed, under an id that follows from its content alone.
#pragma once

#include "core/io/json.h"
#include "core/model/profile.h"

struct pc_jsonl_stack_id {
    uint64_t high, low;
};

/** Of `frame_ids`. */
struct pc_jsonl_span {
    size_t start, count;
};

/** Ready for use once the first four fields are set and the rest is zero. */
struct pc_jsonl_catalog {
    const struct pc_profile *profile;
    struct pc_arena *arena;
    struct pc_json *json;
    struct pc_buffer content; // What an id is being made of; set its arena.

    struct pc_map written;
    pc_u64_vec module_ids;
    pc_u64_vec frame_ids; // Of each frame of the profile: those inlined into it, then its own.
    PC_VEC(struct pc_jsonl_span) frame_spans;
    PC_VEC(struct pc_jsonl_stack_id) stack_ids;
    pc_u32_vec frames, calls;
};

/** Writes the rows that the stack needs and that are still missing. Not within another row. */
struct pc_jsonl_stack_id pc_jsonl_stack(struct pc_jsonl_catalog *catalog, uint32_t stack);
void pc_jsonl_add_stack_id(struct pc_json *json, const char *key, struct pc_jsonl_stack_id id);

void pc_jsonl_begin_row(struct pc_json *json, const char *table);
void pc_jsonl_end_row(struct pc_json *json);
/** An empty text gives null. */
void pc_jsonl_add_text(struct pc_json *json, const char *key, struct pc_bytes text);
