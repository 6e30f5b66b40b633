// The binary behind a mapping, and how the mapping's addresses become the binary's.
#pragma once

#include "core/symbols/modules.h"

/** What was found for the mapping, which is looked for on first use. */
const struct pc_found *pc_code_find(struct pc_modules *modules, struct pc_known_mapping *mapping);
/** `binary` is one that pc_code_find gave for the mapping. */
bool pc_code_vaddr(const struct pc_known_mapping *mapping, const struct pc_binary *binary, uint64_t address,
                   uint64_t *vaddr_out);
