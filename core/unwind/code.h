// What a few instructions say about a frame, for the places that tables leave out or get wrong.
#pragma once

#include "core/symbols/elf.h"
#include "core/unwind/rule.h"

#define PC_CODE_REACH 64

/** The machine code on both sides of an address. What the file lacks reads as zeros. */
struct pc_code {
    const struct pc_machine *machine;
    bool present; // A debug file has no code.
    uint8_t bytes[2 * PC_CODE_REACH + 8];
};

void pc_code_read(struct pc_code *code, const struct pc_machine *machine, const struct pc_elf *elf,
                  uint64_t vaddr);

/** Whether the instruction before the address may be a call. */
bool pc_code_follows_call(const struct pc_code *code);
/** Whether it is the trampoline that a signal handler returns to. */
bool pc_code_is_sigreturn(const struct pc_code *code);
/** For code at a function's start: whether the first `size` bytes make the frame pointer its own. */
bool pc_code_sets_frame_pointer(const struct pc_code *code, uint64_t size);

/** The row at an address in a PLT. */
void pc_code_row_in_plt(const struct pc_code *code, struct pc_row *out);
/** The row at an instruction that opens or closes a frame; false at any other. */
bool pc_code_row_at_edge(const struct pc_code *code, struct pc_row *out);
