// The link from a debug file to its supplement.
//
// dwz moves the entries and strings that a package's debug files have in common into one more file. Each of
// them then has that file's path and id: in .gnu_debugaltlink, where the id is a build id, or since DWARF 5
// in .debug_sup, where it is a checksum that the supplement repeats in a .debug_sup of its own.
#pragma once

#include "core/symbols/binary/elf.h"

struct pc_dwarf_link {
    const char *path; // As the file has it, so untrusted. If relative, it counts from that file's folder.
    struct pc_bytes id;
    bool id_is_build_id;
};

/** False if `elf` has no link, or one without an id. The result lasts as long as `elf`. */
bool pc_dwarf_supplement_link(struct pc_elf *elf, struct pc_dwarf_link *out);
/** Whether `candidate` has the id that the link asks for. */
bool pc_dwarf_is_supplement(const struct pc_dwarf_link *link, struct pc_elf *candidate);
