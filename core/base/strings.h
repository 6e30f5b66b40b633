// Interned strings: each distinct text is stored once, and known by a 32-bit id.
//
// Id 0 is "", and is also what a failure gives. All zero is an empty table.
#pragma once

#include "core/base/bytes.h"
#include "core/base/hash.h"

struct pc_strings {
    PC_VEC(struct pc_bytes) rows;
    struct pc_index index;
};

uint32_t pc_strings_intern(struct pc_arena *arena, struct pc_strings *strings, struct pc_bytes text);
/** 0 if absent. */
uint32_t pc_strings_find(const struct pc_arena *arena, const struct pc_strings *strings,
                         struct pc_bytes text);

/** The bytes never move, and a NUL follows them. */
static inline struct pc_bytes pc_strings_get(const struct pc_strings *strings, uint32_t id) {
    return id ? strings->rows.at[id] : pc_bytes_of("", 0);
}
