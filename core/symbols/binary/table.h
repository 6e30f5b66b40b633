// A table of named address ranges, sorted for lookup. Every source of symbols becomes one.
//
// Add rows in any order, and then call pc_table_finish(). Rows may nest, as a label does in a function: after
// pc_table_link_nested(), a lookup gives the innermost row that holds the address.
#pragma once

#include "core/base/arena.h"

struct pc_table_row {
    uint64_t address, size;
    const char *name;
    uint32_t value;     // The rank among aliases, or whatever the owner likes if aliases are kept.
    uint32_t enclosing; // 1 + the index of the nearest row that covers this one's start, or 0.
};

/** All zero is an empty table. Push rows, then finish it. */
struct pc_table {
    PC_VEC(struct pc_table_row) rows;
    /** If indexed: for each equal slice of the addresses, the last row at or before its start. */
    pc_u32_vec slices;
    unsigned slice_shift;
};

/** What becomes of rows at one address. */
enum pc_aliases {
    PC_ALIASES_FIRST, // The first of the highest rank stays.
    PC_ALIASES_LAST,  // The last of the highest rank stays.
    PC_ALIASES_KEPT,  // Each counts as nested in those before it.
};

/** Makes room for `more` rows. False, without failing, if they are too many for the budget. */
bool pc_table_reserve(struct pc_arena *arena, struct pc_table *table, uint64_t more);
/** False likewise. */
bool pc_table_add(struct pc_arena *arena, struct pc_table *table, struct pc_table_row row);
/** Sorts, keeping the order of equal addresses, and settles the aliases. */
void pc_table_finish(struct pc_context *ctx, struct pc_table *table, enum pc_aliases aliases);
/** Lets each row of size 0 reach to the next, and the last one to the end of all addresses. */
void pc_table_extend_sizeless(struct pc_table *table);
/** Lets pc_table_find() see a row again where one inside it has ended. */
void pc_table_link_nested(struct pc_table *table);

/** Spares the lookups in a large table most of their cache misses. Again after any change to the rows. */
void pc_table_index(struct pc_arena *arena, struct pc_table *table);

/** The last row that starts at or before `address`, whatever its size; or NULL. */
const struct pc_table_row *pc_table_floor(const struct pc_table *table, uint64_t address);
/** The row that holds `address`, or NULL. */
const struct pc_table_row *pc_table_find(const struct pc_table *table, uint64_t address);

/** How a symbol's name becomes a function's. */
enum pc_name_form {
    PC_NAME_LINKAGE,    // It is demangled if it is mangled.
    PC_NAME_LITERAL,    // It is shown as it is.
    PC_NAME_PLT_TARGET, // The name is that of the function that the slot leads to.
    PC_NAME_SCRIPT,     // The name may hold a position.
};

/** The symbol that an address lies in, and how far into it. */
struct pc_symbol_match {
    const char *name; // NULL if there is none. It stays where it is, so its address identifies it.
    uint64_t offset, size;
    enum pc_name_form form;
};

/** As pc_table_find. A row with an empty name counts as none. */
struct pc_symbol_match pc_table_match(const struct pc_table *table, uint64_t address);
