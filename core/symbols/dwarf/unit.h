// The units of one file's .debug_info, and the strings and addresses that their entries refer to.
//
// A unit is a header and a tree of entries. Its first entry, the root, says where the unit's line table is
// and where its parts of the shared tables begin. Listing a file reads no more than that of each unit.
#pragma once

#include "core/symbols/dwarf/entry.h"
#include "core/symbols/dwarf/sections.h"

#define PC_DWARF_NO_OFFSET UINT64_MAX

struct pc_dwarf_unit {
    struct pc_dwarf_file *file;
    uint64_t offset, size; // In .debug_info, with the header.
    uint64_t abbrev_offset;
    struct pc_dwarf_encoding encoding;
    uint8_t header_bytes;

    /* From the root. A split unit takes some of these from its skeleton. */
    bool states_ranges, has_dwo_id;
    uint64_t dwo_id; // What a skeleton and its split unit share.
    const char *dwo_name, *comp_dir;
    uint64_t line_offset; // Or PC_DWARF_NO_OFFSET.
    uint64_t base_address;
    struct pc_bytes string_offsets, addresses; // From the unit's first one on.
    struct pc_bytes range_lists;               // What the offsets in DW_AT_ranges count from.
    uint64_t range_index_offset;               // In those, of the offsets that DW_FORM_rnglistx picks from.
    uint64_t split_ranges_offset;              // In .debug_ranges, of the lists of a skeleton's split unit.

    /* Set by pc_dwarf_unit_open() and pc_dwarf_unit_load(). */
    bool opened, loaded;
    const struct pc_dwarf_abbrevs *abbrevs;
    struct pc_bytes bytes;
    struct pc_arena arena;
};

/** A binary, a .dwo or .dwp file, or a supplement. It must not move. */
struct pc_dwarf_file {
    struct pc_dwarf_reader *reader;
    struct pc_arena arena;
    enum pc_dwarf_role role;
    struct pc_dwarf_sections sections;
    struct pc_dwarf_abbrev_cache abbrevs;
    struct pc_dwarf_file *supplement;     // Or NULL.
    PC_VEC(struct pc_dwarf_unit *) units; // In the order of their offsets, unless it is a .dwp file.
};

/** Loads the sections. Returns false if that fails; the file must be ended either way. */
bool pc_dwarf_file_init(struct pc_dwarf_file *file, struct pc_dwarf_reader *reader, struct pc_elf *elf,
                        enum pc_dwarf_role role);
/** Does nothing for a file that is all zero. */
void pc_dwarf_file_deinit(struct pc_dwarf_file *file);

/** Is told of a unit that has just been added to `units`. */
typedef void pc_dwarf_unit_visitor(void *user, const struct pc_dwarf_unit *unit,
                                   const struct pc_dwarf_entry *root);

/** Fills `units` with all that are sound, but for those of types. `visit` may be NULL. */
void pc_dwarf_file_list_units(struct pc_dwarf_file *file, pc_dwarf_unit_visitor *visit, void *user);

/** Where a unit's parts are in the sections of a .dwp file. */
struct pc_dwarf_contribution {
    uint64_t info, abbrev, string_offsets, range_lists;
};

/** Adds one unit of a .dwp file. NULL if it is damaged. */
struct pc_dwarf_unit *pc_dwarf_file_add_unit(struct pc_dwarf_file *file, struct pc_dwarf_contribution where);

/** 1 + the index of the listed unit that holds an offset of .debug_info, or 0. */
size_t pc_dwarf_file_find_unit(const struct pc_dwarf_file *file, uint64_t offset);

/** Gets the unit's abbreviations, which it may share with others. */
bool pc_dwarf_unit_open(struct pc_dwarf_unit *unit);
/** Reads the bytes of a unit that was opened. This changes nothing outside the unit. */
bool pc_dwarf_unit_load(struct pc_dwarf_unit *unit);

/** A cursor at an offset in a unit that was loaded. */
static inline struct pc_cursor pc_dwarf_unit_cursor(const struct pc_dwarf_unit *unit, uint64_t offset) {
    return pc_cursor_over(pc_bytes_after(unit->bytes, offset), unit->file->reader->big_endian);
}

/** NULL if the value is no string, or leads nowhere. */
const char *pc_dwarf_string(const struct pc_dwarf_unit *unit, struct pc_dwarf_value value);
/** 0, which is never code, if the value is no address or leads nowhere. */
uint64_t pc_dwarf_address(const struct pc_dwarf_unit *unit, struct pc_dwarf_value value);
/** Item `index` of a table of integers. False if it is past the end. */
bool pc_dwarf_table_item(const struct pc_dwarf_unit *unit, struct pc_bytes table, uint64_t index,
                         size_t item_bytes, uint64_t *out);
