// The distinct stacks of a trace, as it recorded them.
//
// A trace's own ids hold only within one sequence and until its next reset, so the same stack is defined many
// times over. Here each gets one id for the whole trace. They cannot go into the profile yet, since the
// packets that name their frames usually come last.
//
// A stack is a leaf and a chain of callers, because most differ from some other in the leaf alone.
#pragma once

#include "core/base/strings.h"

/* Rows are interned by their bytes, so they have no padding. Id 0 is "none" in each table. */

struct pc_perfetto_mapping {
    uint64_t start, end;
    uint64_t exact_offset; // Of the mapping in its file.
    uint64_t start_offset; // Of the ELF in that file, which may be an APK.
    uint64_t load_bias;
    uint32_t path, build_id; // Strings, as the trace spells them.
    uint32_t has_load_bias;
    int32_t pid; // Of the first sample that used this definition.
};

struct pc_perfetto_frame {
    uint64_t rel_pc;     // A virtual address in the ELF.
    uint32_t name, file; // Strings.
    uint32_t line, mapping;
};

struct pc_perfetto_stack {
    uint32_t leaf, callers;
};

struct pc_perfetto_stacks {
    struct pc_arena *arena;
    struct pc_strings strings;
    struct pc_strings mappings, frames;
    struct pc_strings chains; // Of frames, from the root.
    PC_VEC(struct pc_perfetto_stack) rows;
    struct pc_index index;
};

bool pc_perfetto_stacks_init(struct pc_perfetto_stacks *stacks, struct pc_arena *arena);
/** Frees what only adding stacks needs. */
void pc_perfetto_stacks_trim(struct pc_perfetto_stacks *stacks);

uint32_t pc_perfetto_add_string(struct pc_perfetto_stacks *stacks, struct pc_bytes text);
uint32_t pc_perfetto_add_mapping(struct pc_perfetto_stacks *stacks,
                                 const struct pc_perfetto_mapping *mapping);
uint32_t pc_perfetto_add_frame(struct pc_perfetto_stacks *stacks, const struct pc_perfetto_frame *frame);
/** `frames` run from the root. */
uint32_t pc_perfetto_add_stack(struct pc_perfetto_stacks *stacks, const uint32_t *frames, size_t depth);

static inline struct pc_bytes pc_perfetto_text(const struct pc_perfetto_stacks *stacks, uint32_t string) {
    return pc_strings_get(&stacks->strings, string);
}

struct pc_perfetto_mapping pc_perfetto_mapping_at(const struct pc_perfetto_stacks *stacks, uint32_t id);
struct pc_perfetto_frame pc_perfetto_frame_at(const struct pc_perfetto_stacks *stacks, uint32_t id);
