// Evaluates DWARF expressions, the small stack programs that an unwind rule uses where a register and an
// offset are not enough, as in PLT slots and signal trampolines.
#pragma once

#include "core/unwind/machine.h"

/** Starts with `cfa` on the stack, unless that is NULL. False for an expression that is malformed, runs
 *  too long, or needs a register or memory that is not known. */
bool pc_expression_evaluate(struct pc_bytes code, struct pc_cpu *cpu, const uint64_t *cfa, uint64_t *out);
