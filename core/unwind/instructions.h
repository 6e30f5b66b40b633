// Recognises a few instructions, for the places that unwind tables leave out or get wrong: PLT slots, signal
// trampolines, prologues and epilogues. It also tells whether an address follows a call.
//
// This is no disassembler. It compares the bytes around an address with the patterns that compilers write.
#pragma once

#include "core/symbols/binary/elf.h"
#include "core/unwind/rule.h"

#define PC_INSTRUCTIONS_REACH 64

/** The machine code on both sides of an address. What the file lacks reads as zeros. */
struct pc_instructions {
    const struct pc_machine *machine;
    bool present; // A debug file has no code.
    uint8_t bytes[2 * PC_INSTRUCTIONS_REACH + 8];
};

void pc_instructions_read(struct pc_instructions *code, const struct pc_machine *machine,
                          const struct pc_elf *elf, uint64_t vaddr);

/** Whether the instruction before the address may be a call. */
bool pc_instructions_follow_call(const struct pc_instructions *code);
/** Whether it is the trampoline that a signal handler returns to. */
bool pc_instructions_are_sigreturn(const struct pc_instructions *code);
/** For code at a function's start: whether the first `size` bytes make the frame pointer its own. */
bool pc_instructions_set_frame_pointer(const struct pc_instructions *code, uint64_t size);
/** Whether the address is in the end of an epilogue, where the frame pointer is the caller's again. */
bool pc_instructions_dropped_frame_pointer(const struct pc_instructions *code);

/** For the start of a 32-bit Arm function of `size` bytes: the row at `offset`, if that is in its prologue.
 */
bool pc_instructions_row_in_arm_prologue(const struct pc_instructions *code, uint64_t offset, uint64_t size,
                                         struct pc_row *out);
/** The row at an address in a PLT. */
void pc_instructions_row_in_plt(const struct pc_instructions *code, struct pc_row *out);
/** The row at an instruction that opens or closes a frame; false at any other. */
bool pc_instructions_row_at_edge(const struct pc_instructions *code, struct pc_row *out);
