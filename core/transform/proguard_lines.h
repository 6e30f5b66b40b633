// One line of a mapping file of ProGuard or R8. The parts in brackets are optional:
//
//     original.Class -> obfuscated.Class:
//         [first:last:]type [other.Class.]method(arguments)[:original first[:original last]] -> obfuscated
//         type field -> obfuscated
//         # a comment, in which R8 may say more of the line before
//
// The kind of a line follows from its words and not from its indentation, so stray blanks change nothing.
#pragma once

#include "core/base/bytes.h"

enum pc_proguard_line_kind {
    PC_PROGUARD_OTHER,
    PC_PROGUARD_CLASS,
    PC_PROGUARD_METHOD,
    PC_PROGUARD_FIELD,
    PC_PROGUARD_HEADER,      // "# compiler: R8", with which even a mapping without classes begins.
    PC_PROGUARD_SYNTHESIZED, // R8 made up the class or method of the line before.
};

/** Lines of source code, both included. */
struct pc_line_range {
    bool is_given;
    uint32_t first, last;
};

struct pc_proguard_line {
    enum pc_proguard_line_kind kind;
    struct pc_bytes original, obfuscated; // Of a method, only the name and any class.
    struct pc_line_range lines, original_lines;
};

struct pc_proguard_line pc_proguard_parse_line(struct pc_bytes text);
/** A quick test that rules out nearly all lines of methods and fields. */
bool pc_proguard_is_member(struct pc_bytes text);
