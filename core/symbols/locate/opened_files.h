// The headers of the ELF files, and the directories of the packages, that the search for one input has
// opened.
//
// Many modules may lead to one file, under several paths. Each file is opened once, and then its address in
// memory stands for it.
#pragma once

#include "core/symbols/binary/elf.h"
#include "core/symbols/binary/zip.h"

struct pc_opened_files {
    struct pc_arena *arena;
    struct pc_strings keys;
    PC_VEC(struct pc_opened_file) files; // By the id of the key.
};

void pc_opened_files_init(struct pc_opened_files *opened, struct pc_arena *arena);
/** These two copy the range's path or memory, and give NULL for another kind of file. */
struct pc_elf *pc_opened_files_elf(struct pc_opened_files *opened, const struct pc_byte_range *range);
struct pc_zip *pc_opened_files_zip(struct pc_opened_files *opened, const struct pc_byte_range *range);
