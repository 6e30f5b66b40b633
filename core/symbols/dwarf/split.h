// Split DWARF (-gsplit-dwarf), in the forms of DWARF 5 and of the GNU extension to DWARF 4.
//
// The binary keeps the line table and a skeleton of each unit. The functions are in a .dwo file for each
// object, or in one .dwp file (a package) that was made of those. A skeleton and its split unit share a
// 64-bit id, a hash of their content, and that id alone decides what is used.
//
// The reader opens no file by a name. It tells a finder what the skeleton says, and the finder offers files
// from the search_paths that the user allowed.
#pragma once

#include "core/symbols/dwarf/unit.h"

struct pc_dwarf_split;

struct pc_dwarf_request {
    const char *dwo_name; // Both are as the binary has them, so untrusted; "" if it has none.
    const char *comp_dir; // What a relative `dwo_name` is relative to.
    uint64_t id;
    struct pc_dwarf_split *split;
};

struct pc_dwarf_finder {
    /** Calls pc_dwarf_offer() for each file that may be the .dwo or the .dwp, until that returns true. It is
     *  asked once for a unit, on the thread of the lookup, and not if an earlier file had the unit too. */
    void (*find)(void *user, const struct pc_dwarf_request *request);
    void *user;
};

/** Returns whether the file has the unit. Any file may be offered, any number of times. The range's path is
 *  copied; its memory, if it has that instead, must last as long as the pc_dwarf. */
bool pc_dwarf_offer(const struct pc_dwarf_request *request, struct pc_byte_range file);

/* ---- For the reader itself ---- */

struct pc_dwarf_split {
    struct pc_dwarf_reader *reader;
    struct pc_dwarf_finder finder;
    struct pc_arena arena;
    PC_VEC(struct pc_dwarf_file *) files;
    struct pc_map offered; // The files that were looked at, by a hash of their range.
    PC_VEC(struct pc_dwarf_split_unit) units;
    struct pc_map by_id; // To 1 + the index in `units`.
};

void pc_dwarf_split_init(struct pc_dwarf_split *split, struct pc_dwarf_reader *reader,
                         struct pc_dwarf_finder finder);
void pc_dwarf_split_deinit(struct pc_dwarf_split *split);

/** The split unit of a skeleton, or NULL. No other skeleton gets the same.  */
struct pc_dwarf_unit *pc_dwarf_split_unit(struct pc_dwarf_split *split, const struct pc_dwarf_unit *skeleton);
