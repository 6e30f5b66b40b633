// Chooses which of a binary's sources says how to leave the frame at an address: .eh_frame, .debug_frame,
// known instructions, Arm's exception tables or the frame pointer.
//
// Each answer is kept with the binary, so it serves every process and job that maps that binary.
#pragma once

#include "core/symbols/binary/binary.h"
#include "core/unwind/rule.h"

/** How the frame at an address is left. */
enum pc_exit_kind {
    PC_EXIT_RULE,
    PC_EXIT_SIGRETURN,
    PC_EXIT_ROOT,
    PC_EXIT_FRAME_POINTER, // There are no tables.
    PC_EXIT_FRAMELESS,     // Nor has the function set up a frame pointer.
    PC_EXIT_NO_TABLES,     // Nor does such code ever keep one.
    PC_EXIT_NO_BINARY,
    PC_EXIT_GARBAGE,
    PC_EXIT_KINDS
};

struct pc_exit {
    enum pc_exit_kind kind;
    const struct pc_rule *rule; // Lives as long as the binary.
};

/** `vaddr` is where the frame was `interrupted`, or else its return address. */
struct pc_exit pc_tables_find(struct pc_binary *binary, const struct pc_machine *machine, uint64_t vaddr,
                              bool interrupted);
