// Runs the DW_CFA instructions of a function up to one address, which gives the unwind rule there.
//
// The CIE's instructions set up the row at the function's entry. The FDE's then change it as the function
// pushes registers and moves the stack pointer.
#pragma once

#include "core/unwind/cfi_entry.h"
#include "core/unwind/rule.h"

/** False if they are malformed. The row's expressions point into the section. Steps measure the time taken.
 */
bool pc_cfi_run(const struct pc_cfi_section *section, const struct pc_fde *fde,
                const struct pc_machine *machine, uint64_t address, struct pc_row *out, uint32_t *steps_out);
