// Abbreviations, turned into plans for reading entries.
//
// An entry is a code and a row of values; its abbreviation lists their attributes and forms. Lines need a
// dozen attributes of three kinds of entry. So a plan has a step only for a value that is wanted or whose
// size varies, and sums up the others as bytes to skip. Most entries of types and variables are then one
// skip:
//
//     member: name strp, decl_file data1, decl_line data1, type ref4    ->    skip 10
//
// Every step but those for wanted attributes takes at least a byte, so reading is linear in the entries'
// size.
#pragma once

#include "core/base/hash.h"
#include "core/symbols/dwarf/form.h"
#include "core/symbols/dwarf/reader.h"

/** The tags that matter. */
enum pc_dwarf_tag { PC_DWARF_TAG_OTHER, PC_DWARF_TAG_UNIT, PC_DWARF_TAG_FUNCTION, PC_DWARF_TAG_INLINED_CALL };

/** The attributes that matter, named as in DWARF. */
enum pc_dwarf_attribute {
    PC_AT_SIBLING,
    PC_AT_LOW_PC,
    PC_AT_HIGH_PC,
    PC_AT_RANGES,
    /* Of functions and inlined calls. */
    PC_AT_NAME,
    PC_AT_LINKAGE_NAME,
    PC_AT_DECL_LINE,
    PC_AT_ABSTRACT_ORIGIN,
    PC_AT_SPECIFICATION,
    PC_AT_CALL_FILE,
    PC_AT_CALL_LINE,
    /* Of units. */
    PC_AT_STMT_LIST,
    PC_AT_COMP_DIR,
    PC_AT_STR_OFFSETS_BASE,
    PC_AT_ADDR_BASE,
    PC_AT_RNGLISTS_BASE,
    PC_AT_GNU_RANGES_BASE,
    PC_AT_DWO_NAME,
    PC_AT_GNU_DWO_ID,
    PC_AT_UNWANTED,
};

struct pc_dwarf_step {
    uint64_t implicit_value; // For a form that takes no bytes.
    uint32_t skip_before;
    struct pc_dwarf_form form;
    uint8_t attribute;
};

struct pc_dwarf_abbrev {
    uint32_t first_step, step_count;
    uint32_t skip_after;
    uint32_t attributes; // A bit for each that it has.
    uint8_t tag;
    bool has_children;
};

struct pc_dwarf_abbrevs {
    const struct pc_dwarf_abbrev *rows;
    const struct pc_dwarf_step *steps;
    size_t in_order; // So many rows come first whose codes are 1, 2, 3 and so on, as compilers write them.
    struct pc_map others; // From the code of any other to 1 + its row.
};

/** The tables of one .debug_abbrev that were read so far, since units may share them. */
struct pc_dwarf_abbrev_cache {
    struct pc_dwarf_reader *reader;
    struct pc_arena *arena;
    struct pc_bytes section;
    struct pc_map known;
    PC_VEC(const struct pc_dwarf_abbrevs *) tables;
    PC_VEC(struct pc_dwarf_abbrev) rows; // These two are those of the table that is being read.
    PC_VEC(struct pc_dwarf_step) steps;
};

void pc_dwarf_abbrev_cache_init(struct pc_dwarf_abbrev_cache *cache, struct pc_dwarf_reader *reader,
                                struct pc_arena *arena, struct pc_bytes section);

/** The table at `offset`; NULL if it is damaged or too large. If `only_code` is not 0, the result need have
 * no other, which is all that a unit's first entry takes. */
const struct pc_dwarf_abbrevs *pc_dwarf_abbrevs_at(struct pc_dwarf_abbrev_cache *cache, uint64_t offset,
                                                   struct pc_dwarf_encoding encoding, uint64_t only_code);

/** NULL if there is no such code. */
static inline const struct pc_dwarf_abbrev *pc_dwarf_abbrev(const struct pc_dwarf_abbrevs *table,
                                                            uint64_t code) {
    uint64_t row = code <= table->in_order ? code : pc_map_get(&table->others, code, 0);
    return row ? &table->rows[row - 1] : NULL;
}
