// One debugging information entry (DIE), with the values of the attributes that matter.
//
// A unit's entries are a tree, written parents first. An entry whose abbreviation says that it has children
// is followed by them, and then by a code of 0.
#pragma once

#include "core/symbols/dwarf/abbrev.h"

struct pc_dwarf_entry {
    const struct pc_dwarf_abbrev *abbrev;
    struct pc_dwarf_value values[PC_AT_UNWANTED + 1]; // Only those that the abbreviation has are set.
};

/** Returns false at the end of a list of children, and for damage, which fails the cursor. Most of the
 * reader's time is spent here, so the cursor is copied to where the compiler can keep it in registers. */
static inline __attribute__((always_inline)) bool pc_dwarf_read_entry(struct pc_cursor *cursor,
                                                                      const struct pc_dwarf_abbrevs *abbrevs,
                                                                      struct pc_dwarf_encoding encoding,
                                                                      struct pc_dwarf_entry *out) {
    uint64_t code = pc_dwarf_uleb(cursor);
    if (code == 0)
        return false;
    const struct pc_dwarf_abbrev *abbrev = out->abbrev = pc_dwarf_abbrev(abbrevs, code);
    if (!abbrev) {
        pc_cursor_fail(cursor);
        return false;
    }
    struct pc_cursor c = *cursor;
    const struct pc_dwarf_step *step = abbrevs->steps + abbrev->first_step;
    for (const struct pc_dwarf_step *end = step + abbrev->step_count; step < end; step++) {
        pc_cursor_bytes(&c, step->skip_before);
        struct pc_dwarf_value *value = &out->values[step->attribute];
        if (step->form.layout <= PC_DWARF_LONGEST_FIXED) {
            value->kind = (enum pc_dwarf_kind)step->form.kind;
            value->number = pc_dwarf_fixed(&c, step->form.layout) + step->implicit_value;
        } else if (step->form.layout == PC_DWARF_BLOCK) { // The location of a variable.
            *value = (struct pc_dwarf_value){.kind = PC_DWARF_OTHER};
            pc_cursor_bytes(&c, pc_dwarf_uleb(&c));
        } else {
            *cursor = c;
            *value = pc_dwarf_read_value(cursor, step->form, encoding);
            c = *cursor;
        }
    }
    pc_cursor_bytes(&c, abbrev->skip_after);
    *cursor = c;
    return !c.failed;
}

static inline bool pc_dwarf_has(const struct pc_dwarf_entry *entry, enum pc_dwarf_attribute attribute) {
    return entry->abbrev->attributes >> attribute & 1;
}

static inline bool pc_dwarf_has_ranges(const struct pc_dwarf_entry *entry) {
    return pc_dwarf_has(entry, PC_AT_HIGH_PC) || pc_dwarf_has(entry, PC_AT_RANGES);
}

/** Of the kind PC_DWARF_OTHER if the entry has no such attribute. */
static inline struct pc_dwarf_value pc_dwarf_get(const struct pc_dwarf_entry *entry,
                                                 enum pc_dwarf_attribute attribute) {
    return pc_dwarf_has(entry, attribute) ? entry->values[attribute]
                                          : (struct pc_dwarf_value){.kind = PC_DWARF_OTHER};
}

/** A constant or an offset in a section; `otherwise` if the entry has none. */
static inline uint64_t pc_dwarf_number(const struct pc_dwarf_entry *entry, enum pc_dwarf_attribute attribute,
                                       uint64_t otherwise) {
    struct pc_dwarf_value value = pc_dwarf_get(entry, attribute);
    return value.kind == PC_DWARF_NUMBER ? value.number : otherwise;
}
