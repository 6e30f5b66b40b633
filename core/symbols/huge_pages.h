// Code that a program has moved onto huge pages.
//
// To spare the TLB, programs such as MySQL, Node and HHVM copy the middle of their own code into anonymous
// memory, and put that in its place. A recorder then sees anonymous code, either over the program's mapping
// or, if it attached later, between what is left of it:
//
//     0x600000-0x800000 /usr/sbin/mysqld    0x800000-0xa00000 //anon    0xa00000-0xa01000 /usr/sbin/mysqld
//
// Such memory is taken for the program's if it is made of whole huge pages, and lies where the program's code
// belongs.
#pragma once

#include "core/symbols/modules.h"

/** For each process, the mappings of files that huge pages could lie over or next to, and those that could be
 * such pages. Both are few. */
struct pc_huge_pages {
    struct pc_modules *modules;
    PC_VEC(struct pc_neighbour) entries; // Lists, the newest first. Processes share their tails.
    struct pc_map lists;                 // By pid and kind of list: the index of the first entry.
};

void pc_huge_pages_init(struct pc_huge_pages *pages, struct pc_modules *modules);
bool pc_huge_pages_could_hold(const struct pc_known_mapping *mapping);
/** For every new mapping. */
void pc_huge_pages_notice_mapping(struct pc_huge_pages *pages, int32_t pid, struct pc_known_mapping *mapping);
void pc_huge_pages_fork(struct pc_huge_pages *pages, int32_t parent, int32_t child);
void pc_huge_pages_exec(struct pc_huge_pages *pages, int32_t pid);

/** Sets `moved_from` in those of the process's mappings that code was moved to. It may open binaries. */
void pc_huge_pages_find_originals(struct pc_huge_pages *pages, int32_t pid);
