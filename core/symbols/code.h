// The binary behind a mapping, and how the mapping's addresses become the binary's.
//
// Usually an address becomes a file offset, and the binary's segments turn that into a virtual address. The
// kernel, its modules, a library inside an APK, a debug file on its own and a Breakpad file each need another
// way.
#pragma once

#include "core/symbols/modules.h"

/** What was found for the mapping, which is looked for on first use. */
const struct pc_found *pc_code_find(struct pc_modules *modules, struct pc_known_mapping *mapping);
/** `file` is the binary or the stub that pc_code_find() gave for the mapping. */
bool pc_code_vaddr(const struct pc_known_mapping *mapping, const struct pc_found_file *file, uint64_t address,
                   uint64_t *vaddr_out);
/** The address in the Breakpad file that pc_code_find() gave, which counts from the binary's first segment.
 */
bool pc_code_breakpad_address(const struct pc_known_mapping *mapping, uint64_t address, uint64_t *out);
